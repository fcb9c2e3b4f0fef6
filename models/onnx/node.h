// One use of an operator in an .onnx file. Errors are thrown, as in draft.h.

#ifndef WEFT_MODELS_ONNX_NODE_H_
#define WEFT_MODELS_ONNX_NODE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/models/network/draft.h"

namespace weft::internal::onnx {

namespace file {
class Attribute;
class Node;
}  // namespace file

// It notes which attributes are asked for, so that none is ignored by oversight.
class Node {
 public:
  using Term = network::Term;
  using Integers = network::Integers;

  Node(const file::Node& node, network::Operands inputs, int64_t opset, network::Draft& draft,
       const std::string& model_path);

  const network::Operands& inputs() const { return inputs_; }
  const Term& operator[](size_t input) const { return inputs_[input]; }
  int64_t outputs() const;
  int64_t opset() const { return opset_; }
  network::Draft& draft() const { return draft_; }

  // It counts as honoured from here on, so this also serves for one that changes no result.
  bool Has(std::string_view name) { return Find(name) != nullptr; }
  // These two are Bounded.
  int64_t Integer(std::string_view name, int64_t absent);
  Integers List(std::string_view name, Integers absent = {});
  float Real(std::string_view name, float absent);
  std::string_view Text(std::string_view name, std::string_view absent);
  // A tensor, a number or a list.
  std::optional<Term> Constant(std::string_view name);
  // Later versions of the format made many attributes into inputs.
  std::optional<Term> InputOr(size_t input, std::string_view name);
  Integers IntegersOf(size_t input, std::string_view name);

  void RefuseOtherAttributes() const;

 private:
  const file::Attribute* Find(std::string_view name);

  const file::Node& node_;
  const network::Operands inputs_;
  const int64_t opset_;
  network::Draft& draft_;
  const std::string& model_path_;
  std::vector<bool> asked_;
};

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNX_NODE_H_
