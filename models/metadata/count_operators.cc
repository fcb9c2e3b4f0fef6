#include "weft/models/metadata/count_operators.h"

#include <climits>

#include "weft/models/metadata/onnx_description.pb.h"
#include "weft/models/tflite/check_tflite.h"
#include "weft/models/tflite/operator_names.h"

namespace weft::internal {
namespace {

absl::StatusOr<OperatorCounts> CountTfliteOperators(std::string_view file) {
  WEFT_RETURN_IF_ERROR(CheckTflite(file));
  TfliteReader reader(file);
  const auto& model = *reader.Model();
  const auto codes = reader.Tables(model, TfliteReader::kOperatorCodes);
  OperatorCounts counts;
  for (const auto* const subgraph : reader.Tables(model, TfliteReader::kSubgraphs)) {
    for (const auto* const op : reader.Tables(*subgraph, TfliteReader::kOperators)) {
      const auto code = reader.Scalar<uint32_t>(*op, TfliteReader::kCode);
      ++counts[tflite::OperatorName(reader, *codes[code])];
    }
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  return counts;
}

// The parser has limited the depth.
void CountOnnxNodes(const onnx::Description::Graph& graph, OperatorCounts& counts) {
  for (const onnx::Description::Node& node : graph.node()) {
    const bool is_standard = node.domain().empty() || node.domain() == "ai.onnx";
    ++counts[((is_standard ? "" : node.domain() + ".") + node.type()).substr(0, 100)];
    for (const auto& attribute : node.attribute()) CountOnnxNodes(attribute.graph(), counts);
  }
}

}  // namespace

absl::StatusOr<OperatorCounts> CountOperators(const ModelFile& file) {
  if (file.IsTflite()) return CountTfliteOperators(file.bytes);
  onnx::Description model;
  // The operator sets follow the graph, so a file that is cut between the two still parses.
  if (file.bytes.size() >= INT_MAX || !model.ParseFromArray(file.bytes.data(), file.bytes.size()) ||
      model.operator_set().empty())
    return InvalidArgument() << "the model is cut short or corrupt; copy or download it again";
  OperatorCounts counts;
  CountOnnxNodes(model.graph(), counts);
  return counts;
}

}  // namespace weft::internal
