// Writes a graph's config in C++.
//
//   builder::Graph graph;
//   builder::Node& scale = graph.AddNode("ScaleCalculator");
//   scale.GetOptions<ScaleOptions>().set_gain(3);
//   graph.In("IN").SetName("in") >> scale.In("VALUE");
//   scale.Out("VALUE").SetName("out") >> graph.Out("OUT");
//   CalculatorGraphConfig config = graph.GetConfig();

#ifndef WEFT_FRAMEWORK_BUILDER_H_
#define WEFT_FRAMEWORK_BUILDER_H_

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mediapipe/framework/calculator.pb.h"
#include "weft/framework/builder_ports.h"

namespace weft::builder {

// An executor or an input stream handler.
class Component {
 public:
  // T extends MediaPipeOptions.
  template <typename T>
  T& GetOptions() {
    if (!options_) options_.emplace();
    return *options_->MutableExtension(T::ext);
  }

 private:
  friend class Graph;
  friend class Node;

  std::string type_;
  std::string name_;
  std::optional<MediaPipeOptions> options_;
};

class Node : public internal::BuilderPorts</*kIsGraph=*/false> {
 public:
  explicit Node(const std::string& calculator) { config_.set_calculator(calculator); }

  // The node's options of type T. They are written to the config's `options` if T is an extension,
  // and otherwise to `node_options`.
  template <typename T>
  T& GetOptions() {
    if constexpr (requires { T::ext; }) {
      return *config_.mutable_options()->MutableExtension(T::ext);
    } else {
      return static_cast<T&>(AnyOptions(T::default_instance()));
    }
  }

  template <typename Extension>
  auto& GetOptions(const Extension& extension) {
    return *config_.mutable_options()->MutableExtension(extension);
  }

  void SetName(const std::string& name) { config_.set_name(name); }
  void SetExecutor(const Component& executor) { config_.set_executor(executor.name_); }
  Component& SetInputStreamHandler(std::string name);
  void SetSourceLayer(int layer) { config_.set_source_layer(layer); }
  void SetMaxInFlight(int calls) { config_.set_max_in_flight(calls); }

 private:
  friend class Graph;

  google::protobuf::Message& AnyOptions(const google::protobuf::Message& prototype);

  NodeConfig config_;  // GetConfig adds the ports, and what the members below hold.
  std::vector<std::unique_ptr<google::protobuf::Message>> any_options_;
  std::optional<Component> handler_;
};

// Not thread-safe. The references that it returns are valid as long as it is.
class Graph : public internal::BuilderPorts</*kIsGraph=*/true> {
 public:
  // Sets the name under which other graphs can use this one as a subgraph.
  void SetType(std::string type) { type_ = std::move(type); }

  Node& AddNode(std::string_view calculator) {
    return nodes_.emplace_back(std::string(calculator));
  }
  // For a calculator that is declared with WEFT_NODE_INTERFACE.
  template <typename Interface>
  Node& AddNode() {
    return AddNode(Interface::kCalculatorName);
  }
  // For one of several calculators that have an interface's ports.
  template <typename Interface>
  Node& AddNode(std::string_view calculator) {
    return AddNode(calculator);
  }
  Component& AddExecutor(std::string type);

  // Unnamed streams become __stream_0 and so on. Throws StatusError if a port has no source
  // although a higher index of its tag has one, or if a port's source is in another Graph.
  CalculatorGraphConfig GetConfig() const;

 private:
  class Writer;

  std::string type_;
  std::deque<Node> nodes_;
  std::deque<Component> executors_;
};

}  // namespace weft::builder

#endif  // WEFT_FRAMEWORK_BUILDER_H_
