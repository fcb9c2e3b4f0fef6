#include "weft/models/litert/own_operators.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/models/tflite/attention_operators.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using Reader = TfliteReader;
using flatbuffers::Table;

struct OperatorCode {
  int8_t short_code;
  std::string custom_name;
  int32_t version;
  int32_t long_code;
};

// A buffer of its own whose root is the list. Its offsets are relative, so it may be moved.
flatbuffers::DetachedBuffer Pack(const std::vector<OperatorCode>& codes) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<Table>> tables;
  for (const OperatorCode& code : codes) {
    const auto name = builder.CreateString(code.custom_name);
    const flatbuffers::uoffset_t start = builder.StartTable();
    builder.AddElement<int8_t>(Reader::Slot(Reader::kShortCode), code.short_code, 0);
    if (!code.custom_name.empty()) builder.AddOffset(Reader::Slot(Reader::kCustomName), name);
    builder.AddElement<int32_t>(Reader::Slot(Reader::kVersion), code.version, 1);
    builder.AddElement<int32_t>(Reader::Slot(Reader::kLongCode), code.long_code, 0);
    tables.emplace_back(builder.EndTable(start));
  }
  builder.Finish(builder.CreateVector(tables));
  return builder.Release();
}

// A copy of a file, in which fields of the original's tables are overwritten.
class Patcher {
 public:
  explicit Patcher(std::string_view original) : original_(original) {}

  void Set(const Table& table, int field, uint32_t value) {
    flatbuffers::WriteScalar(&Copy()[PositionOf(table, field)], value);
  }

  // An offset can only point forwards, so the new value goes at the end.
  void Replace(const Table& table, int field, const flatbuffers::DetachedBuffer& value) {
    std::string& copy = Copy();
    copy.resize((copy.size() + 7) / 8 * 8);
    const size_t root = copy.size() + flatbuffers::ReadScalar<flatbuffers::uoffset_t>(value.data());
    copy.append(value.data(), value.data() + value.size());
    Set(table, field, root - PositionOf(table, field));
  }

  ModelFile Result() const { return {*copy_, copy_}; }

 private:
  std::string& Copy() {
    if (copy_ == nullptr) copy_ = std::make_shared<std::string>(original_);
    return *copy_;
  }
  size_t PositionOf(const Table& table, int field) const {
    return reinterpret_cast<const char*>(table.GetAddressOf(Reader::Slot(field))) -
           original_.data();
  }

  std::string_view original_;
  std::shared_ptr<std::string> copy_;
};

}  // namespace

absl::StatusOr<ModelWithOperators> BindOwnOperators(ModelFile file) {
  Reader reader(file.bytes);
  const Table& model = *reader.Model();
  std::vector<OperatorCode> old_codes;
  for (const Table* code : reader.Tables(model, Reader::kOperatorCodes)) {
    old_codes.push_back({reader.Scalar<int8_t>(*code, Reader::kShortCode),
                         std::string(reader.Bytes(*code, Reader::kCustomName)),
                         reader.Scalar<int32_t>(*code, Reader::kVersion, 1),
                         reader.Scalar<int32_t>(*code, Reader::kLongCode)});
  }

  Operators operators;
  Patcher patcher(file.bytes);
  std::vector<OperatorCode> codes = old_codes;
  for (const Table* subgraph : reader.Tables(model, Reader::kSubgraphs)) {
    for (const Table* node : reader.Tables(*subgraph, Reader::kOperators)) {
      OperatorCode code = old_codes[reader.Scalar<uint32_t>(*node, Reader::kCode)];
      WEFT_ASSIGN_OR_RETURN(std::optional<network::Operation> own,
                            tflite::ReadAttentionOperator(code.custom_name, code.version,
                                                          reader.Bytes(*node, Reader::kAttributes)),
                            _ << "the model's operator " << code.custom_name);
      if (!own) continue;
      code.custom_name += " " + std::to_string(operators.size());
      code.version = 1;
      operators[code.custom_name] = *std::move(own);
      if (node->CheckField(Reader::Slot(Reader::kCode))) {
        patcher.Set(*node, Reader::kCode, codes.size());
        codes.push_back(code);
      } else if (std::exchange(codes[0], code).version == 1) {
        // A node of code 0 has no field to overwrite, so that code serves only one.
        return Unimplemented() << "a model's first operator cannot be " << old_codes[0].custom_name
                               << " if several nodes use it";
      }
    }
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  if (operators.empty()) return ModelWithOperators{std::move(file)};
  patcher.Replace(model, Reader::kOperatorCodes, Pack(codes));
  return ModelWithOperators{patcher.Result(), std::move(operators)};
}

}  // namespace weft::internal
