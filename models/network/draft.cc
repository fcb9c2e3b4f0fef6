#include "weft/models/network/draft.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft::internal::network {
namespace {

constexpr int64_t kValueCost = 128;           // Of the budget, whatever the value's size.
constexpr int64_t kMostIntegers = 1 << 24;    // A float tells that many places apart.
constexpr int64_t kMostResultsCompared = 64;  // Keeps the search for an equal value short.

Extents ExtentsOf(const Integers& shape) { return shape.empty() ? Extents{1} : shape; }

Term WithShape(Term term, Integers shape) {
  term.shape = std::move(shape);
  return term;
}

void RequireFloats(const Term& term) {
  if (term.is_integer) Refuse("it uses integers where only floats are supported");
}

// Adds an operation that only moves elements.
Term Move(const Operation& operation, const Terms& inputs) {
  Terms places = inputs;
  for (Term& term : places) Require(std::exchange(term.is_integer, false) == inputs[0].is_integer);
  Term result = inputs[0].draft->Add(operation, places);
  result.is_integer = inputs[0].is_integer;
  return result;
}

Integers Broadcast(Integers a, Integers b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == 1) a[axis] = b[axis];
    Require(b[axis] == 1 || b[axis] == a[axis]);
  }
  return a;
}

int64_t OnIntegers(Function function, int64_t a, int64_t b) {
  int64_t result = 0;
  const auto checked = [&](bool overflowed) {
    Require(!overflowed, "its integers overflow");
    return result;
  };
  using enum Function;
  switch (function) {
    case kAbs:
      return a < 0 ? OnIntegers(kNegate, a, a) : a;
    case kNegate:
      return OnIntegers(kSubtract, 0, a);
    case kAdd:
      return checked(__builtin_add_overflow(a, b, &result));
    case kSubtract:
      return checked(__builtin_sub_overflow(a, b, &result));
    case kMultiply:
      return checked(__builtin_mul_overflow(a, b, &result));
    case kDivide:
      Require(b != 0, "it divides an integer by zero");
      return b == -1 ? OnIntegers(kNegate, a, a) : a / b;
    case kMax:
      return std::max(a, b);
    case kMin:
      return std::min(a, b);
    default:
      Refuse(absl::StrCat("it takes the ", DefinitionOf(function).name, " of integers"));
  }
}

}  // namespace

void Reject(std::string_view fault) { throw StatusError(InvalidArgument() << fault); }

void Refuse(std::string_view reason) { throw StatusError(Unimplemented() << reason); }

int64_t Bounded(int64_t number) {
  Require(number >= -kMaxElements && number <= kMaxElements, "a size or an index is too large");
  return number;
}

int64_t CountOf(const Integers& shape) {
  if (std::ssize(shape) > kMaxAxes) Refuse("a tensor has too many axes");
  int64_t count = 1;
  for (const int64_t extent : shape) {
    Require(Bounded(extent) >= 0, "a tensor has a negative extent");
    count = Bounded(count * std::max<int64_t>(extent, 1));
  }
  return Product(shape);
}

Integers Sequence(int64_t first, int64_t end) {
  Integers numbers(std::max<int64_t>(end - first, 0));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

bool Term::is_constant() const { return size() == 0 || (*draft)[*this].is_constant(); }

int Term::Axis(int64_t axis) const {
  Require(axis >= -rank() && axis < rank(), "it uses an axis that a tensor lacks");
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

std::span<const float> Term::floats() const {
  if (size() == 0) return {};
  RequireFloats(*this);
  if (!is_constant()) Refuse("it computes, as it runs, what has to be a constant");
  draft->Spend(size());
  return *(*draft)[*this].elements;
}

Integers Term::integers() const {
  Require(is_integer || size() == 0, "it has floats in place of integers");
  Integers numbers;
  const Term places = {draft, id, shape};
  for (const float place : places.floats()) {
    numbers.push_back(draft->integers_[static_cast<size_t>(place)]);
  }
  return numbers;
}

Integers Term::bounded_integers() const {
  Integers numbers = integers();
  std::ranges::for_each(numbers, Bounded);
  return numbers;
}

float Term::scalar() const { return Reshaped({}).floats()[0]; }

int64_t Term::integer() const { return Reshaped({}).integers()[0]; }

Term Term::Reshaped(Integers extents) const {
  if (const auto open = std::ranges::find(extents, -1); open != extents.end()) {
    *open = 1;
    *open = size() / std::max<int64_t>(CountOf(extents), 1);
  }
  Require(CountOf(extents) == size(), "it reshapes a tensor to another size");
  if (size() == 0) return WithShape(*this, extents);
  return WithShape(Move(Reshape{ExtentsOf(extents)}, {*this}), extents);
}

Term Term::WithRank(int axes) const {
  Require(axes >= rank());
  Integers extents = shape;
  extents.insert(extents.begin(), axes - rank(), 1);
  return Reshaped(extents);
}

Term Term::Transposed(const Integers& order) const {
  Require(order.size() == shape.size());
  Transpose transpose;
  Integers extents, long_axes;
  for (const int64_t axis : order) {
    transpose.order.push_back(Axis(axis));
    extents.push_back(extent(axis));
    if (extent(axis) != 1) long_axes.push_back(Axis(axis));
  }
  Require(std::ranges::is_permutation(transpose.order, Sequence(0, rank())));
  if (size() == 0 || std::ranges::is_sorted(long_axes)) return Reshaped(extents);
  return Move(transpose, {*this});
}

Term Term::Gathered(int64_t axis, int64_t count, absl::FunctionRef<int64_t(int64_t)> index) const {
  Integers extents = shape;
  extents[Axis(axis)] = count;
  if (CountOf(extents) == 0) return WithShape(*this, extents);
  draft->Spend(count);
  Gather gather = {Axis(axis), std::vector<int32_t>(count)};
  for (int64_t i = 0; i < count; ++i) gather.indices[i] = Bounded(index(i));
  return Move(gather, {*this});
}

Term Term::Expanded(const Integers& extents) const {
  const Integers result_shape = Broadcast(shape, extents);
  Term result = WithRank(std::ssize(result_shape));
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (result.shape[axis] == result_shape[axis]) continue;
    result = result.Gathered(axis, result_shape[axis], [](int64_t) { return 0; });
  }
  return result;
}

Term Term::Padded(int64_t axis, int64_t before, int64_t after, float value) const {
  return draft->Add(Pad{Axis(axis), before, after, value}, {*this});
}

Term Term::Reduced(Reduce::Kind kind, const Integers& axes, bool keep_axes) const {
  std::vector<bool> chosen(rank());
  for (const int64_t axis : axes) chosen[Axis(axis)] = true;
  Term result = *this;
  for (int last = rank() - 1; last >= 0; --last) {
    if (!chosen[last]) continue;
    int first = last;
    for (int axis = last; axis >= 0 && (chosen[axis] || shape[axis] == 1); --axis) {
      if (chosen[axis]) first = axis;
    }
    result = draft->Add(Reduce{kind, first, last}, {result});
    last = first;
  }
  if (keep_axes) return result;
  Integers kept;
  for (int axis = 0; axis < rank(); ++axis) {
    if (!chosen[axis]) kept.push_back(shape[axis]);
  }
  return result.Reshaped(kept);
}

const Term& Operands::operator[](size_t i) const {
  Require(i < list.size() && list[i], "an input is missing");
  return *list[i];
}

Terms Operands::all() const {
  Terms terms;
  for (size_t i = 0; i < list.size(); ++i) terms.push_back((*this)[i]);
  return terms;
}

Term Draft::Input(const Integers& shape) {
  Spend(kValueCost);
  return {this, ValueOrThrow(network_.AddInput(ExtentsOf(shape))), shape};
}

Term Draft::Constant(const Integers& shape, std::vector<float> elements) {
  Require(CountOf(shape) == std::ssize(elements), "a tensor has another size than its weights");
  if (elements.empty()) return {this, -1, shape};
  Spend(std::ssize(elements));
  const Value constant = {.extents = ExtentsOf(shape),
                          .elements = std::make_shared<std::vector<float>>(std::move(elements))};
  return WithShape(Constant(constant), shape);
}

Term Draft::Constant(const Value& constant) {
  Spend(kValueCost);
  const ValueId id = std::ssize(network_.values);
  if (constant.elements->size() == 1) {
    const auto bits = std::bit_cast<uint32_t>(constant.elements->front());
    const auto [known, is_new] = scalars_by_bits_.insert({{constant.extents, bits}, id});
    if (!is_new) return TermOf(known->second);
  }
  network_.values.push_back(constant);
  return TermOf(id);
}

Term Draft::IntegerConstant(const Integers& shape, const Integers& elements) {
  if (std::ssize(integers_) + std::ssize(elements) > kMostIntegers) {
    Refuse("it has too many integers");
  }
  std::vector<float> places(elements.size());
  std::iota(places.begin(), places.end(), static_cast<float>(integers_.size()));
  integers_.insert(integers_.end(), elements.begin(), elements.end());
  Term term = Constant(shape, std::move(places));
  term.is_integer = true;
  return term;
}

Term Draft::Add(const Operation& operation, const Terms& inputs) {
  Spend(kValueCost + std::ssize(inputs));
  std::vector<ValueId> ids;
  for (const Term& input : inputs) {
    if (input.size() == 0) Refuse("it computes with an empty tensor");
    RequireFloats(input);
    ids.push_back(input.id);
  }
  auto& results = results_by_inputs_[ids];
  for (const auto& [earlier, result] : results) {
    if (earlier == operation) return TermOf(result);
  }
  const ValueId result = ValueOrThrow(network_.Add(operation, std::move(ids)));
  if (std::ssize(results) < kMostResultsCompared) results.emplace_back(operation, result);
  return TermOf(result);
}

void Draft::Spend(int64_t elements) {
  if (elements > network_.constant_budget) {
    throw StatusError(ResourceExhausted() << "its constants are too large");
  }
  network_.constant_budget -= elements;
}

Network Draft::Finish(const Terms& outputs) const {
  std::vector<bool> needed(network_.values.size());
  for (const ValueId input : network_.inputs) needed[input] = true;
  for (const Term& output : outputs) {
    if (output.is_integer || output.size() == 0) Refuse("an output is empty, or is not float32");
    needed[output.id] = true;
  }
  for (ValueId id = std::ssize(needed) - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const ValueId input : network_[id].inputs) needed[input] = true;
  }
  Network result = {.constant_budget = network_.constant_budget};
  std::vector<ValueId> new_ids(needed.size());
  for (ValueId id = 0; id < std::ssize(needed); ++id) {
    if (!needed[id]) continue;
    new_ids[id] = std::ssize(result.values);
    for (ValueId& input : result.values.emplace_back(network_[id]).inputs) input = new_ids[input];
  }
  for (const ValueId input : network_.inputs) result.inputs.push_back(new_ids[input]);
  for (const Term& output : outputs) result.outputs.push_back({new_ids[output.id], output.shape});
  return result;
}

// Sparse or narrow weights grow as they are read, and each is copied a few times on its way. Some
// models also compute grids of positions.
int64_t BudgetFor(size_t bytes) { return (1 << 23) + 16 * static_cast<int64_t>(bytes); }

absl::StatusOr<Network> Compose(int64_t budget, absl::FunctionRef<Terms(Draft&)> write) {
  try {
    Draft draft(budget);
    return draft.Finish(write(draft));
  } catch (const StatusError& error) {
    return error.status();
  }
}

void InOperator(std::string_view name, absl::FunctionRef<void()> read) {
  try {
    read();
  } catch (const StatusError& error) {
    throw StatusError(StatusBuilder(error.status().code())
                      << error.status().message() << ", in the operator " << name);
  }
}

Term Concatenated(const Terms& parts, int64_t axis) {
  Require(!parts.empty());
  Terms filled = parts;
  std::erase_if(filled, [](const Term& part) { return part.size() == 0; });
  return filled.empty() ? parts[0] : Move(Concat{filled[0].Axis(axis)}, filled);
}

Term Apply(Function function, Terms arguments) {
  Require(std::ssize(arguments) == DefinitionOf(function).inputs);
  if (arguments[0].is_integer) {
    return Combined(arguments.front(), arguments.back(),
                    [&](int64_t a, int64_t b) { return OnIntegers(function, a, b); });
  }
  Integers shape;
  for (const Term& argument : arguments) shape = Broadcast(shape, argument.shape);
  for (Term& argument : arguments) argument = argument.WithRank(std::ssize(shape));
  return WithShape(arguments[0].draft->Add(Map{function}, arguments), shape);
}

Term Folded(Function function, const Terms& arguments) {
  Require(!arguments.empty());
  Term result = arguments[0];
  for (size_t i = 1; i < arguments.size(); ++i) result = Apply(function, {result, arguments[i]});
  return result;
}

Term operator+(const Term& a, const Term& b) { return Apply(Function::kAdd, {a, b}); }
Term operator-(const Term& a, const Term& b) { return Apply(Function::kSubtract, {a, b}); }
Term operator*(const Term& a, const Term& b) { return Apply(Function::kMultiply, {a, b}); }
Term operator/(const Term& a, const Term& b) { return Apply(Function::kDivide, {a, b}); }
Term operator+(const Term& a, float b) { return b == 0 ? a : a + a.draft->Scalar(b); }
Term operator*(const Term& a, float b) { return b == 1 ? a : a * a.draft->Scalar(b); }

Term Combined(const Term& a, const Term& b, absl::FunctionRef<int64_t(int64_t, int64_t)> function) {
  if (!a.is_integer || !b.is_integer) Refuse("it has floats where only integers are supported");
  const Integers shape = Broadcast(a.shape, b.shape);
  Integers results = a.Expanded(shape).integers();
  std::ranges::transform(results, b.Expanded(shape).integers(), results.begin(), function);
  return a.draft->IntegerConstant(shape, results);
}

Term Compared(const Term& a, const Term& b, bool (*holds)(std::partial_ordering)) {
  if (a.is_integer) return Combined(a, b, [&](int64_t x, int64_t y) { return holds(x <=> y); });
  if (!a.is_constant() || !b.is_constant()) Refuse("it computes booleans as it runs");
  const Integers shape = Broadcast(a.shape, b.shape);
  const std::span left = a.Expanded(shape).floats(), right = b.Expanded(shape).floats();
  Integers results(left.size());
  for (size_t i = 0; i < left.size(); ++i) results[i] = holds(left[i] <=> right[i]);
  return a.draft->IntegerConstant(shape, results);
}

}  // namespace weft::internal::network
