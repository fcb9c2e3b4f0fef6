// Reads the tables of a .tflite file that may be damaged.

#ifndef WEFT_MODELS_TFLITE_TFLITE_READER_H_
#define WEFT_MODELS_TFLITE_TFLITE_READER_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "flatbuffers/flatbuffers.h"
#include "weft/framework/status.h"

namespace weft::internal {

// A field that lies outside the file reads as absent, and spoils status().
class TfliteReader {
 public:
  using Table = flatbuffers::Table;

  // Field numbers in the format's schema.
  enum ModelField {
    kSchemaVersion,
    kOperatorCodes,
    kSubgraphs,
    kDescription,
    kBuffers,
    kMetadataBuffers,
    kMetadata,
    kSignatures,
    kExternalBufferGroups,
    kExternalBuffers
  };
  enum SubgraphField {
    kTensors,
    kSubgraphInputs,
    kSubgraphOutputs,
    kOperators,
    kSubgraphName,
    kDebugIndex
  };
  enum TensorField {
    kShape,
    kType,
    kBuffer,
    kTensorName,
    kQuantization,
    kIsVariable,
    kSparsity,
    kShapeSignature,
    kHasRank
  };
  enum QuantizationField { kScales = 2, kZeroPoints, kDetailsType, kQuantizedAxis = 6 };
  enum OperatorField {
    kCode,
    kInputs,
    kOutputs,
    kOptionsType,
    kOptions,
    kAttributes,
    kAttributesPosition = 9
  };
  enum BufferField { kData, kDataPosition, kDataSize };
  enum SignatureField {
    kSignatureInputs,
    kSignatureOutputs,
    kSignatureKey,
    kSignatureSubgraph = 4
  };
  enum SignatureEntryField { kEntryName, kEntryTensor };
  enum CodeField { kShortCode, kCustomName, kVersion, kLongCode };

  // Weights may follow the part that FlatBuffers can address.
  explicit TfliteReader(std::string_view bytes)
      : bytes_(bytes),
        start_(reinterpret_cast<const uint8_t*>(bytes.data())),
        verifier_(start_, std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)),
        integers_left_(16 * std::ssize(bytes)) {}

  static flatbuffers::voffset_t Slot(int field) { return flatbuffers::FieldIndexToOffset(field); }

  // Null if it is missing.
  const Table* Model() {
    return Require(verifier_.VerifyOffset(0) != 0) ? Verified(flatbuffers::GetRoot<Table>(start_))
                                                   : nullptr;
  }

  template <typename T>
  T Scalar(const Table& table, int field, T absent = 0) {
    return Require(table.VerifyField<T>(verifier_, Slot(field), sizeof(T)))
               ? table.GetField<T>(Slot(field), absent)
               : absent;
  }

  // Where the field's table, list or string starts. Null if it is absent.
  const void* Object(const Table& table, int field) {
    if (!Require(table.VerifyOffset(verifier_, Slot(field)))) return nullptr;
    return table.GetPointer<const void*>(Slot(field));
  }

  // Null if it is absent.
  const Table* Child(const Table& table, int field) {
    const auto* child = static_cast<const Table*>(Object(table, field));
    return child != nullptr ? Verified(child) : nullptr;
  }

  template <typename T>
  const flatbuffers::Vector<T>* List(const Table& table, int field) {
    const auto* list = static_cast<const flatbuffers::Vector<T>*>(Object(table, field));
    return Require(verifier_.VerifyVector(list)) ? list : nullptr;
  }

  std::vector<int32_t> Integers(const Table& table, int field) {
    const auto* list = List<int32_t>(table, field);
    if (list == nullptr || !Require(list->size() <= integers_left_)) return {};
    integers_left_ -= list->size();
    return {list->data(), list->data() + list->size()};
  }

  std::string_view Bytes(const Table& table, int field) {
    const auto* list = List<char>(table, field);
    return list != nullptr ? std::string_view(list->data(), list->size()) : std::string_view();
  }

  // The bytes of one of the model's buffers.
  std::string_view Contents(const Table& buffer) {
    const auto position = Scalar<uint64_t>(buffer, kDataPosition);
    if (position <= 1) return Bytes(buffer, kData);
    if (!Require(position <= bytes_.size(), "its weights are missing")) return {};
    return bytes_.substr(position, Scalar<uint64_t>(buffer, kDataSize));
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

  // The subgraph that is run: that of the first signature, if there is one.
  uint32_t MainSubgraphIndex(const Table& model) {
    const std::vector<const Table*> signatures = Tables(model, kSignatures);
    return signatures.empty() ? 0 : Scalar<uint32_t>(*signatures[0], kSignatureSubgraph);
  }
  // Requires a file that has passed CheckTflite.
  const Table& MainSubgraph(const Table& model) {
    return *Tables(model, kSubgraphs)[MainSubgraphIndex(model)];
  }

  bool Require(bool holds, const char* fault = "a part of it is missing") {
    if (!holds && fault_ == nullptr) fault_ = fault;
    return holds;
  }

  absl::Status status() const {
    if (fault_ == nullptr) return absl::OkStatus();
    return InvalidArgument() << "the model is cut short or corrupt (" << fault_
                             << "); copy or download it again";
  }

 private:
  const Table* Verified(const Table* table) {
    return Require(table->VerifyTableStart(verifier_) && verifier_.EndTable()) ? table : nullptr;
  }

  const std::string_view bytes_;
  const uint8_t* const start_;
  flatbuffers::Verifier verifier_;
  int64_t integers_left_;  // Many tables may share one long list, which would take ages to read.
  const char* fault_ = nullptr;
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_TFLITE_TFLITE_READER_H_
