// Writing a network in the terms that model files use: any rank, NumPy's broadcasting, negative
// axes, and integers that are worked out at once.
//
// Formulas read best as expressions, so everything here and in composites.h throws StatusError on
// arguments that do not suit it. They may come straight from a damaged file. Compose turns the
// exception back into a status.

#ifndef WEFT_MODELS_NETWORK_DRAFT_H_
#define WEFT_MODELS_NETWORK_DRAFT_H_

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/models/network/network.h"

namespace weft::internal::network {

using Integers = std::vector<int64_t>;

// For a model that breaks its format's rules.
[[noreturn]] void Reject(std::string_view fault);
inline void Require(bool holds, const char* fault = "its tensors or options do not fit together") {
  if (!holds) Reject(fault);
}
// For a model that a Network cannot express.
[[noreturn]] void Refuse(std::string_view reason);

// Requires a magnitude of at most kMaxElements, so that a product of two cannot overflow.
int64_t Bounded(int64_t number);
// The number of elements. Requires a shape that a Term can have.
int64_t CountOf(const Integers& shape);
// From `first` up to, and without, `end`.
Integers Sequence(int64_t first, int64_t end);

class Draft;

// One of a model's tensors. It may have no axes or, as a constant, no elements.
struct Term {
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t size() const { return Product(shape); }
  bool is_constant() const;

  // A negative axis counts from the end, here and below.
  int Axis(int64_t axis) const;
  int64_t extent(int64_t axis) const { return shape[Axis(axis)]; }

  // The elements of a constant.
  std::span<const float> floats() const;
  Integers integers() const;
  Integers bounded_integers() const;
  // The only element of a constant.
  float scalar() const;
  int64_t integer() const;

  // One extent may be -1, for what the others leave.
  Term Reshaped(Integers extents) const;
  // With extents of 1 put in front.
  Term WithRank(int axes) const;
  Term Transposed(const Integers& order) const;
  // `count` indices along `axis`, of which the i-th is `index(i)`.
  Term Gathered(int64_t axis, int64_t count, absl::FunctionRef<int64_t(int64_t)> index) const;
  // Broadcast against `extents`.
  Term Expanded(const Integers& extents) const;
  Term Padded(int64_t axis, int64_t before, int64_t after, float value = 0) const;
  Term Reduced(Reduce::Kind kind, const Integers& axes, bool keep_axes = true) const;

  Draft* draft;
  ValueId id;  // Meaningless if it has no elements.
  Integers shape;
  // Integers and booleans are always constants. Their elements in the network are places in a table
  // of the draft's, so whatever only moves elements serves them too, and exactly.
  bool is_integer = false;
};
using Terms = std::vector<Term>;

// The inputs of one of a file's operators, some of which may be left out.
struct Operands {
  std::optional<Term> optional(size_t i) const { return i < list.size() ? list[i] : std::nullopt; }
  // These two require that they are there.
  const Term& operator[](size_t i) const;
  Terms all() const;

  std::vector<std::optional<Term>> list;
};

// A network that is being written. Asked twice for one value, it gives the same one.
class Draft {
 public:
  explicit Draft(int64_t budget) { network_.constant_budget = budget; }
  Draft(const Draft&) = delete;

  const Value& operator[](const Term& term) const { return network_[term.id]; }
  Term TermOf(ValueId id) { return {this, id, network_[id].extents}; }

  Term Input(const Integers& shape);
  Term Constant(const Integers& shape, std::vector<float> elements);
  Term Constant(const Value& constant);  // Shares another network's.
  Term Scalar(float value) { return Constant({}, {value}); }
  Term IntegerConstant(const Integers& shape, const Integers& elements);
  Term Add(const Operation& operation, const Terms& inputs);

  // Call it before making `elements` of anything, where a file chooses how many.
  void Spend(int64_t elements);

  // Has the inputs, and the values that the outputs need.
  Network Finish(const Terms& outputs) const;

 private:
  friend Term;

  Network network_;
  Integers integers_;
  std::map<std::vector<ValueId>, std::vector<std::pair<Operation, ValueId>>> results_by_inputs_;
  std::map<std::pair<Extents, uint32_t>, ValueId> scalars_by_bits_;
};

// A budget that no sound model exceeds, if its weights take `bytes`.
int64_t BudgetFor(size_t bytes);

// The network whose outputs `write` returns, or the error that it throws.
absl::StatusOr<Network> Compose(int64_t budget, absl::FunctionRef<Terms(Draft&)> write);

// Adds the name of a file's operator to any error of `read`.
void InOperator(std::string_view name, absl::FunctionRef<void()> read);

Term Concatenated(const Terms& parts, int64_t axis);

// These broadcast. The arguments are all floats, or all integers.
Term Apply(Function function, Terms arguments);
Term Folded(Function function, const Terms& arguments);  // f(f(a, b), c) and so on.
Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator*(const Term& a, const Term& b);
Term operator/(const Term& a, const Term& b);  // Of integers, towards zero.
Term operator+(const Term& a, float b);
Term operator*(const Term& a, float b);

// These take only constants, and give integers.
Term Combined(const Term& a, const Term& b, absl::FunctionRef<int64_t(int64_t, int64_t)> function);
Term Compared(const Term& a, const Term& b, bool (*holds)(std::partial_ordering));

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_DRAFT_H_
