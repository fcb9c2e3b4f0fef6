#include "weft/models/litert/isolate_outputs.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/models/tflite/model_editor.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using tflite::ModelEditor;
using Port = ModelEditor::Port;

// The format's numbers for operators and types. BITCAST to the same type copies any tensor.
constexpr int kRange = 96, kBitcast = 159;
constexpr int kInt32 = 2, kInt64 = 4, kBool = 6;

// Reads the inputs and outputs of the subgraph that is run, and tells if LiteRT would mishandle
// them.
class PortReader : public TfliteReader {
 public:
  explicit PortReader(std::string_view bytes)
      : TfliteReader(bytes),
        model_(*Model()),
        subgraphs_(Tables(model_, kSubgraphs)),
        main_(MainSubgraphIndex(model_)) {
    const std::vector<const Table*> signatures = Tables(model_, kSignatures);
    if (!signatures.empty()) signature_ = signatures[0];
    inputs_ = Ports(kSubgraphInputs, kSignatureInputs);
    outputs_ = Ports(kSubgraphOutputs, kSignatureOutputs);
  }

  uint32_t main_subgraph() const { return main_; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  bool NeedsIsolation() {
    return PortsClash() || std::ranges::any_of(subgraphs_, [this](const Table* subgraph) {
             return MayComputeShapes(*subgraph);
           });
  }

 private:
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

  const Table& model_;
  const std::vector<const Table*> subgraphs_;
  const uint32_t main_;
  const Table* signature_ = nullptr;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
};

std::vector<Port> WithUniqueNames(std::vector<Port> ports) {
  std::set<std::string> names;
  for (Port& port : ports) {
    while (!names.insert(port.name).second) port.name += '_';
  }
  return ports;
}

}  // namespace

absl::StatusOr<ModelFile> IsolateOutputs(ModelFile file) {
  PortReader reader(file.bytes);
  if (!reader.NeedsIsolation()) return file;
  if (file.bytes.size() > ModelEditor::kMostBytes)
    return Unimplemented() << "a model that may compute its own shapes can have at most 2 GB";
  WEFT_RETURN_IF_ERROR(reader.status());

  ModelEditor editor(file.bytes);
  const uint32_t subgraph = reader.main_subgraph();
  const uint32_t bitcast = editor.AddBuiltinCode(kBitcast);
  std::vector<Port> outputs = reader.outputs();
  std::vector<int32_t> copies;
  for (Port& output : outputs) {
    const int32_t copy = editor.AddTensorLike(subgraph, output.tensor);
    editor.AddOperator(subgraph, {.code = bitcast, .inputs = {output.tensor}, .outputs = {copy}});
    output.tensor = copy;
    copies.push_back(copy);
  }
  editor.ReplaceOutputs(subgraph, copies);
  editor.ReplaceSignatures(subgraph, WithUniqueNames(reader.inputs()), WithUniqueNames(outputs));
  return std::move(editor).Finish();
}

}  // namespace weft::internal
