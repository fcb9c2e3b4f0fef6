#include "weft/models/tflite/check_tflite.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using flatbuffers::Table;

constexpr int8_t kDequantize = 6;

// By the format's number for each type. 0 where elements have no one size in bytes.
constexpr int kElementSizes[] = {4, 2, 4, 1, 8, 0, 1, 2, 8, 1, 8, 16, 8, 0, 0, 4, 2};
constexpr size_t kMostAxes = 8;

class Checker : public TfliteReader {
 public:
  using TfliteReader::TfliteReader;

  void Run() {
    const Table* const model = Model();
    if (model == nullptr) return;
    const std::vector<const Table*> codes = Tables(*model, kOperatorCodes);
    const std::vector<const Table*> buffers = Tables(*model, kBuffers);
    const std::vector<const Table*> subgraphs = Tables(*model, kSubgraphs);
    Require(MainSubgraphIndex(*model) < subgraphs.size());
    for (const Table* subgraph : subgraphs) {
      const std::vector<const Table*> tensors = Tables(*subgraph, kTensors);
      for (const Table* tensor : tensors) CheckTensor(*tensor, buffers);
      Indices(*subgraph, kSubgraphInputs, 0, tensors.size());
      Indices(*subgraph, kSubgraphOutputs, 0, tensors.size());
      CheckOperators(Tables(*subgraph, kOperators), codes, tensors);
    }
  }

 private:
  std::vector<int32_t> Indices(const Table& table, int field, int least, size_t tensors) {
    std::vector<int32_t> indices = Integers(table, field);
    for (const int32_t index : indices) {
      Require(index >= least && index < static_cast<int64_t>(tensors),
              "it uses a tensor that it lacks");
    }
    return indices;
  }

  void CheckOperators(const std::vector<const Table*>& ops, const std::vector<const Table*>& codes,
                      const std::vector<const Table*>& tensors) {
    std::vector<int> writers(tensors.size());
    for (const Table* op : ops) {
      const auto code = Scalar<uint32_t>(*op, kCode);
      const std::vector<int32_t> inputs = Indices(*op, kInputs, -1, tensors.size());  // -1 is none.
      const std::vector<int32_t> outputs = Indices(*op, kOutputs, 0, tensors.size());
      Require(code < codes.size(), "an operator has no code");
      if (!status().ok()) return;
      for (const int32_t output : outputs)
        Require(++writers[output] == 1, "two operators write one tensor");
      // Its output is the weights of a model that stores them narrowed.
      if (Scalar<int8_t>(*codes[code], kShortCode) != kDequantize) continue;
      Require(inputs.size() == 1 && outputs.size() == 1 && inputs[0] >= 0 &&
                  Integers(*tensors[inputs[0]], kShape) == Integers(*tensors[outputs[0]], kShape),
              "a tensor has another shape than its weights");
    }
  }

  void CheckTensor(const Table& tensor, const std::vector<const Table*>& buffers) {
    const std::vector<int32_t> shape = Integers(tensor, kShape);
    double elements = 1;
    for (const int32_t extent : shape) elements *= extent;
    Require(shape.size() <= kMostAxes &&
                std::ranges::all_of(shape, [](int32_t extent) { return extent >= -1; }) &&
                elements < 0x1p31,
            "a tensor has an impossible shape");
    const auto buffer = Scalar<uint32_t>(tensor, kBuffer);
    if (buffer == 0 || !Require(buffer < buffers.size(), "a tensor has no buffer")) return;
    const auto* data = List<uint8_t>(*buffers[buffer], kData);
    const auto type = Scalar<uint8_t>(tensor, kType);
    if (data == nullptr || data->size() == 0 || type >= std::size(kElementSizes) ||
        tensor.CheckField(Slot(kSparsity)))
      return;
    Require(data->size() >= elements * kElementSizes[type], "a tensor is larger than its weights");
  }
};

}  // namespace

absl::Status CheckTflite(std::string_view bytes) {
  Checker checker(bytes);
  checker.Run();
  return checker.status();
}

}  // namespace weft::internal
