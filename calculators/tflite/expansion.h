// Builds the subgraph that stands for one TfLite node.

#ifndef WEFT_CALCULATORS_TFLITE_EXPANSION_H_
#define WEFT_CALCULATORS_TFLITE_EXPANSION_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/node.h"
#include "weft/framework/subgraph.h"

namespace weft::internal::tflite {

// Its interface has every declared port, so the expander refuses any other port of the node.
class Expansion {
 public:
  Expansion(SubgraphContext* context, const Declaration& declaration) : context_(context) {
    for (const Declaration::Port& port : declaration.ports) {
      for (int index = 0; index < std::max(1, Connections(port)); ++index) {
        PortEntries(config_, PortListOf(port.kind)).Add(Entry(port, port.tag, index));
      }
    }
  }

  template <typename T>
  const T& Options() const {
    return context_->Options<T>();
  }

  bool Has(const auto& port) const { return Connections(port.Declared()) > 0; }

  // Adds a node that the user did not ask for.
  NodeConfig& AddAdapter(const char* calculator) {
    NodeConfig& node = *config_.add_node();
    node.set_calculator(calculator);
    return node;
  }

  // Adds the node that does the work, and is scheduled as the user asked.
  NodeConfig& AddTwin(const char* calculator) {
    const NodeConfig& original = context_->OriginalNode();
    NodeConfig& twin = AddAdapter(calculator);
    twin.set_executor(original.executor());
    twin.set_max_in_flight(original.max_in_flight());
    if (original.has_input_stream_handler()) {
      *twin.mutable_input_stream_handler() = original.input_stream_handler();
    }
    return twin;
  }

  // Gives `node` whatever is connected to `port`, under `tag` or else the port's own.
  void Pass(const auto& port, NodeConfig& node, const char* tag = nullptr) const {
    const Declaration::Port declared = port.Declared();
    for (int index = 0; index < Connections(declared); ++index) {
      PortEntries(node, PortListOf(declared.kind))
          .Add(Entry(declared, tag ? tag : declared.tag, index));
    }
  }

  CalculatorGraphConfig Finish() && { return std::move(config_); }

 private:
  static std::string Entry(const Declaration::Port& port, std::string_view tag, int index) {
    const std::string name = absl::StrCat(port.kind == PortKind::kOutput ? "out_" : "in_",
                                          absl::AsciiStrToLower(port.tag), index);
    return tag.empty() ? name : PortLabel(tag, index) + ":" + name;
  }

  // The expander reports a list that is malformed.
  int Connections(const Declaration::Port& port) const {
    const auto tags = CreateTagMap(PortEntries(context_->OriginalNode(), PortListOf(port.kind)));
    const int count = tags.ok() ? tags->NumEntries(port.tag) : 0;
    return port.arity == Arity::kMultiple ? count : std::min(count, 1);
  }

  SubgraphContext* context_;
  CalculatorGraphConfig config_;
};

// A subclass declares itself as a Node does, and has
//
//   static absl::Status Expand(Expansion& graph);
template <typename Self>
class Front : public Subgraph {
 public:
  using Subgraph::GetConfig;

  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) final {
    Expansion graph(context, Self::GetDeclaration());
    WEFT_RETURN_IF_ERROR(Self::Expand(graph));
    return std::move(graph).Finish();
  }

 private:
  friend Self;
  Front() = default;
};

// Gives `twin` options of type T, with those fields of `own` whose numbers T has.
template <typename T>
T& CopyOptions(const google::protobuf::Message& own, NodeConfig& twin) {
  T& options = *twin.mutable_options()->MutableExtension(T::ext);
  std::ignore = options.ParsePartialFromString(own.SerializePartialAsString());
  options.DiscardUnknownFields();
  return options;
}

}  // namespace weft::internal::tflite

#endif  // WEFT_CALCULATORS_TFLITE_EXPANSION_H_
