#include "weft/models/tflite/signature.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::tflite {
namespace {

using flatbuffers::Table;
using Reader = TfliteReader;

constexpr size_t kMostSlots = 1024, kLongestName = 4096;

// From the format's number for a type. kNone if a Tensor cannot have it.
ElementType ElementTypeOf(int number) {
  using enum ElementType;
  constexpr ElementType kTypes[] = {kFloat32, kFloat16, kInt32, kUInt8,  kInt64,   kNone,
                                    kBool,    kInt16,   kNone,  kInt8,   kFloat64, kNone,
                                    kUInt64,  kNone,    kNone,  kUInt32, kUInt16};
  return number >= 0 && number < std::ssize(kTypes) ? kTypes[number] : kNone;
}

QuantizationParameters QuantizationOf(Reader& reader, const Table& tensor) {
  const Table* const terms = reader.Child(tensor, Reader::kQuantization);
  if (terms == nullptr) return {};
  const auto* const scales = reader.List<float>(*terms, Reader::kScales);
  const auto* const zero_points = reader.List<int64_t>(*terms, Reader::kZeroPoints);
  if (scales == nullptr || scales->size() != 1) return {};
  int64_t zero_point = 0;  // Some converters do not align it.
  if (zero_points != nullptr && zero_points->size() == 1)
    std::memcpy(&zero_point, zero_points->Data(), sizeof(zero_point));
  return {scales->Get(0), static_cast<int>(zero_point)};
}

Slot SlotOf(Reader& reader, const Table& tensor, std::string_view name, bool is_output) {
  const std::vector<int32_t> shape = reader.Integers(tensor, Reader::kShape);
  Slot slot = {.name = std::string(name.substr(0, kLongestName)),
               .type = ElementTypeOf(reader.Scalar<uint8_t>(tensor, Reader::kType)),
               .dims = {shape.begin(), shape.end()},
               .quantization = QuantizationOf(reader, tensor)};
  // Only newer files, which have this flag, tell LiteRT that an output has open extents.
  if (is_output && reader.Scalar<uint8_t>(tensor, Reader::kHasRank) == 0) return slot;
  const std::vector<int32_t> declared = reader.Integers(tensor, Reader::kShapeSignature);
  for (size_t axis = 0; axis < std::min(declared.size(), slot.dims.size()); ++axis) {
    if (declared[axis] < 0) slot.dims[axis] = -1;
  }
  return slot;
}

absl::StatusOr<std::vector<Slot>> SlotsOf(std::string_view file, bool outputs) {
  Reader reader(file);
  const Table& model = *reader.Model();
  const Table& subgraph = reader.MainSubgraph(model);
  const std::vector<const Table*> tensors = reader.Tables(subgraph, Reader::kTensors);
  const std::vector<int32_t> indices =
      reader.Integers(subgraph, outputs ? Reader::kSubgraphOutputs : Reader::kSubgraphInputs);
  if (indices.empty() || indices.size() > kMostSlots) {
    return Unimplemented() << "it has " << indices.size() << " inputs or outputs";
  }
  std::vector<const Table*> entries;
  if (const auto signatures = reader.Tables(model, Reader::kSignatures); !signatures.empty()) {
    entries = reader.Tables(*signatures[0],
                            outputs ? Reader::kSignatureOutputs : Reader::kSignatureInputs);
    if (entries.size() != indices.size())
      return Unimplemented() << "its signature leaves out some of its tensors";
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  std::vector<Slot> slots;
  for (const int32_t index : indices) {
    std::string_view name = reader.Bytes(*tensors[index], Reader::kTensorName);
    const auto entry = std::ranges::find(entries, index, [&](const Table* candidate) {
      return reader.Scalar<int32_t>(*candidate, Reader::kEntryTensor);
    });
    if (entry != entries.end()) {
      name = reader.Bytes(**entry, Reader::kEntryName);
      entries.erase(entry);
    }
    slots.push_back(SlotOf(reader, *tensors[index], name, outputs));
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  return slots;
}

}  // namespace

absl::StatusOr<Model::Signature> ReadSignature(std::string_view file) {
  Model::Signature signature;
  WEFT_ASSIGN_OR_RETURN(signature.inputs, SlotsOf(file, false));
  WEFT_ASSIGN_OR_RETURN(signature.outputs, SlotsOf(file, true));
  return signature;
}

}  // namespace weft::internal::tflite
