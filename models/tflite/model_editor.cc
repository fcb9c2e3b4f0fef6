#include "weft/models/tflite/model_editor.h"

#include <algorithm>
#include <memory>

namespace weft::internal::tflite {
namespace {

using Reader = TfliteReader;

constexpr size_t kWeightAlignment = 16, kRoomForNewTables = 1 << 16;

// The format's numbers for operators. A short code of 127 says to read the long one.
constexpr int32_t kCustom = 32, kSeeLongCode = 127;

}  // namespace

ModelEditor::ModelEditor(std::string_view original)
    : original_(original),
      reader_(original),
      model_(*reader_.Model()),
      subgraphs_(reader_.Tables(model_, Reader::kSubgraphs)),
      builder_(original.size() + kRoomForNewTables, /*allocator=*/nullptr, /*own_allocator=*/false,
               kWeightAlignment) {
  // A builder writes from back to front, and a table can refer only to what is already written.
  builder_.TrackMinAlign(kWeightAlignment);
  builder_.PreAlign(original.size(), kWeightAlignment);
  builder_.PushBytes(reinterpret_cast<const uint8_t*>(original.data()), original.size());
  original_start_ = Offset(builder_.GetSize());
  codes_ = KeepTables(model_, Reader::kOperatorCodes);
  signatures_ = KeepTables(model_, Reader::kSignatures);
}

uint32_t ModelEditor::AddBuiltinCode(int32_t number) {
  codes_.push_back(NewTable(
      {}, {{Reader::kShortCode, std::min(number, kSeeLongCode)}, {Reader::kLongCode, number}}));
  return codes_.size() - 1;
}

uint32_t ModelEditor::AddCustomCode(const std::string& name) {
  codes_.push_back(NewTable({{Reader::kCustomName, NewString(name)}},
                            {{Reader::kShortCode, kCustom}, {Reader::kLongCode, kCustom}}));
  return codes_.size() - 1;
}

int32_t ModelEditor::AddTensorLike(uint32_t subgraph, int32_t tensor) {
  EditedSubgraph& edited = Edit(subgraph);
  const Table& like = *edited.original_tensors[tensor];
  edited.tensors.push_back(
      NewTable(KeepFields(like, {Reader::kShape, Reader::kQuantization, Reader::kShapeSignature}),
               {{Reader::kType, reader_.Scalar<uint8_t>(like, Reader::kType)},
                {Reader::kHasRank, reader_.Scalar<uint8_t>(like, Reader::kHasRank)}}));
  return static_cast<int32_t>(edited.tensors.size() - 1);
}

void ModelEditor::AddOperator(uint32_t subgraph, const Operator& op) {
  Edit(subgraph).operators.push_back(NewOperator(op));
}

void ModelEditor::InsertOperator(uint32_t subgraph, size_t index, const Operator& op) {
  std::vector<Offset>& operators = Edit(subgraph).operators;
  operators.insert(operators.begin() + index, NewOperator(op));
}

void ModelEditor::ReplaceOperator(uint32_t subgraph, size_t index, const Operator& op) {
  Edit(subgraph).operators[index] = NewOperator(op);
}

void ModelEditor::ReplaceOutputs(uint32_t subgraph, std::vector<int32_t> outputs) {
  Edit(subgraph).outputs = std::move(outputs);
}

void ModelEditor::ReplaceSignatures(uint32_t subgraph, const std::vector<Port>& inputs,
                                    const std::vector<Port>& outputs) {
  signatures_ = {NewTable({{Reader::kSignatureInputs, NewPorts(inputs)},
                           {Reader::kSignatureOutputs, NewPorts(outputs)},
                           {Reader::kSignatureKey, NewString("main")}},
                          {{Reader::kSignatureSubgraph, subgraph}})};
}

absl::StatusOr<ModelFile> ModelEditor::Finish() && {
  builder_.Finish(NewModel(), "TFL3");
  const auto copy = std::make_shared<flatbuffers::DetachedBuffer>(builder_.Release());
  UpdateFilePositions(*copy);
  WEFT_RETURN_IF_ERROR(reader_.status());
  return ModelFile{{reinterpret_cast<const char*>(copy->data()), copy->size()}, copy};
}

ModelEditor::EditedSubgraph& ModelEditor::Edit(uint32_t subgraph) {
  if (!edited_.contains(subgraph)) {
    const Table& original = *subgraphs_[subgraph];
    edited_[subgraph] = {.original_tensors = reader_.Tables(original, Reader::kTensors),
                         .tensors = KeepTables(original, Reader::kTensors),
                         .operators = KeepTables(original, Reader::kOperators),
                         .outputs = reader_.Integers(original, Reader::kSubgraphOutputs)};
  }
  return edited_[subgraph];
}

ModelEditor::Offset ModelEditor::Keep(const void* object) const {
  // A builder's offsets count from the end of the file.
  const ptrdiff_t position = static_cast<const char*>(object) - original_.data();
  return {static_cast<flatbuffers::uoffset_t>(original_start_.o - position)};
}

std::vector<ModelEditor::Offset> ModelEditor::KeepTables(const Table& table, int field) {
  std::vector<Offset> kept;
  for (const Table* item : reader_.Tables(table, field)) kept.push_back(Keep(item));
  return kept;
}

ModelEditor::Objects ModelEditor::KeepFields(const Table& table,
                                             std::initializer_list<int> fields) {
  Objects kept;
  for (const int field : fields) {
    if (const void* object = reader_.Object(table, field)) kept.emplace_back(field, Keep(object));
  }
  return kept;
}

// The format is little-endian, so 32 bits also serve for a field of one byte.
ModelEditor::Offset ModelEditor::NewTable(const Objects& objects, const Numbers& numbers) {
  const flatbuffers::uoffset_t start = builder_.StartTable();
  for (const auto& [field, object] : objects) builder_.AddOffset(Reader::Slot(field), object);
  for (const auto& [field, number] : numbers) builder_.AddElement(Reader::Slot(field), number);
  return {builder_.EndTable(start)};
}

ModelEditor::Offset ModelEditor::NewOperator(const Operator& op) {
  return NewTable({{Reader::kInputs, NewList(op.inputs)}, {Reader::kOutputs, NewList(op.outputs)}},
                  {{Reader::kCode, op.code}});
}

ModelEditor::Offset ModelEditor::NewPorts(const std::vector<Port>& ports) {
  std::vector<Offset> entries;
  entries.reserve(ports.size());
  for (const Port& port : ports) {
    entries.push_back(NewTable({{Reader::kEntryName, NewString(port.name)}},
                               {{Reader::kEntryTensor, port.tensor}}));
  }
  return NewList(entries);
}

ModelEditor::Offset ModelEditor::NewSubgraph(const Table& original, const EditedSubgraph& edited) {
  Objects objects = KeepFields(original, {Reader::kSubgraphInputs, Reader::kSubgraphName});
  objects.emplace_back(Reader::kTensors, NewList(edited.tensors));
  objects.emplace_back(Reader::kOperators, NewList(edited.operators));
  objects.emplace_back(Reader::kSubgraphOutputs, NewList(edited.outputs));
  const auto debug_index = reader_.Scalar<int32_t>(original, Reader::kDebugIndex, /*absent=*/-1);
  return NewTable(objects, {{Reader::kDebugIndex, debug_index}});
}

ModelEditor::Offset ModelEditor::NewModel() {
  std::vector<Offset> subgraphs = KeepTables(model_, Reader::kSubgraphs);
  for (const auto& [i, edited] : edited_) subgraphs[i] = NewSubgraph(*subgraphs_[i], edited);
  Objects objects = KeepFields(
      model_, {Reader::kDescription, Reader::kBuffers, Reader::kMetadataBuffers, Reader::kMetadata,
               Reader::kExternalBufferGroups, Reader::kExternalBuffers});
  objects.emplace_back(Reader::kOperatorCodes, NewList(codes_));
  objects.emplace_back(Reader::kSubgraphs, NewList(subgraphs));
  if (!signatures_.empty()) objects.emplace_back(Reader::kSignatures, NewList(signatures_));
  const auto version = reader_.Scalar<int32_t>(model_, Reader::kSchemaVersion);
  return NewTable(objects, {{Reader::kSchemaVersion, version}});
}

// Large weights and attributes may follow the tables. The format gives their positions from the
// start of the file, so those grow by the size of what is now in front of the original.
void ModelEditor::UpdateFilePositions(flatbuffers::DetachedBuffer& copy) {
  const size_t added = copy.size() - original_start_.o;
  const auto update = [&](const Table* table, int field) {
    const auto position = reader_.Scalar<uint64_t>(*table, field);
    if (position <= 1) return;  // Both mean none.
    auto* const in_copy = reinterpret_cast<Table*>(copy.data() + copy.size() - Keep(table).o);
    in_copy->SetField<uint64_t>(Reader::Slot(field), position + added);
  };
  for (const Table* buffer : reader_.Tables(model_, Reader::kBuffers)) {
    update(buffer, Reader::kDataPosition);
  }
  for (const Table* subgraph : subgraphs_) {
    for (const Table* op : reader_.Tables(*subgraph, Reader::kOperators)) {
      update(op, Reader::kAttributesPosition);
    }
  }
}

}  // namespace weft::internal::tflite
