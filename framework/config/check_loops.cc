#include <optional>

#include "absl/strings/match.h"
#include "weft/framework/config/validation_steps.h"

namespace weft::internal {
namespace {

constexpr char kBatchEnd[] = "BATCH_END";

// How many loops a stream is inside. Empty if that cannot be told, or does not matter.
using Depth = std::optional<int>;

// Such a packet comes before every timestamp of every clock.
bool IsPreStream(const PacketTypeSet& ports, int port) {
  return absl::StrContains(ports.TagAndIndexFromId(CollectionItemId(port)).first, "PRESTREAM");
}

class LoopChecker {
 public:
  LoopChecker(const ValidatedGraph& graph, Faults& faults)
      : graph_(graph), faults_(faults), depths_(graph.streams.size()) {
    std::fill_n(depths_.begin(), graph.input_count, 0);
  }

  void Run() {
    for (const ValidatedNode& node : graph_.nodes) {
      const Depth depth = DepthOfOutputs(node);
      for (int port = 0; const int stream : node.channels[kOutputs]) {
        if (!IsPreStream(node.types(kOutputs), port++)) depths_[stream] = depth;
      }
    }
  }

 private:
  Depth DepthOfOutputs(const ValidatedNode& node) {
    if (node.calculator == nullptr) return std::nullopt;
    const Depth depth = node.IsSource() ? 0 : DepthOfInputs(node);
    if (!depth) return std::nullopt;
    const int begun = node.types(kOutputs).HasTag(kBatchEnd);
    const int ended = node.types(kInputs).HasTag(kBatchEnd);
    if (!ended && ReadsTimestamps(node)) return std::nullopt;
    return *depth + begun - ended;
  }

  // It may end a loop under some other tag.
  static bool ReadsTimestamps(const ValidatedNode& node) {
    return std::ranges::any_of(node.types(kInputs), [](const PacketType& type) {
      return !type.IsAny() && type.Accepts(kTypeId<Timestamp>);
    });
  }

  Depth DepthOfInputs(const ValidatedNode& node) {
    const std::vector<int>& streams = node.channels[kInputs];
    const auto depth_at = [&](int port) { return depths_[streams[port]].value_or(0); };
    std::vector<int> ports;
    for (int port = 0; port < std::ssize(streams); ++port) {
      if (node.back_edges[port] || IsPreStream(node.types(kInputs), port)) continue;
      if (depths_[streams[port]]) ports.push_back(port);
    }
    if (ports.empty()) return std::nullopt;
    const auto [outer, inner] = std::ranges::minmax(ports, {}, depth_at);
    if (depth_at(outer) == depth_at(inner)) return depth_at(outer);
    // Another handler need not pair its inputs by timestamp.
    if (node.handler != nullptr) return std::nullopt;
    const std::string& outside = graph_.streams[streams[outer]].name;
    const std::string& inside = graph_.streams[streams[inner]].name;
    faults_.Add(node.Place(kInputs, outer),
                InvalidArgument() << "input stream \"" << outside
                                  << "\" is from outside the loop that \"" << inside
                                  << "\" is in, and a loop has timestamps of its own; bring \""
                                  << outside << "\" in through a CLONE of the BeginLoop node, or \""
                                  << inside << "\" out through an EndLoop node");
    return std::nullopt;
  }

  const ValidatedGraph& graph_;
  Faults& faults_;
  std::vector<Depth> depths_;  // By stream.
};

}  // namespace

void CheckLoops(const ValidatedGraph& graph, Faults& faults) { LoopChecker(graph, faults).Run(); }

}  // namespace weft::internal
