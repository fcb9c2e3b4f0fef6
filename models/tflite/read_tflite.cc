#include "weft/models/tflite/read_tflite.h"

#include <optional>
#include <string>
#include <utility>

#include "weft/models/tflite/check_tflite.h"
#include "weft/models/tflite/operator_names.h"
#include "weft/models/tflite/operators.h"
#include "weft/models/tflite/signature.h"
#include "weft/models/tflite/tensors.h"

namespace weft::internal::tflite {
namespace {

using Reader = TfliteReader;
using network::Draft;
using network::Term;
using network::Terms;

// The subgraph that is run, of a file that has passed CheckTflite.
class Subgraph {
 public:
  explicit Subgraph(std::string_view file)
      : reader_(file),
        model_(*reader_.Model()),
        subgraph_(reader_.MainSubgraph(model_)),
        codes_(reader_.Tables(model_, Reader::kOperatorCodes)),
        buffers_(reader_.Tables(model_, Reader::kBuffers)),
        tensors_(reader_.Tables(subgraph_, Reader::kTensors)),
        operators_(reader_.Tables(subgraph_, Reader::kOperators)) {}

  absl::Status status() const { return reader_.status(); }

  absl::Status CheckOperators() {
    for (const Table* op : operators_) {
      const std::string name = NameOf(*op);
      if (FindOperator(name) == nullptr) return Unimplemented() << "it has the operator " << name;
      const bool widens = name == "DEQUANTIZE" || name == "DENSIFY";
      for (const int32_t input : reader_.Integers(*op, Reader::kInputs)) {
        if (input < 0 || widens || IsComputable(TypeOf(input))) continue;
        return Unimplemented() << "its operator " << name << " is quantised, or is not float32";
      }
    }
    return absl::OkStatus();
  }

  Terms Write(Draft& draft, std::span<const Shape> shapes) {
    terms_.resize(tensors_.size());
    const std::vector<int32_t> inputs = reader_.Integers(subgraph_, Reader::kSubgraphInputs);
    network::Require(inputs.size() == shapes.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      terms_[inputs[i]] = draft.Input({shapes[i].dims.begin(), shapes[i].dims.end()});
    }
    for (const Table* op : operators_) {
      const std::string name = NameOf(*op);
      network::InOperator(name, [&] { WriteOperator(draft, name, *op); });
    }
    Terms outputs;
    for (const int32_t output : reader_.Integers(subgraph_, Reader::kSubgraphOutputs)) {
      outputs.push_back(TermOf(draft, output));
      CheckIsNoIndex(outputs.back());
    }
    return outputs;
  }

 private:
  TensorType TypeOf(int32_t tensor) {
    return TensorType{reader_.Scalar<uint8_t>(*tensors_[tensor], Reader::kType)};
  }

  const Table& CodeOf(const Table& op) {
    return *codes_[reader_.Scalar<uint32_t>(op, Reader::kCode)];
  }

  std::string NameOf(const Table& op) { return OperatorName(reader_, CodeOf(op)); }

  // Constants are read when they are first used.
  const Term& TermOf(Draft& draft, int32_t index) {
    if (!terms_[index]) {
      terms_[index] = ReadConstant(reader_, *tensors_[index], buffers_, draft);
    }
    return *terms_[index];
  }

  // The engine has its own way to number the places of a window, which only unpooling can read.
  static void CheckIsNoIndex(const Term& term) {
    const auto* pool = term.is_constant() ? nullptr : (*term.draft)[term].made_by<network::Pool>();
    if (pool != nullptr && pool->kind == network::Pool::Kind::kArgMax) {
      network::Refuse("it uses the indices of a pooling for more than unpooling");
    }
  }

  void WriteOperator(Draft& draft, const std::string& name, const Table& op) {
    const Operator& known = *FindOperator(name);
    Node node = {.reader = reader_, .version = reader_.Scalar(CodeOf(op), Reader::kVersion, 1)};
    for (const int32_t index : reader_.Integers(op, Reader::kInputs)) {
      node.input_tensors.push_back(index < 0 ? nullptr : tensors_[index]);
      node.inputs.list.push_back(index < 0 ? std::nullopt : std::optional(TermOf(draft, index)));
      const bool unpools = name == "custom MaxUnpooling2D" && node.inputs.list.size() == 2;
      if (index >= 0 && !unpools) CheckIsNoIndex(*node.inputs.list.back());
    }
    const std::vector<int32_t> outputs = reader_.Integers(op, Reader::kOutputs);
    network::Require(!outputs.empty());
    node.outputs = std::ssize(outputs);
    node.output_type = TypeOf(outputs[0]);
    if (reader_.Scalar<uint8_t>(op, Reader::kOptionsType) == known.options_type) {
      node.options = reader_.Child(op, Reader::kOptions);
    }
    node.attributes = reader_.Bytes(op, Reader::kAttributes);
    draft.Spend(std::ssize(node.attributes));
    if (reader_.Scalar<uint64_t>(op, Reader::kAttributesPosition) != 0) {
      network::Refuse("it keeps options outside its tables");
    }

    const Terms results = known.write(node);
    network::Require(results.size() == outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      const TensorType type = TypeOf(outputs[i]);
      if (name != "DENSIFY" && (!IsComputable(type) || IsInteger(type) != results[i].is_integer)) {
        network::Refuse("it changes the type of a tensor");
      }
      network::Require(!terms_[outputs[i]], "it writes a tensor that it has already read");
      terms_[outputs[i]] = results[i];
    }
  }

  Reader reader_;
  const Table& model_;
  const Table& subgraph_;
  const std::vector<const Table*> codes_, buffers_, tensors_, operators_;
  std::vector<std::optional<Term>> terms_;  // For each tensor.
};

class Source final : public ModelSource {
 public:
  Source(ModelFile file, Model::Signature signature)
      : file_(std::move(file)), signature_(std::move(signature)) {}

  const Model::Signature& signature() const override { return signature_; }

  absl::StatusOr<network::Network> ToNetwork(std::span<const Shape> inputs) const override {
    Subgraph subgraph(file_.bytes);
    auto result = network::Compose(network::BudgetFor(file_.bytes.size()),
                                   [&](Draft& draft) { return subgraph.Write(draft, inputs); });
    WEFT_RETURN_IF_ERROR(subgraph.status());
    return result;
  }

 private:
  const ModelFile file_;
  const Model::Signature signature_;
};

}  // namespace
}  // namespace weft::internal::tflite

namespace weft::internal {

absl::StatusOr<std::unique_ptr<ModelSource>> ReadTflite(ModelFile file) {
  WEFT_RETURN_IF_ERROR(CheckTflite(file.bytes));
  tflite::Subgraph subgraph(file.bytes);
  WEFT_RETURN_IF_ERROR(subgraph.CheckOperators());
  WEFT_ASSIGN_OR_RETURN(Model::Signature signature, tflite::ReadSignature(file.bytes));
  for (const std::vector<Slot>* const slots : {&signature.inputs, &signature.outputs}) {
    for (const Slot& slot : *slots) {
      if (slot.type != ElementType::kFloat32)
        return Unimplemented() << "its tensor \"" << slot.name << "\" is not float32";
    }
  }
  WEFT_RETURN_IF_ERROR(subgraph.status());
  return std::make_unique<tflite::Source>(std::move(file), std::move(signature));
}

}  // namespace weft::internal
