#include "weft/models/onnx/operators.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "weft/models/network/composites.h"
#include "weft/models/onnx/picture_operators.h"
#include "weft/models/onnx/tensors.h"

namespace weft::internal::onnx {
namespace {

using namespace network;
using enum Function;

// Constants and types.

Terms Constant(Node& node) {
  for (const char* name : {"value", "value_float", "value_floats", "value_int", "value_ints"}) {
    if (const std::optional<Term> value = node.Constant(name)) return {*value};
  }
  Refuse("it has a constant of an unsupported kind");
}

Terms ConstantOfShape(Node& node) {
  const Term value = node.Constant("value").value_or(node.draft().Scalar(0));
  return {value.Reshaped({}).Expanded(node[0].integers())};
}

// Compares with a zero of the same type.
Term ComparedToZero(const Term& x, bool (*holds)(std::partial_ordering)) {
  return Compared(x, x.is_integer ? x.draft->IntegerConstant({}, {0}) : x.draft->Scalar(0), holds);
}

Term ToBooleans(const Term& x) {
  return ComparedToZero(x, [](auto order) { return order != 0; });
}

// Exporters count with it in versions that have no Range.
Terms NonZero(Node& node) {
  if (node[0].rank() != 1) Refuse("it looks through more than a list");
  const Integers flags = ToBooleans(node[0]).integers();
  Integers places = Sequence(0, std::ssize(flags));
  std::erase_if(places, [&](int64_t place) { return flags[place] == 0; });
  return {node.draft().IntegerConstant({1, std::ssize(places)}, places)};
}

// Constant doubles, such as the scales of a Resize, are worked out as floats.
Terms Cast(Node& node) {
  node.Has("saturate");  // These two are for types of 8 bits.
  node.Has("round_mode");
  const int64_t type = node.Integer("to", 0);
  if (type == kFloat || (type == kDouble && node[0].is_constant())) return {ToFloats(node[0])};
  if (type == kInt32 || type == kInt64) return {ToIntegers(node[0], type == kInt32 ? 32 : 64)};
  if (type == kBool) return {ToBooleans(node[0])};
  Refuse("it computes in a type other than float32");
}

Terms CastLike(Node& node) {
  node.Has("saturate");
  node.Has("round_mode");
  if (node[1].is_integer) Refuse("it casts to the type of an integer");
  // A constant may have been a double or a half, which are read as floats.
  if (node[1].is_constant() && !node[0].is_constant()) Refuse("it casts to the type of a constant");
  return {ToFloats(node[0])};
}

Terms Dropout(Node& node) {
  node.Has("ratio");
  node.Has("seed");
  if (node.inputs().optional(2) && node[2].integer() != 0) Refuse("it is set up for training");
  return {node[0]};
}

// Element by element.

template <Function function>
Terms Plain(Node& node) {
  return {Apply(function, node.inputs().all())};
}

template <Function function>
Terms Fold(Node& node) {
  return {Folded(function, node.inputs().all())};
}

Terms Mean(Node& node) {
  const Terms parts = node.inputs().all();
  return {Folded(kAdd, parts) / node.draft().Scalar(parts.size())};
}

Terms Mod(Node& node) {
  if (node.Integer("fmod", 0) == 0) return {Modulo(node[0], node[1])};
  if (!node[0].is_integer) Refuse("it has floats where only integers are supported");
  return {node[0] - node[0] / node[1] * node[1]};
}

Terms Clip(Node& node) {
  const std::optional<Term> least = node.InputOr(1, "min"), most = node.InputOr(2, "max");
  const auto is_known = [](const std::optional<Term>& limit) {
    return !limit || (limit->is_constant() && !limit->is_integer);
  };
  if (is_known(least) && is_known(most)) {
    using Limits = std::numeric_limits<float>;
    return {Clamped(node[0], least ? least->scalar() : Limits::lowest(),
                    most ? most->scalar() : Limits::max())};
  }
  const Term raised = least ? Apply(kMax, {node[0], least->Reshaped({})}) : node[0];
  return {most ? Apply(kMin, {raised, most->Reshaped({})}) : raised};
}

Term Softplus(const Term& x) {
  const Term small = Apply(kExp, {Apply(kNegate, {Apply(kAbs, {x})})});
  return Apply(kRelu, {x}) + Apply(kLog, {small + 1.0f});
}

Terms HardSigmoid(Node& node) {
  return {Clamped(node[0] * node.Real("alpha", 0.2f) + node.Real("beta", 0.5f), 0, 1)};
}

Terms Celu(Node& node) {
  const float alpha = node.Real("alpha", 1);
  Require(alpha > 0);
  return {Elu(node[0] * (1 / alpha), 1) * alpha};
}

Terms Selu(Node& node) {
  return {Elu(node[0], node.Real("alpha", 1.6732632f)) * node.Real("gamma", 1.050701f)};
}

Terms GeluAsChosen(Node& node) {
  const std::string_view approximation = node.Text("approximate", "none");
  Require(approximation == "none" || approximation == "tanh");
  return {Gelu(node[0], approximation == "tanh")};
}

// Along axes.

Integers AxesFrom(const Term& x, int64_t first) { return Sequence(x.Axis(first), x.rank()); }

Integers ReducedAxes(Node& node) {
  const Integers axes = node.IntegersOf(1, "axes");
  const bool takes_all = node.Integer("noop_with_empty_axes", 0) == 0 && axes.empty();
  return takes_all ? Sequence(0, node[0].rank()) : axes;
}

Term Reduced(Node& node, const Term& x, Reduce::Kind kind) {
  return x.Reduced(kind, ReducedAxes(node), node.Integer("keepdims", 1) != 0);
}

template <Reduce::Kind kind>
Terms Reduction(Node& node) {
  return {Reduced(node, node[0], kind)};
}

Term Summed(Node& node, const Term& x) { return Reduced(node, x, Reduce::Kind::kSum); }

Terms ReduceProduct(Node& node) {
  Require(ReducedAxes(node).size() == 1);
  return {ProductOfIntegers(node[0], node.Integer("keepdims", 1) != 0)};
}

// Old versions take all the axes from the given one on.
Integers SoftmaxAxes(Node& node) {
  if (node.opset() < 13) return AxesFrom(node[0], node.Integer("axis", 1));
  return {node.Integer("axis", -1)};
}

// A list with an element for each channel of the node's first input, ready to broadcast.
Term PerChannel(const Node& node, const Term& list) {
  Integers shape = {node[0].extent(1)};
  shape.resize(node[0].rank() - 1, 1);
  return list.Reshaped(shape);
}

float Epsilon(Node& node) { return node.Real("epsilon", 1e-5f); }

Terms BatchNormalization(Node& node) {
  node.Has("momentum");
  if (node.Integer("training_mode", 0) != 0 || node.Integer("spatial", 1) != 1 ||
      node.outputs() > 1) {
    Refuse("it is set up for training");
  }
  const Term scale = node[1] * Apply(kRsqrt, {node[4] + Epsilon(node)});
  return {node[0] * PerChannel(node, scale) + PerChannel(node, node[2] - node[3] * scale)};
}

Terms InstanceNormalization(Node& node) {
  const Term standard = Standardized(node[0], AxesFrom(node[0], 2), Epsilon(node));
  return {standard * PerChannel(node, node[1]) + PerChannel(node, node[2])};
}

Terms GroupNormalization(Node& node) {
  node.Has("stash_type");
  const Term& x = node[0];
  const Term groups = x.Reshaped({x.extent(0), node.Integer("num_groups", 0), -1,
                                  Product(std::span(x.shape).subspan(x.Axis(1) + 1))});
  const Term standard = Standardized(groups, {2, 3}, Epsilon(node));
  const auto shaped = [&](const Term& list) { return list.Reshaped({groups.shape[1], -1, 1}); };
  return {(standard * shaped(node[1]) + shaped(node[2])).Reshaped(x.shape)};
}

Terms LayerNormalization(Node& node) {
  node.Has("stash_type");  // The least precision that it may have.
  const Integers axes = AxesFrom(node[0], node.Integer("axis", -1));
  const Term scaled = Standardized(node[0], axes, Epsilon(node)) * node[1];
  return {node.inputs().optional(2) ? scaled + node[2] : scaled};
}

Terms LpNormalization(Node& node) {
  const Term& x = node[0];
  const int64_t p = node.Integer("p", 2), axis = node.Integer("axis", -1);
  Require(p == 1 || p == 2);
  const Term norm =
      p == 2 ? L2Norm(x, {axis}) : Apply(kAbs, {x}).Reduced(Reduce::Kind::kSum, {axis});
  return {x / Apply(kMax, {norm, node.draft().Scalar(std::numeric_limits<float>::min())})};
}

Terms LocalResponseNormalization(Node& node) {
  const int64_t size = node.Integer("size", 0);
  if (size % 2 != 1) Refuse("its window has no middle");
  return {LocallyNormalized(node[0], 1, size / 2, node.Real("bias", 1),
                            node.Real("alpha", 1e-4f) / size, node.Real("beta", 0.75f))};
}

Terms Gemm(Node& node) {
  const auto operand = [&](int input, const char* turns) {
    return node[input].Transposed(node.Integer(turns, 0) != 0 ? Integers{1, 0} : Integers{0, 1});
  };
  const Term weights =
      node[1].Transposed(node.Integer("transB", 0) != 0 ? Integers{0, 1} : Integers{1, 0});
  const Term product = FullyConnected(operand(0, "transA"), weights, {}) * node.Real("alpha", 1);
  const float beta = node.Real("beta", 1);
  return {node.inputs().optional(2) ? product + node[2] * beta : product};
}

// Shapes and layout.

Terms ShapeSlice(Node& node) {
  return {Sliced(ShapeOf(node[0]), 0, node.Integer("start", 0), node.Integer("end", kMaxAxes))};
}

Terms ReshapeTo(Node& node) {
  Integers shape = node[1].integers();
  const bool copies = node.Integer("allowzero", 0) == 0;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 0 && copies) shape[axis] = node[0].extent(axis);
  }
  return {node[0].Reshaped(shape)};
}

Terms Flatten(Node& node) {
  const Term& x = node[0];
  const int64_t axis = node.Integer("axis", 1);
  return {
      x.Reshaped({Product(std::span(x.shape).first(axis == x.rank() ? axis : x.Axis(axis))), -1})};
}

Terms TransposeAxes(Node& node) {
  Integers reversed = Sequence(0, node[0].rank());
  std::ranges::reverse(reversed);
  return {node[0].Transposed(node.List("perm", reversed))};
}

Terms SplitAlong(Node& node) {
  const int64_t axis = node.Integer("axis", 0), count = node.outputs();
  Require(node.Integer("num_outputs", count) == count);
  Integers extents = node.IntegersOf(1, "split");
  if (extents.empty()) {
    const int64_t whole = node[0].extent(axis), each = (whole + count - 1) / count;
    extents.assign(count, each);
    extents.back() = whole - each * (count - 1);
  }
  return Split(node[0], axis, extents);
}

Terms Slice(Node& node) {
  const Integers starts = node.IntegersOf(1, "starts"), ends = node.IntegersOf(2, "ends");
  Integers axes = node.IntegersOf(3, "axes"), steps = node.IntegersOf(4, "steps");
  if (axes.empty()) axes = Sequence(0, std::ssize(starts));
  if (steps.empty()) steps.assign(starts.size(), 1);
  Require(ends.size() == starts.size() && axes.size() == starts.size() &&
          steps.size() == starts.size());
  Term result = node[0];
  for (size_t i = 0; i < starts.size(); ++i) {
    // Unlike Python's, a slice backwards from before the first element has that element.
    const int64_t start = std::max(starts[i], -result.extent(axes[i]));
    if (steps[i] < 0 && ends[i] >= std::numeric_limits<int32_t>::max()) {
      Refuse("it slices backwards to a far end, on which engines differ");
    }
    result = Sliced(result, axes[i], start, ends[i], steps[i]);
  }
  return {result};
}

Terms PadAxes(Node& node) {
  const std::string_view mode = node.Text("mode", "constant");
  Require(mode == "constant" || mode == "edge" || mode == "reflect" || mode == "wrap");
  const Border border =
      mode == "edge" ? Border::kEdge : (mode == "wrap" ? Border::kWrap : Border::kReflect);
  const Integers pads = node.IntegersOf(1, "pads");
  const std::optional<Term> value = node.InputOr(2, "value");
  const Integers axes =
      node.inputs().optional(3) ? node[3].integers() : Sequence(0, node[0].rank());
  Require(pads.size() == 2 * axes.size());
  Term x = node[0];
  for (size_t i = 0; i < axes.size(); ++i) {
    int64_t before = Bounded(pads[i]), after = Bounded(pads[axes.size() + i]);
    const int64_t first = std::max<int64_t>(-before, 0);
    const int64_t kept = x.extent(axes[i]) - first + std::min<int64_t>(after, 0);
    x = x.Gathered(axes[i], kept, [&](int64_t index) { return first + index; });
    before = std::max<int64_t>(before, 0);
    after = std::max<int64_t>(after, 0);
    x = mode == "constant" ? x.Padded(axes[i], before, after, value ? value->scalar() : 0)
                           : Bordered(x, axes[i], before, after, border);
  }
  return {x};
}

#define GIVES(...) [](Node& node) -> Terms { return {__VA_ARGS__}; }
#define COMPARES(relation) \
  GIVES(Compared(node[0], node[1], [](auto order) { return order relation 0; }))

constexpr Operator kOperators[] = {
    {"Abs", Plain<kAbs>},
    {"Add", Plain<kAdd>},
    {"And", GIVES(Combined(node[0], node[1], std::logical_and()))},
    {"AveragePool", WriteAveragePool},
    {"BatchNormalization", BatchNormalization},
    {"Cast", Cast},
    {"CastLike", CastLike},
    {"Ceil", Plain<kCeil>},
    {"Celu", Celu},
    {"Clip", Clip},
    {"Concat", GIVES(Concatenated(node.inputs().all(), node.Integer("axis", 0)))},
    {"Constant", Constant},
    {"ConstantOfShape", ConstantOfShape},
    {"Conv", WriteConv},
    {"ConvTranspose", WriteConvTranspose},
    {"Cos", Plain<kCos>},
    {"DepthToSpace", WriteDepthToSpace},
    {"Div", Plain<kDivide>},
    {"Dropout", Dropout},
    {"Elu", GIVES(Elu(node[0], node.Real("alpha", 1)))},
    {"Equal", COMPARES(==)},
    {"Erf", Plain<kErf>},
    {"Exp", Plain<kExp>},
    {"Expand", GIVES(node[0].Expanded(node[1].integers()))},
    {"Flatten", Flatten},
    {"Floor", Plain<kFloor>},
    {"Gather", GIVES(Taken(node[0], node.Integer("axis", 0), node[1]))},
    {"Gelu", GeluAsChosen},
    {"Gemm", Gemm},
    {"GlobalAveragePool", GIVES(node[0].Reduced(Reduce::Kind::kMean, AxesFrom(node[0], 2)))},
    {"GlobalMaxPool", GIVES(node[0].Reduced(Reduce::Kind::kMax, AxesFrom(node[0], 2)))},
    {"Greater", COMPARES(>)},
    {"GreaterOrEqual", COMPARES(>=)},
    {"GroupNormalization", GroupNormalization},
    {"HardSigmoid", HardSigmoid},
    {"HardSwish", Plain<kHardSwish>},
    {"Identity", GIVES(node[0])},
    {"InstanceNormalization", InstanceNormalization},
    {"LRN", LocalResponseNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LeakyRelu", GIVES(LeakyRelu(node[0], node.Real("alpha", 0.01f)))},
    {"Less", COMPARES(<)},
    {"LessOrEqual", COMPARES(<=)},
    {"Log", Plain<kLog>},
    {"LogSoftmax", GIVES(LogSoftmax(node[0], SoftmaxAxes(node)))},
    {"LpNormalization", LpNormalization},
    {"MatMul", GIVES(MatrixProduct(node[0], node[1]))},
    {"Max", Fold<kMax>},
    {"MaxPool", WriteMaxPool},
    {"Mean", Mean},
    {"Min", Fold<kMin>},
    {"Mish", GIVES(node[0] * Apply(kTanh, {Softplus(node[0])}))},
    {"Mod", Mod},
    {"Mul", Plain<kMultiply>},
    {"Neg", Plain<kNegate>},
    {"NonZero", NonZero},
    {"Not", GIVES(ComparedToZero(node[0], [](auto order) { return order == 0; }))},
    {"Or", GIVES(Combined(node[0], node[1], std::logical_or()))},
    {"PRelu", Plain<kPrelu>},
    {"Pad", PadAxes},
    {"Pow", GIVES(Power(node[0], ToFloats(node[1])))},
    {"Range", GIVES(Range(node[0], node[1], node[2]))},
    {"Reciprocal", GIVES(node.draft().Scalar(1) / node[0])},
    {"ReduceL1", GIVES(Summed(node, Apply(kAbs, {node[0]})))},
    {"ReduceL2", GIVES(Apply(kSqrt, {Summed(node, node[0] * node[0])}))},
    {"ReduceMax", Reduction<Reduce::Kind::kMax>},
    {"ReduceMean", Reduction<Reduce::Kind::kMean>},
    {"ReduceMin", Reduction<Reduce::Kind::kMin>},
    {"ReduceProd", ReduceProduct},
    {"ReduceSum", Reduction<Reduce::Kind::kSum>},
    {"ReduceSumSquare", GIVES(Summed(node, node[0] * node[0]))},
    {"Relu", Plain<kRelu>},
    {"Reshape", ReshapeTo},
    {"Resize", WriteResize},
    {"Round", Plain<kRound>},
    {"Selu", Selu},
    {"Shape", ShapeSlice},
    {"Sigmoid", Plain<kSigmoid>},
    {"Sin", Plain<kSin>},
    {"Size", GIVES(node.draft().IntegerConstant({}, {node[0].size()}))},
    {"Slice", Slice},
    {"Softmax", GIVES(Softmax(node[0], SoftmaxAxes(node)))},
    {"Softplus", GIVES(Softplus(node[0]))},
    {"Softsign", GIVES(node[0] / (Apply(kAbs, {node[0]}) + 1.0f))},
    {"SpaceToDepth", WriteSpaceToDepth},
    {"Split", SplitAlong},
    {"Sqrt", Plain<kSqrt>},
    {"Squeeze", GIVES(Squeezed(node[0], node.IntegersOf(1, "axes")))},
    {"Sub", Plain<kSubtract>},
    {"Sum", Fold<kAdd>},
    {"Swish", GIVES(node[0] * Apply(kSigmoid, {node[0] * node.Real("alpha", 1)}))},
    {"Tanh", Plain<kTanh>},
    {"Tile", GIVES(Tiled(node[0], node[1].integers()))},
    {"Transpose", TransposeAxes},
    {"Unsqueeze", GIVES(Unsqueezed(node[0], node.IntegersOf(1, "axes")))},
    {"Upsample", WriteResize},
    {"Where", GIVES(Selected(node[0], node[1], node[2]))},
};

#undef COMPARES
#undef GIVES

}  // namespace

const Operator* FindOperator(std::string_view name) {
  const Operator* const found = std::ranges::find(kOperators, name, &Operator::name);
  return found != std::end(kOperators) ? found : nullptr;
}

}  // namespace weft::internal::onnx
