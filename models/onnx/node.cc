#include "weft/models/onnx/node.h"

#include <algorithm>
#include <utility>

#include "weft/models/onnx/tensors.h"

namespace weft::internal::onnx {

using network::Integers;
using network::Term;

Node::Node(const file::Node& node, network::Operands inputs, int64_t opset, network::Draft& draft,
           const std::string& model_path)
    : node_(node),
      inputs_(std::move(inputs)),
      opset_(opset),
      draft_(draft),
      model_path_(model_path),
      asked_(node.attribute_size()) {}

int64_t Node::outputs() const { return node_.output_size(); }

const file::Attribute* Node::Find(std::string_view name) {
  for (int i = 0; i < node_.attribute_size(); ++i) {
    if (node_.attribute(i).name() != name) continue;
    asked_[i] = true;
    return &node_.attribute(i);
  }
  return nullptr;
}

int64_t Node::Integer(std::string_view name, int64_t absent) {
  const file::Attribute* const attribute = Find(name);
  return attribute != nullptr ? network::Bounded(attribute->integer()) : absent;
}

Integers Node::List(std::string_view name, Integers absent) {
  const file::Attribute* const attribute = Find(name);
  if (attribute == nullptr || attribute->integers().empty()) return absent;
  std::ranges::for_each(attribute->integers(), network::Bounded);
  return {attribute->integers().begin(), attribute->integers().end()};
}

float Node::Real(std::string_view name, float absent) {
  const file::Attribute* const attribute = Find(name);
  return attribute != nullptr ? attribute->real() : absent;
}

std::string_view Node::Text(std::string_view name, std::string_view absent) {
  const file::Attribute* const attribute = Find(name);
  return attribute != nullptr ? attribute->text() : absent;
}

std::optional<Term> Node::Constant(std::string_view name) {
  const file::Attribute* const found = Find(name);
  if (found == nullptr) return std::nullopt;
  if (found->has_tensor()) return ReadConstant(found->tensor(), model_path_, draft_);
  if (found->has_real()) return draft_.Scalar(found->real());
  if (found->has_integer()) return draft_.IntegerConstant({}, {found->integer()});
  if (const auto& reals = found->reals(); !reals.empty()) {
    return draft_.Constant({reals.size()}, {reals.begin(), reals.end()});
  }
  const auto& integers = found->integers();
  return draft_.IntegerConstant({integers.size()}, {integers.begin(), integers.end()});
}

std::optional<Term> Node::InputOr(size_t input, std::string_view name) {
  return inputs_.optional(input) ? inputs_[input] : Constant(name);
}

Integers Node::IntegersOf(size_t input, std::string_view name) {
  const std::optional<Term> term = InputOr(input, name);
  return term ? term->integers() : Integers();
}

void Node::RefuseOtherAttributes() const {
  for (int i = 0; i < node_.attribute_size(); ++i) {
    if (!asked_[i]) network::Refuse("it has the attribute " + node_.attribute(i).name());
  }
}

}  // namespace weft::internal::onnx
