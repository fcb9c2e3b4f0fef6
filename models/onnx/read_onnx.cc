#include "weft/models/onnx/read_onnx.h"

#include <algorithm>
#include <climits>
#include <map>
#include <string>
#include <utility>

#include "weft/framework/status.h"
#include "weft/models/onnx/operators.h"
#include "weft/models/onnx/tensors.h"

namespace weft::internal::onnx {
namespace {

using network::Draft;
using network::Refuse;
using network::Require;
using network::Term;
using network::Terms;

bool IsStandard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

int64_t OpsetOf(const file::Model& model) {
  const auto set =
      std::ranges::find_if(model.operator_set(), IsStandard, &file::Model::OperatorSet::domain);
  const int64_t version = set != model.operator_set().end() ? set->version() : 0;
  if (version < kOldestOpset || version > kNewestOpset) {
    Refuse("it uses version " + std::to_string(version) + " of ONNX's operators");
  }
  return version;
}

Slot SlotOf(const file::Port& port) {
  const file::Port::TensorType& type = port.type().tensor();
  if (type.element() != kFloat) Refuse("its tensor \"" + port.name() + "\" is not float32");
  Slot slot = {.name = port.name(), .type = ElementType::kFloat32};
  for (const file::Port::Extent& extent : type.shape().extent())
    slot.dims.push_back(extent.value());
  if (slot.dims.size() > kMaxRank) Refuse("its tensor \"" + port.name() + "\" has too many axes");
  slot.any_rank = slot.dims.empty();
  return slot;
}

class Source final : public ModelSource {
 public:
  // Throws StatusError.
  explicit Source(ModelFile file) : path_(std::move(file.path)) {
    Require(file.bytes.size() < INT_MAX &&
                model_.ParseFromArray(file.bytes.data(), file.bytes.size()) && model_.has_graph(),
            "the model is cut short or corrupt; copy or download it again");
    opset_ = OpsetOf(model_);
    const file::Graph& graph = model_.graph();
    for (const file::Node& node : graph.node()) {
      if (!IsStandard(node.domain()))
        Refuse("it has the operator " + node.domain() + "." + node.type());
      if (FindOperator(node.type()) == nullptr) Refuse("it has the operator " + node.type());
    }
    for (const file::Tensor& tensor : graph.initializer()) initializers_[tensor.name()] = &tensor;
    for (const file::Port& port : graph.input()) {
      if (!initializers_.contains(port.name())) signature_.inputs.push_back(SlotOf(port));
    }
    for (const file::Port& port : graph.output()) signature_.outputs.push_back(SlotOf(port));
    if (signature_.inputs.empty() || signature_.outputs.empty())
      Refuse("it has no input or no output");
    budget_ = network::BudgetFor(file.bytes.size() + ExternalBytes(graph, path_));
  }

  const Model::Signature& signature() const override { return signature_; }

  absl::StatusOr<network::Network> ToNetwork(std::span<const Shape> inputs) const override {
    return network::Compose(budget_, [&](Draft& draft) { return Write(draft, inputs); });
  }

 private:
  using TermsByName = std::map<std::string_view, Term>;

  Terms Write(Draft& draft, std::span<const Shape> shapes) const {
    TermsByName terms;
    Require(shapes.size() == signature_.inputs.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Dims& dims = shapes[i].dims;
      Define(signature_.inputs[i].name, draft.Input({dims.begin(), dims.end()}), terms);
    }
    for (const file::Node& node : model_.graph().node()) {
      network::InOperator(node.type(), [&] { WriteNode(node, draft, terms); });
    }
    Terms outputs;
    for (const Slot& slot : signature_.outputs) outputs.push_back(Find(slot.name, draft, terms));
    return outputs;
  }

  void WriteNode(const file::Node& stored, Draft& draft, TermsByName& terms) const {
    network::Operands inputs;
    for (const std::string& name : stored.input()) {
      inputs.list.push_back(name.empty() ? std::nullopt : std::optional(Find(name, draft, terms)));
    }
    Require(stored.output_size() > 0);
    Node node(stored, std::move(inputs), opset_, draft, path_);
    const Terms results = FindOperator(stored.type())->write(node);
    node.RefuseOtherAttributes();
    Require(std::ssize(results) <= stored.output_size());
    for (int i = 0; i < std::ssize(results); ++i) {
      if (!stored.output(i).empty()) Define(stored.output(i), results[i], terms);
    }
  }

  void Define(std::string_view name, const Term& term, TermsByName& terms) const {
    Require(!initializers_.contains(name) && terms.emplace(name, term).second,
            "two tensors have one name");
  }

  // Initializers are read when they are first used.
  const Term& Find(const std::string& name, Draft& draft, TermsByName& terms) const {
    if (const auto known = terms.find(name); known != terms.end()) return known->second;
    const auto stored = initializers_.find(name);
    if (stored == initializers_.end())
      Refuse("its tensor \"" + name + "\" has no supported source");
    return terms.emplace(name, ReadConstant(*stored->second, path_, draft)).first->second;
  }

  const std::string path_;
  file::Model model_;
  int64_t opset_;
  int64_t budget_;
  std::map<std::string_view, const file::Tensor*> initializers_;
  Model::Signature signature_;
};

}  // namespace
}  // namespace weft::internal::onnx

namespace weft::internal {

absl::StatusOr<std::unique_ptr<ModelSource>> ReadOnnx(ModelFile file) {
  try {
    return std::make_unique<onnx::Source>(std::move(file));
  } catch (const StatusError& error) {
    return error.status();
  }
}

}  // namespace weft::internal
