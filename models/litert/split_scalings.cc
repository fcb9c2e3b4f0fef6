#include "weft/models/litert/split_scalings.h"

#include <utility>
#include <vector>

#include "weft/models/tflite/model_editor.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using tflite::ModelEditor;

// The format's numbers for operators, for a type, and for a depthwise convolution's options.
constexpr int kAdd = 0, kDepthwiseConvolution = 4, kMul = 18;
constexpr int kFloat32 = 0;
constexpr int kStrideAcross = 1, kStrideDown = 2, kActivation = 4;

struct Scaling {
  size_t index;
  int32_t input, factors, bias, output;
};

class ScalingFinder : public TfliteReader {
 public:
  explicit ScalingFinder(std::string_view bytes)
      : TfliteReader(bytes),
        model_(*Model()),
        main_(MainSubgraphIndex(model_)),
        subgraph_(MainSubgraph(model_)),
        codes_(Tables(model_, kOperatorCodes)),
        tensors_(Tables(subgraph_, kTensors)) {}

  uint32_t main_subgraph() const { return main_; }

  std::vector<Scaling> LastFirst() {
    const std::vector<const Table*> operators = Tables(subgraph_, kOperators);
    std::vector<Scaling> found;
    for (size_t i = operators.size(); i-- > 0;) {
      if (!IsPlainDepthwise(*operators[i])) continue;
      const std::vector<int32_t> in = Integers(*operators[i], kInputs);
      const std::vector<int32_t> out = Integers(*operators[i], kOutputs);
      if (in.size() != 3 || out.size() != 1) continue;
      const Scaling scaling = {i, in[0], in[1], in[2], out[0]};
      if (OnlyScales(scaling)) found.push_back(scaling);
    }
    return found;
  }

 private:
  bool IsPlainDepthwise(const Table& op) {
    const Table& code = *codes_[Scalar<uint32_t>(op, kCode)];
    if (Scalar<int8_t>(code, kShortCode) != kDepthwiseConvolution) return false;
    const Table* options = Child(op, kOptions);
    return options != nullptr && Scalar<int32_t>(*options, kStrideAcross) == 1 &&
           Scalar<int32_t>(*options, kStrideDown) == 1 &&
           Scalar<int8_t>(*options, kActivation) == 0;
  }

  bool OnlyScales(const Scaling& s) {
    for (const int32_t tensor : {s.input, s.factors, s.bias, s.output}) {
      if (tensor < 0 || Scalar<uint8_t>(*tensors_[tensor], kType) != kFloat32) return false;
    }
    const auto shape = [this](int32_t tensor) { return Integers(*tensors_[tensor], kShape); };
    const std::vector<int32_t> input = shape(s.input);
    return input.size() == 4 && shape(s.factors) == std::vector{1, 1, 1, input[3]} &&
           shape(s.bias) == std::vector{input[3]};
  }

  const Table& model_;
  const uint32_t main_;
  const Table& subgraph_;
  const std::vector<const Table*> codes_;
  const std::vector<const Table*> tensors_;
};

}  // namespace

absl::StatusOr<ModelFile> SplitScalings(ModelFile file) {
  ScalingFinder finder(file.bytes);
  const std::vector<Scaling> scalings = finder.LastFirst();
  WEFT_RETURN_IF_ERROR(finder.status());
  if (scalings.empty() || file.bytes.size() > ModelEditor::kMostBytes) return file;

  ModelEditor editor(file.bytes);
  const uint32_t subgraph = finder.main_subgraph();
  const uint32_t mul = editor.AddBuiltinCode(kMul), add = editor.AddBuiltinCode(kAdd);
  for (const Scaling& s : scalings) {
    const int32_t product = editor.AddTensorLike(subgraph, s.output);
    editor.ReplaceOperator(subgraph, s.index, {add, {product, s.bias}, {s.output}});
    editor.InsertOperator(subgraph, s.index, {mul, {s.input, s.factors}, {product}});
  }
  return std::move(editor).Finish();
}

}  // namespace weft::internal
