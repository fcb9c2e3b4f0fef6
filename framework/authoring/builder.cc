#include "weft/framework/builder.h"

#include <tuple>
#include <unordered_map>

namespace weft {
namespace internal {

Terminal& TerminalAt(Terminals& terminals, int index) {
  if (index < 0) throw StatusError(InvalidArgument() << "a port's index cannot be " << index);
  if (index >= std::ssize(terminals)) terminals.resize(index + 1);
  return terminals[index];
}

void Connect(const Terminal& source, Terminal& destination) {
  if (destination.source != nullptr) {
    throw StatusError(AlreadyExists()
                      << "cannot connect a second source"
                      << (source.name.empty() ? "" : ", \"" + source.name + "\",") << " to a port");
  }
  destination.source = &source;
}

}  // namespace internal

namespace builder {

using internal::PortKind;
using internal::PortLabel;
using internal::Terminal;
using internal::TerminalsByTag;

Component& Node::SetInputStreamHandler(std::string name) {
  handler_.emplace().type_ = std::move(name);
  return *handler_;
}

google::protobuf::Message& Node::AnyOptions(const google::protobuf::Message& prototype) {
  for (const auto& message : any_options_) {
    if (message->GetDescriptor() == prototype.GetDescriptor()) return *message;
  }
  return *any_options_.emplace_back(prototype.New());
}

Component& Graph::AddExecutor(std::string type) {
  Component& executor = executors_.emplace_back();
  executor.type_ = std::move(type);
  executor.name_ = "_b_executor_" + std::to_string(executors_.size() - 1);
  return executor;
}

class Graph::Writer {
 public:
  CalculatorGraphConfig Write(const Graph& graph) {
    CalculatorGraphConfig config;
    config.set_type(graph.type_);
    for (const Component& executor : graph.executors_) {
      mediapipe::ExecutorConfig& entry = *config.add_executor();
      entry.set_name(executor.name_);
      entry.set_type(executor.type_);
      if (executor.options_) *entry.mutable_options() = *executor.options_;
    }

    // All the sources first, since a destination may come before its source.
    WriteSources(graph.terminals(PortKind::kInput), "__stream_", config.mutable_input_stream());
    WriteSources(graph.terminals(PortKind::kSideInput), "__side_packet_",
                 config.mutable_input_side_packet());
    for (const Node& node : graph.nodes_) {
      NodeConfig& entry = *config.add_node() = Settings(node);
      WriteSources(node.terminals(PortKind::kOutput), "__stream_", entry.mutable_output_stream());
      WriteSources(node.terminals(PortKind::kSideOutput), "__side_packet_",
                   entry.mutable_output_side_packet());
    }

    for (int i = 0; i < config.node_size(); ++i) {
      const Node& node = graph.nodes_[i];
      NodeConfig& entry = *config.mutable_node(i);
      const std::string owner = "node " + std::to_string(i) + " (" + entry.calculator() + ")";
      WriteDestinations(node.terminals(PortKind::kInput), owner, entry.mutable_input_stream());
      WriteDestinations(node.terminals(PortKind::kSideInput), owner,
                        entry.mutable_input_side_packet());
    }
    WriteDestinations(graph.terminals(PortKind::kOutput), "the graph",
                      config.mutable_output_stream());
    WriteDestinations(graph.terminals(PortKind::kSideOutput), "the graph",
                      config.mutable_output_side_packet());
    return config;
  }

 private:
  using Entries = google::protobuf::RepeatedPtrField<std::string>;

  // All but its lists of ports.
  static NodeConfig Settings(const Node& node) {
    NodeConfig config = node.config_;
    for (const auto& options : node.any_options_)
      std::ignore = config.add_node_options()->PackFrom(*options);
    if (node.handler_) {
      mediapipe::InputStreamHandlerConfig& handler = *config.mutable_input_stream_handler();
      handler.set_input_stream_handler(node.handler_->type_);
      if (node.handler_->options_) *handler.mutable_options() = *node.handler_->options_;
    }
    for (const auto& [tag, terminals] : node.terminals(PortKind::kInput)) {
      for (int index = 0; index < std::ssize(terminals); ++index) {
        if (!terminals[index].back_edge) continue;
        mediapipe::InputStreamInfo& info = *config.add_input_stream_info();
        info.set_tag_index(PortLabel(tag, index));
        info.set_back_edge(true);
      }
    }
    return config;
  }

  static std::string Entry(const std::string& tag, int index, int count, const std::string& name) {
    if (tag.empty()) return name;
    return tag + (count > 1 ? ":" + std::to_string(index) : "") + ":" + name;
  }

  void WriteSources(const TerminalsByTag& ports, const char* prefix, Entries* entries) {
    for (const auto& [tag, terminals] : ports) {
      const int count = static_cast<int>(terminals.size());
      for (int index = 0; index < count; ++index) {
        std::string& name = names_[&terminals[index]] = terminals[index].name;
        if (name.empty()) name = prefix + std::to_string(unnamed_++);
        entries->Add(Entry(tag, index, count, name));
      }
    }
  }

  void WriteDestinations(const TerminalsByTag& ports, const std::string& owner, Entries* entries) {
    for (const auto& [tag, terminals] : ports) {
      int count = static_cast<int>(terminals.size());
      while (count > 0 && terminals[count - 1].source == nullptr) --count;  // Only mentioned.
      for (int index = 0; index < count; ++index) {
        const auto source = names_.find(terminals[index].source);
        if (source == names_.end()) {
          throw StatusError(InvalidArgument() << owner << ": port " << PortLabel(tag, index)
                                              << " has no source in this graph");
        }
        entries->Add(Entry(tag, index, count, source->second));
      }
    }
  }

  std::unordered_map<const Terminal*, std::string> names_;
  int unnamed_ = 0;
};

CalculatorGraphConfig Graph::GetConfig() const { return Writer().Write(*this); }

}  // namespace builder
}  // namespace weft
