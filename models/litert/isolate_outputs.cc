#include "weft/models/litert/isolate_outputs.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using flatbuffers::Table;
using Offset = flatbuffers::Offset<void>;

// The format's numbers for operators and types. BITCAST to the same type copies any tensor.
constexpr int kRange = 96, kBitcast = 159, kSeeLongCode = 127;
constexpr int kInt32 = 2, kInt64 = 4, kBool = 6;

// One of the inputs or outputs of the subgraph that is run.
struct Port {
  int32_t tensor;
  std::string name;
};

// FlatBuffers' offsets only point forwards. So the new model is built in front of the old file, and
// refers to all that it does not change.
class Isolator : public TfliteReader {
 public:
  explicit Isolator(std::string_view bytes)
      : TfliteReader(bytes),
        bytes_(bytes),
        model_(*Model()),
        subgraphs_(Tables(model_, kSubgraphs)),
        main_(MainSubgraph(model_)),
        builder_(bytes.size() + kRoomForNewTables, nullptr, false, kWeightAlignment) {
    const std::vector<const Table*> signatures = Tables(model_, kSignatures);
    if (!signatures.empty()) signature_ = signatures[0];
    inputs_ = Ports(kSubgraphInputs, kSignatureInputs);
    outputs_ = Ports(kSubgraphOutputs, kSignatureOutputs);
  }

  bool IsNeeded() {
    return PortsClash() || std::ranges::any_of(subgraphs_, [this](const Table* subgraph) {
             return MayComputeShapes(*subgraph);
           });
  }

  ModelFile Rewrite() {
    builder_.PreAlign(bytes_.size(), kWeightAlignment);
    builder_.TrackMinAlign(kWeightAlignment);
    builder_.PushBytes(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
    old_file_ = builder_.GetSize();

    std::vector<Offset> codes = Old(Tables(model_, kOperatorCodes));
    std::vector<Offset> subgraphs = Old(subgraphs_);
    subgraphs[main_] = SubgraphWithCopies(codes.size());
    codes.push_back(NewTable({}, {{kShortCode, kSeeLongCode}, {kLongCode, kBitcast}}));
    Offsets fields = Kept(model_, {kDescription, kBuffers, kMetadataBuffers, kMetadata,
                                   kExternalBufferGroups, kExternalBuffers});
    fields.emplace_back(kOperatorCodes, NewList(codes));
    fields.emplace_back(kSubgraphs, NewList(subgraphs));
    fields.emplace_back(kSignatures, NewList(std::vector{NewSignature()}));
    builder_.Finish(NewTable(fields, {{kSchemaVersion, Scalar<int32_t>(model_, kSchemaVersion)}}),
                    "TFL3");

    const auto file = std::make_shared<flatbuffers::DetachedBuffer>(builder_.Release());
    MovePositions(*file);
    return {{reinterpret_cast<const char*>(file->data()), file->size()}, file};
  }

 private:
  using Offsets = std::vector<std::pair<int, Offset>>;

  static constexpr size_t kWeightAlignment = 16, kRoomForNewTables = 1 << 16;

  std::vector<Port> Ports(int subgraph_field, int signature_field) {
    const std::vector<const Table*> tensors = Tables(*subgraphs_[main_], kTensors);
    std::vector<const Table*> entries;
    if (signature_ != nullptr) entries = Tables(*signature_, signature_field);
    std::vector<Port> ports;
    for (const int32_t tensor : Integers(*subgraphs_[main_], subgraph_field)) {
      const auto entry = std::ranges::find(entries, tensor, [this](const Table* one) {
        return Scalar<int32_t>(*one, kEntryTensor);
      });
      if (entry == entries.end()) {
        ports.push_back({tensor, std::string(Bytes(*tensors[tensor], kTensorName))});
      } else {
        ports.push_back({tensor, std::string(Bytes(**entry, kEntryName))});
        entries.erase(entry);
      }
    }
    return ports;
  }

  bool PortsClash() const {
    std::set<int32_t> tensors;
    for (const std::vector<Port>* ports : {&inputs_, &outputs_}) {
      std::set<std::string> names;
      for (const Port& port : *ports) {
        if (!tensors.insert(port.tensor).second || !names.insert(port.name).second) return true;
      }
    }
    return false;
  }

  // Shapes, counts and conditions are integers or booleans, but for RANGE's limits. So if all such
  // tensors are constants, the shapes of the inputs settle every other.
  bool MayComputeShapes(const Table& subgraph) {
    const std::vector<const Table*> codes = Tables(model_, kOperatorCodes);
    std::vector<int32_t> variables = Integers(subgraph, kSubgraphInputs);
    for (const Table* op : Tables(subgraph, kOperators)) {
      const Table& code = *codes[Scalar<uint32_t>(*op, kCode)];
      if (Scalar<int8_t>(code, kShortCode) == kRange || Scalar<int32_t>(code, kLongCode) == kRange)
        return true;
      for (const int32_t output : Integers(*op, kOutputs)) variables.push_back(output);
    }
    const std::vector<const Table*> tensors = Tables(subgraph, kTensors);
    return std::ranges::any_of(variables, [&](int32_t tensor) {
      const int type = Scalar<uint8_t>(*tensors[tensor], kType);
      return type == kInt32 || type == kInt64 || type == kBool;
    });
  }

  // Points `outputs_` at the copies.
  Offset SubgraphWithCopies(size_t copy_code) {
    const Table& subgraph = *subgraphs_[main_];
    const std::vector<const Table*> old_tensors = Tables(subgraph, kTensors);
    std::vector<Offset> tensors = Old(old_tensors);
    std::vector<Offset> ops = Old(Tables(subgraph, kOperators));
    std::vector<int32_t> copies;
    for (Port& output : outputs_) {
      const Table& source = *old_tensors[output.tensor];
      const auto copy = static_cast<int32_t>(tensors.size());
      tensors.push_back(NewTable(Kept(source, {kShape, kQuantization, kShapeSignature}),
                                 {{kType, Scalar<uint8_t>(source, kType)},
                                  {kHasRank, Scalar<uint8_t>(source, kHasRank)}}));
      ops.push_back(NewTable(
          {{kInputs, NewList(std::vector{output.tensor})}, {kOutputs, NewList(std::vector{copy})}},
          {{kCode, copy_code}}));
      copies.push_back(output.tensor = copy);
    }
    Offsets fields = Kept(subgraph, {kSubgraphInputs, kSubgraphName});
    fields.emplace_back(kTensors, NewList(tensors));
    fields.emplace_back(kSubgraphOutputs, NewList(copies));
    fields.emplace_back(kOperators, NewList(ops));
    return NewTable(fields);
  }

  Offset NewSignature() {
    const auto entries = [this](const std::vector<Port>& ports) {
      std::set<std::string> names;
      std::vector<Offset> tables;
      for (auto [tensor, name] : ports) {
        while (!names.insert(name).second) name += '_';
        tables.push_back(NewTable({{kEntryName, builder_.CreateString(name).Union()}},
                                  {{kEntryTensor, tensor}}));
      }
      return NewList(tables);
    };
    return NewTable({{kSignatureInputs, entries(inputs_)},
                     {kSignatureOutputs, entries(outputs_)},
                     {kSignatureKey, builder_.CreateString("main").Union()}},
                    {{kSignatureSubgraph, main_}});
  }

  // Large weights and attributes may follow the tables, at positions counted from the file's start.
  void MovePositions(flatbuffers::DetachedBuffer& file) {
    const auto move = [&](const Table& table, int field) {
      const auto position = Scalar<uint64_t>(table, field);
      if (position <= 1) return;  // Both mean none.
      flatbuffers::WriteScalar<uint64_t>(
          file.data() + file.size() - Old(table.GetAddressOf(Slot(field))).o,
          position + file.size() - old_file_);
    };
    for (const Table* buffer : Tables(model_, kBuffers)) move(*buffer, kDataPosition);
    for (const Table* subgraph : subgraphs_) {
      for (const Table* op : Tables(*subgraph, kOperators)) move(*op, kAttributesPosition);
    }
  }

  // Where something of the old file is in the new one.
  Offset Old(const void* object) const {
    return {static_cast<flatbuffers::uoffset_t>(
        old_file_ - (static_cast<const char*>(object) - bytes_.data()))};
  }

  std::vector<Offset> Old(const std::vector<const Table*>& tables) const {
    std::vector<Offset> offsets(tables.size());
    std::ranges::transform(tables, offsets.begin(), [this](const Table* one) { return Old(one); });
    return offsets;
  }

  Offsets Kept(const Table& table, std::initializer_list<int> fields) {
    Offsets offsets;
    for (const int field : fields) {
      if (const void* object = Object(table, field)) offsets.emplace_back(field, Old(object));
    }
    return offsets;
  }

  template <typename T>
  Offset NewList(const std::vector<T>& items) {
    return builder_.CreateVector(items).Union();
  }

  // The format is little-endian, so 32 bits also serve for a field of one byte.
  Offset NewTable(const Offsets& offsets,
                  const std::vector<std::pair<int, int32_t>>& numbers = {}) {
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const auto& [field, offset] : offsets) builder_.AddOffset(Slot(field), offset);
    for (const auto& [field, number] : numbers) builder_.AddElement(Slot(field), number, 0);
    return {builder_.EndTable(start)};
  }

  const std::string_view bytes_;
  const Table& model_;
  const std::vector<const Table*> subgraphs_;
  const uint32_t main_;
  const Table* signature_ = nullptr;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  flatbuffers::FlatBufferBuilder builder_;
  size_t old_file_ = 0;  // Where it starts, counted from the end as the builder does.
};

}  // namespace

absl::StatusOr<ModelFile> IsolateOutputs(ModelFile file) {
  constexpr size_t kMostBytes = 2'000'000'000;  // FlatBuffers addresses a little more.
  Isolator isolator(file.bytes);
  if (!isolator.IsNeeded()) return file;
  if (file.bytes.size() > kMostBytes)
    return Unimplemented() << "a model that may compute its own shapes can have at most 2 GB";
  ModelFile isolated = isolator.Rewrite();
  WEFT_RETURN_IF_ERROR(isolator.status());
  return isolated;
}

}  // namespace weft::internal
