#include "weft/calculators/inference/check_tflite.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flatbuffers/flatbuffers.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using flatbuffers::Table;

// Field numbers in the format's schema.
enum ModelField { kOperatorCodes = 1, kSubgraphs = 2, kBuffers = 4 };
enum SubgraphField { kTensors, kSubgraphInputs, kSubgraphOutputs, kOperators };
enum TensorField { kShape, kType, kBuffer, kSparsity = 6 };
enum OperatorField { kCode, kInputs, kOutputs };
enum BufferField { kData };
enum CodeField { kShortCode };

constexpr int8_t kDequantize = 6;

// By the format's number for each type. 0 where elements have no one size in bytes.
constexpr int kElementSizes[] = {4, 2, 4, 1, 8, 0, 1, 2, 8, 1, 8, 16, 8, 0, 0, 4, 2};
constexpr size_t kMostAxes = 8;

// A field that lies outside the file reads as absent, and spoils the result.
class Checker {
 public:
  explicit Checker(std::string_view bytes)
      : start_(reinterpret_cast<const uint8_t*>(bytes.data())), verifier_(start_, bytes.size()) {}

  // Null if nothing is wrong.
  const char* Fault() {
    Require(verifier_.VerifyOffset(0) != 0);
    const Table* const model =
        fault_ == nullptr ? Verified(flatbuffers::GetRoot<Table>(start_)) : nullptr;
    if (model == nullptr) return fault_;
    const std::vector<const Table*> codes = Tables(*model, kOperatorCodes);
    const std::vector<const Table*> buffers = Tables(*model, kBuffers);
    for (const Table* subgraph : Tables(*model, kSubgraphs)) {
      const std::vector<const Table*> tensors = Tables(*subgraph, kTensors);
      for (const Table* tensor : tensors) CheckTensor(*tensor, buffers);
      Indices(*subgraph, kSubgraphInputs, 0, tensors.size());
      Indices(*subgraph, kSubgraphOutputs, 0, tensors.size());
      CheckOperators(Tables(*subgraph, kOperators), codes, tensors);
    }
    return fault_;
  }

 private:
  bool Require(bool holds, const char* fault = "a part of it is missing") {
    if (!holds && fault_ == nullptr) fault_ = fault;
    return holds;
  }

  static flatbuffers::voffset_t Slot(int field) { return flatbuffers::FieldIndexToOffset(field); }

  const Table* Verified(const Table* table) {
    return Require(table->VerifyTableStart(verifier_) && verifier_.EndTable()) ? table : nullptr;
  }

  template <typename T>
  T Scalar(const Table& table, int field) {
    return Require(table.VerifyField<T>(verifier_, Slot(field), sizeof(T)))
               ? table.GetField<T>(Slot(field), 0)
               : 0;
  }

  template <typename T>
  const flatbuffers::Vector<T>* List(const Table& table, int field) {
    if (!Require(table.VerifyOffset(verifier_, Slot(field)))) return nullptr;
    const auto* list = table.GetPointer<const flatbuffers::Vector<T>*>(Slot(field));
    return Require(verifier_.VerifyVector(list)) ? list : nullptr;
  }

  std::vector<int32_t> Integers(const Table& table, int field) {
    const auto* list = List<int32_t>(table, field);
    return list != nullptr ? std::vector(list->data(), list->data() + list->size())
                           : std::vector<int32_t>();
  }

  std::vector<const Table*> Tables(const Table& table, int field) {
    std::vector<const Table*> tables;
    const auto* list = List<flatbuffers::Offset<Table>>(table, field);
    for (size_t i = 0; list != nullptr && i < list->size() && Verified(list->Get(i)) != nullptr;
         ++i) {
      tables.push_back(list->Get(i));
    }
    return tables;
  }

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
      if (fault_ != nullptr) return;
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

  const uint8_t* const start_;
  flatbuffers::Verifier verifier_;
  const char* fault_ = nullptr;
};

}  // namespace

absl::Status CheckTflite(std::string_view bytes) {
  // Weights may follow the part that FlatBuffers can address.
  const char* const fault = Checker(bytes.substr(0, FLATBUFFERS_MAX_BUFFER_SIZE - 1)).Fault();
  if (fault == nullptr) return absl::OkStatus();
  return InvalidArgument() << "the model is cut short or corrupt (" << fault
                           << "); copy or download it again";
}

}  // namespace weft::internal
