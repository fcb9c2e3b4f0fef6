#include "weft/models/litert/own_operators.h"

#include <optional>
#include <utility>
#include <vector>

#include "weft/models/tflite/attention_operators.h"
#include "weft/models/tflite/model_editor.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using flatbuffers::Table;
using tflite::ModelEditor;

// A node that Weft has to run.
struct OwnNode {
  uint32_t subgraph;
  size_t index;
  std::string name;  // No other node has it.
  network::Operation operation;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
};

absl::StatusOr<std::vector<OwnNode>> FindOwnNodes(std::string_view file) {
  using Reader = TfliteReader;
  Reader reader(file);
  const Table& model = *reader.Model();
  const std::vector<const Table*> codes = reader.Tables(model, Reader::kOperatorCodes);
  const std::vector<const Table*> subgraphs = reader.Tables(model, Reader::kSubgraphs);
  std::vector<OwnNode> found;
  for (uint32_t s = 0; s < subgraphs.size(); ++s) {
    const std::vector<const Table*> nodes = reader.Tables(*subgraphs[s], Reader::kOperators);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Table& node = *nodes[i];
      const Table& code = *codes[reader.Scalar<uint32_t>(node, Reader::kCode)];
      const std::string_view name = reader.Bytes(code, Reader::kCustomName);
      WEFT_ASSIGN_OR_RETURN(
          std::optional<network::Operation> own,
          tflite::ReadAttentionOperator(name, reader.Scalar<int32_t>(code, Reader::kVersion, 1),
                                        reader.Bytes(node, Reader::kAttributes)),
          _ << "the model's operator " << name);
      if (!own) continue;
      found.push_back({.subgraph = s,
                       .index = i,
                       .name = std::string(name) + " " + std::to_string(found.size()),
                       .operation = *std::move(own),
                       .inputs = reader.Integers(node, Reader::kInputs),
                       .outputs = reader.Integers(node, Reader::kOutputs)});
    }
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  return found;
}

}  // namespace

absl::StatusOr<ModelWithOperators> BindOwnOperators(ModelFile file) {
  WEFT_ASSIGN_OR_RETURN(const std::vector<OwnNode> nodes, FindOwnNodes(file.bytes));
  if (nodes.empty()) return ModelWithOperators{std::move(file)};
  if (file.bytes.size() > ModelEditor::kMostBytes)
    return Unimplemented() << "a model with the face mesh's operators can have at most 2 GB";

  ModelEditor editor(file.bytes);
  ModelWithOperators bound;
  for (const OwnNode& node : nodes) {
    editor.ReplaceOperator(node.subgraph, node.index,
                           {editor.AddCustomCode(node.name), node.inputs, node.outputs});
    bound.operators[node.name] = node.operation;
  }
  WEFT_ASSIGN_OR_RETURN(bound.file, std::move(editor).Finish());
  return bound;
}

}  // namespace weft::internal
