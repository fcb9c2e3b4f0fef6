// A graph that is known to be sound, with every name resolved to an integer id.

#ifndef WEFT_FRAMEWORK_CONFIG_VALIDATED_GRAPH_H_
#define WEFT_FRAMEWORK_CONFIG_VALIDATED_GRAPH_H_

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "weft/framework/authoring/registries.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/executor.h"
#include "weft/framework/input_stream_handler.h"

namespace weft::internal {

inline constexpr int kNoNode = -1;

// A stream or a side packet.
struct Channel {
  std::string name;
  int producer = kNoNode;  // kNoNode if the application supplies it.
  int port = 0;
  // What it is known to carry or, failing that, what the most particular consumer wants. Never null
  // once validated.
  const PacketType* type = nullptr;
  // If the application supplies it: the types that its consumers, near and far, ask for.
  std::vector<const PacketType*> wanted;
};

// One name space.
class Channels {
 public:
  // -1 if there is no such name.
  int Find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? -1 : found->second;
  }
  int Add(Channel channel) {
    ids_.emplace(channel.name, size());
    channels_.push_back(std::move(channel));
    return size() - 1;
  }
  // `; did you mean "x"?`, or nothing.
  std::string DidYouMean(std::string_view name) const;

  int size() const { return static_cast<int>(channels_.size()); }
  Channel& operator[](int id) { return channels_[id]; }
  const Channel& operator[](int id) const { return channels_[id]; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<Channel> channels_;
  std::unordered_map<std::string, int, Hash, std::equal_to<>> ids_;
};

struct ExecutorSpec {
  enum class Kind { kThreads, kApplicationThread, kSupplied };

  std::string name;
  Kind kind = Kind::kThreads;
  int threads = 0;  // 0 leaves it to the number of cores.
  int stack_size = 0;
  int nice_level = 0;
  std::string thread_name;
  std::shared_ptr<Executor> supplied;
};

struct ValidatedNode {
  const std::string& name() const { return contract->GetNodeName(); }
  const NodeConfig& config() const { return contract->GetNodeConfig(); }
  const PacketTypeSet& types(PortList list) const;
  bool IsSource() const { return channels[kInputs].empty() && !channels[kOutputs].empty(); }

  // For messages: see NodeOrigin::Place.
  std::string Place() const { return origin->Place(name()); }
  std::string Place(PortList list, int port) const {
    return origin->Place(name(), list, PositionOf(*types(list).TagMap(), CollectionItemId(port)));
  }

  const NodeOrigin* origin = nullptr;
  const RegisteredCalculator* calculator = nullptr;
  std::unique_ptr<CalculatorContract> contract;
  // Null for the default rule with no options, which the runtime has built in.
  InputStreamHandlerFactory handler = nullptr;
  const MediaPipeOptions* handler_options = nullptr;
  std::array<std::vector<int>, 4> channels;  // By PortList, then port id.
  std::vector<bool> back_edges;              // By input port id.
  int executor = 0;
};

// Immutable once validated. Holds pointers into itself.
struct ValidatedGraph {
  ValidatedGraph() = default;
  ValidatedGraph(const ValidatedGraph&) = delete;
  ValidatedGraph& operator=(const ValidatedGraph&) = delete;

  Channels& channels(PortList list) { return IsStreamList(list) ? streams : side_packets; }
  // Whether some node has called CalculatorContract::SetLossless, as a file's reader does.
  bool AsksForLosslessRuns() const;

  ExpandedGraph expanded;
  // In topological order, back edges aside. A node's id is its index.
  std::vector<ValidatedNode> nodes;
  // The graph's inputs come first, in the config's order.
  Channels streams;
  Channels side_packets;
  int input_count = 0;
  std::vector<std::string> output_names;
  // The default executor comes first.
  std::vector<ExecutorSpec> executors;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_VALIDATED_GRAPH_H_
