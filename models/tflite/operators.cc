#include "weft/models/tflite/operators.h"

#include <algorithm>
#include <utility>

#include "weft/framework/support/value_or_throw.h"
#include "weft/models/network/composites.h"
#include "weft/models/tflite/attention_operators.h"
#include "weft/models/tflite/picture_operators.h"

namespace weft::internal::tflite {
namespace {

using namespace network;
using enum Function;

// Element by element.

template <Function function>
Terms Plain(const Node& node) {
  return {Apply(function, node.inputs.all())};
}

template <Function function>
Terms Arithmetic(const Node& node) {
  return {Activated(Apply(function, node.inputs.all()), node.Option<int8_t>(0))};
}

template <int least, int most>
Terms Clamp(const Node& node) {
  return {Clamped(node[0], least, most)};
}

Terms SquaredDifference(const Node& node) {
  const Term difference = node[0] - node[1];
  return {difference * difference};
}

Terms FloorDivide(const Node& node) {
  if (!node[0].is_integer) return {Apply(kFloor, {node[0] / node[1]})};
  return {(node[0] - Modulo(node[0], node[1])) / node[1]};
}

Terms Cast(const Node& node) {
  if (!IsInteger(node.output_type)) return {ToFloats(node[0])};
  return {ToIntegers(node[0], node.output_type == TensorType::kInt32 ? 32 : 64)};
}

Terms Dequantize(const Node& node) {
  const Term& stored = node[0];
  return {Dequantized(node.reader, *node.input_tensors[0], stored)};
}

// Along axes.

template <Reduce::Kind kind>
Terms Reduction(const Node& node) {
  return {node[0].Reduced(kind, node[1].integers(), node.Flag(0))};
}

Terms ReduceProduct(const Node& node) {
  Require(node[1].size() == 1);
  return {ProductOfIntegers(node[0], node.Flag(0))};
}

Terms L2Normalize(const Node& node) {
  const Term norm = Apply(kMax, {L2Norm(node[0], {-1}), node[0].draft->Scalar(1e-6f)});
  return {Activated(node[0] / norm, node.Option<int8_t>(0))};
}

Terms NormalizeLocally(const Node& node) {
  return {LocallyNormalized(node[0], -1, node.Option<int>(0), node.Option<float>(1),
                            node.Option<float>(2), node.Option<float>(3))};
}

Terms Dense(const Node& node) {
  enum { kActivation, kWeightsFormat, kKeepAxes };
  if (node.Flag(kWeightsFormat)) Refuse("its weights are shuffled");
  const Term x = node.Flag(kKeepAxes) ? node[0] : node[0].Reshaped({-1, node[1].extent(-1)});
  return {Activated(FullyConnected(x, node[1], node.inputs.optional(2)),
                    node.Option<int8_t>(kActivation))};
}

Terms BatchMatrixProduct(const Node& node) {
  const auto operand = [&](int i) { return AxisMoved(node[i], -2, node.Flag(i) ? -1 : -2); };
  return {MatrixProduct(operand(0), operand(1))};
}

// MediaPipe's custom operators for its attention mesh.
Terms Attention(const Node& node, std::string_view name) {
  const auto operation = ValueOrThrow(ReadAttentionOperator(name, node.version, node.attributes));
  if (!operation) Refuse("it has an unsupported version");
  return {node[0].draft->Add(*operation, node.inputs.all())};
}

// Shapes and layout.

Terms ReshapeTo(const Node& node) {
  const std::optional<Term> given = node.inputs.optional(1);
  if (given && given->rank() == 1 && given->is_integer)
    return {node[0].Reshaped(given->integers())};
  const Integers shape = node.List(0);
  return {node[0].Reshaped(shape == Integers{0} ? Integers() : shape)};  // An old form of a scalar.
}

Terms Concatenate(const Node& node) {
  return {Activated(Concatenated(node.inputs.all(), node.Option<int>(0)), node.Option<int8_t>(1))};
}

Terms Pack(const Node& node) {
  const int axis = node.Option<int>(1);
  Terms parts = node.inputs.all();
  for (Term& part : parts) part = Unsqueezed(part, {axis});
  return {Concatenated(parts, axis)};
}

Terms SplitEvenly(const Node& node, const Term& x, int64_t axis) {
  return Split(x, axis, Integers(node.outputs, x.extent(axis) / node.outputs));
}

Terms Unpack(const Node& node) {
  const int axis = node.Option<int>(1);
  Terms parts = SplitEvenly(node, node[0], axis);
  for (Term& part : parts) part = Squeezed(part, {axis});
  return parts;
}

Terms SplitBySizes(const Node& node) {
  const int64_t axis = node[2].integer();
  Integers extents = node[1].bounded_integers();
  if (const auto open = std::ranges::find(extents, -1); open != extents.end()) {
    int64_t rest = node[0].extent(axis) - 1;
    for (const int64_t extent : extents) rest -= extent;
    *open = rest;
  }
  return Split(node[0], axis, extents);
}

Terms Slice(const Node& node) {
  const Integers begin = node[1].bounded_integers(), size = node[2].bounded_integers();
  Term result = node[0];
  Require(begin.size() == result.shape.size() && size.size() == begin.size());
  for (int axis = 0; axis < result.rank(); ++axis) {
    const int64_t count = size[axis] == -1 ? result.shape[axis] - begin[axis] : size[axis];
    result = result.Gathered(axis, count, [&](int64_t i) { return begin[axis] + i; });
  }
  return {result};
}

Terms StridedSlice(const Node& node) {
  enum { kFromStart, kToEnd, kEllipsis, kNewAxis, kShrink, kEndIsOffset };
  const Integers begin = node[1].integers(), end = node[2].integers(), step = node[3].integers();
  const int count = std::ssize(begin);
  Require(count <= 2 * kMaxAxes && std::ssize(end) == count && std::ssize(step) == count);
  if (node.Flag(kEndIsOffset)) Refuse("its ends are offsets");
  const auto has = [&](int mask, int i) { return (node.Option<uint32_t>(mask) >> i & 1) != 0; };
  Term result = node[0];
  for (int i = 0, axis = 0; i < count; ++i) {
    if (has(kEllipsis, i)) {
      axis = result.rank();
      for (int later = i + 1; later < count; ++later) axis -= has(kNewAxis, later) ? 0 : 1;
      Require(axis >= 0);
    } else if (has(kNewAxis, i)) {
      result = Unsqueezed(result, {axis++});
    } else if (has(kShrink, i)) {
      const int64_t index = has(kFromStart, i) ? 0 : begin[i];
      result = Taken(result, axis, result.draft->IntegerConstant({}, {index}));
    } else {
      const int64_t far = step[i] > 0 ? 2 * kMaxElements : -2 * kMaxElements;
      result = Sliced(result, axis++, has(kFromStart, i) ? -far : begin[i],
                      has(kToEnd, i) ? far : end[i], step[i]);
    }
  }
  return {result};
}

Terms GatherAlong(const Node& node) {
  if (node.Option<int>(1) != 0) Refuse("it gathers by batch");
  return {Taken(node[0], node.Option<int>(0), node[1])};
}

Terms Reverse(const Node& node) {
  Term result = node[0];
  for (const int64_t axis : node[1].integers()) {
    result = Sliced(result, axis, -1, -2 * kMaxElements, -1);
  }
  return {result};
}

// Calls `pad(term, axis, before, after)` for each row of `amounts`, from the axis `first` on.
Term PadAxes(Term x, int first, const Term& amounts, auto pad) {
  const Integers list = amounts.bounded_integers();
  Require(amounts.rank() == 2 && amounts.shape[1] == 2);
  for (int i = 0; i < amounts.shape[0]; ++i) x = pad(x, first + i, list[2 * i], list[2 * i + 1]);
  return x;
}

Term PadWith(const Term& x, int first, const Term& amounts, float value) {
  return PadAxes(x, first, amounts, [&](const Term& term, int axis, int64_t before, int64_t after) {
    return term.Padded(axis, before, after, value);
  });
}

Terms PadConstant(const Node& node) {
  return {PadWith(node[0], 0, node[1], node.inputs.optional(2) ? node[2].scalar() : 0)};
}

Terms PadMirrored(const Node& node) {
  const Border border = node.Flag(0) ? Border::kSymmetric : Border::kReflect;
  return {PadAxes(node[0], 0, node[1], [&](const Term& x, int axis, int64_t before, int64_t after) {
    return Bordered(x, axis, before, after, border);
  })};
}

// The block's height and width, which is 1 for a tensor of [N, H, C].
std::pair<int64_t, int64_t> BlockOf(const Node& node) {
  Integers block = node[1].bounded_integers();
  Require((block.size() == 1 || block.size() == 2) && std::ranges::min(block) >= 1 &&
          node[0].shape.size() == block.size() + 2 && node[2].extent(0) == std::ssize(block));
  return {block[0], block.size() == 2 ? block[1] : 1};
}

Terms SpaceToBatch(const Node& node) {
  const auto [down, across] = BlockOf(node);
  const Term x = PadWith(node[0], 1, node[2], 0);
  const int64_t height = x.shape[1] / down, channels = x.extent(-1);
  const Term blocks = x.Reshaped({x.shape[0], height, down, -1, across, channels});
  const Term result =
      blocks.Transposed({2, 4, 0, 1, 3, 5}).Reshaped({-1, height, blocks.shape[3], channels});
  return {x.rank() == 4 ? result : Squeezed(result, {2})};
}

Terms BatchToSpace(const Node& node) {
  const auto [down, across] = BlockOf(node);
  const Term x = node[0].rank() == 4 ? node[0] : Unsqueezed(node[0], {2});
  const Term result = x.Reshaped({down, across, -1, x.shape[1], x.shape[2], x.shape[3]})
                          .Transposed({2, 3, 0, 4, 1, 5})
                          .Reshaped({-1, x.shape[1] * down, x.shape[2] * across, x.shape[3]});
  const auto crop = [](const Term& term, int axis, int64_t before, int64_t after) {
    Require(before >= 0 && after >= 0 && after <= term.shape[axis]);
    return Sliced(term, axis, before, term.shape[axis] - after);
  };
  return {PadAxes(node[0].rank() == 4 ? result : Squeezed(result, {2}), 1, node[2], crop)};
}

#define GIVES(...) [](const Node& node) -> Terms { return __VA_ARGS__; }

constexpr Operator kOperators[] = {
    {"ABS", 0, Plain<kAbs>},
    {"ADD", 11, Arithmetic<kAdd>},
    {"ADD_N", 0, GIVES({Folded(kAdd, node.inputs.all())})},
    {"AVERAGE_POOL_2D", 5, AveragePool},
    {"BATCH_MATMUL", 101, BatchMatrixProduct},
    {"BATCH_TO_SPACE_ND", 0, BatchToSpace},
    {"BROADCAST_TO", 0, GIVES({node[0].Expanded(node[1].integers())})},
    {"CAST", 0, Cast},
    {"CEIL", 0, Plain<kCeil>},
    {"CONCATENATION", 10, Concatenate},
    {"CONV_2D", 1, Conv2d},
    {"COS", 0, Plain<kCos>},
    {"DENSIFY", 0, GIVES({node[0]})},
    {"DEPTHWISE_CONV_2D", 2, DepthwiseConv2d},
    {"DEPTH_TO_SPACE", 94,
     GIVES({DepthToSpace(node[0], node.Option<int>(0), node.Option<int>(0))})},
    {"DEQUANTIZE", 0, Dequantize},
    {"DIV", 29, Arithmetic<kDivide>},
    {"ELU", 0, GIVES({Elu(node[0], 1)})},
    {"EXP", 0, Plain<kExp>},
    {"EXPAND_DIMS", 0, GIVES({Unsqueezed(node[0], {node[1].integer()})})},
    {"FILL", 0, GIVES({node[1].Reshaped({}).Expanded(node[0].integers())})},
    {"FLOOR", 0, Plain<kFloor>},
    {"FLOOR_DIV", 0, FloorDivide},
    {"FLOOR_MOD", 0, GIVES({Modulo(node[0], node[1])})},
    {"FULLY_CONNECTED", 8, Dense},
    {"GATHER", 23, GatherAlong},
    {"GELU", 116, GIVES({Gelu(node[0], node.Flag(0))})},
    {"HARD_SWISH", 0, Plain<kHardSwish>},
    {"L2_NORMALIZATION", 12, L2Normalize},
    {"LEAKY_RELU", 75, GIVES({LeakyRelu(node[0], node.Option<float>(0))})},
    {"LOCAL_RESPONSE_NORMALIZATION", 13, NormalizeLocally},
    {"LOG", 0, Plain<kLog>},
    {"LOGISTIC", 0, Plain<kSigmoid>},
    {"LOG_SOFTMAX", 0, GIVES({LogSoftmax(node[0], {-1})})},
    {"MAXIMUM", 0, Plain<kMax>},
    {"MAX_POOL_2D", 5, MaxPool},
    {"MEAN", 27, Reduction<Reduce::Kind::kMean>},
    {"MINIMUM", 0, Plain<kMin>},
    {"MIRROR_PAD", 77, PadMirrored},
    {"MUL", 21, Arithmetic<kMultiply>},
    {"NEG", 0, Plain<kNegate>},
    {"PACK", 59, Pack},
    {"PAD", 0, PadConstant},
    {"PADV2", 0, PadConstant},
    {"POW", 0, GIVES({Power(node[0], node[1])})},
    {"PRELU", 0, Plain<kPrelu>},
    {"RANGE", 0, GIVES({Range(node[0], node[1], node[2])})},
    {"REDUCE_MAX", 27, Reduction<Reduce::Kind::kMax>},
    {"REDUCE_MIN", 27, Reduction<Reduce::Kind::kMin>},
    {"REDUCE_PROD", 27, ReduceProduct},
    {"RELU", 0, Plain<kRelu>},
    {"RELU6", 0, Clamp<0, 6>},
    {"RELU_0_TO_1", 0, Clamp<0, 1>},
    {"RELU_N1_TO_1", 0, Clamp<-1, 1>},
    {"RESHAPE", 17, ReshapeTo},
    {"RESIZE_BILINEAR", 15, ResizeBilinear},
    {"RESIZE_NEAREST_NEIGHBOR", 74, ResizeNearest},
    {"REVERSE_V2", 0, Reverse},
    {"ROUND", 0, Plain<kRound>},
    {"RSQRT", 0, Plain<kRsqrt>},
    {"SHAPE", 0, GIVES({network::ShapeOf(node[0])})},
    {"SIN", 0, Plain<kSin>},
    {"SLICE", 0, Slice},
    {"SOFTMAX", 9, GIVES({Softmax(node[0] * node.Option<float>(0), {-1})})},
    {"SPACE_TO_BATCH_ND", 0, SpaceToBatch},
    {"SPACE_TO_DEPTH", 19, GIVES({SpaceToDepth(node[0], node.Option<int>(0))})},
    {"SPLIT", 0, GIVES(SplitEvenly(node, node[1], node[0].integer()))},
    {"SPLIT_V", 0, SplitBySizes},
    {"SQRT", 0, Plain<kSqrt>},
    {"SQUARE", 0, GIVES({node[0] * node[0]})},
    {"SQUARED_DIFFERENCE", 0, SquaredDifference},
    {"SQUEEZE", 30, GIVES({Squeezed(node[0], node.List(0))})},
    {"STRIDED_SLICE", 32, StridedSlice},
    {"SUB", 28, Arithmetic<kSubtract>},
    {"SUM", 27, Reduction<Reduce::Kind::kSum>},
    {"TANH", 0, Plain<kTanh>},
    {"TILE", 0, GIVES({Tiled(node[0], node[1].integers())})},
    {"TRANSPOSE", 0, GIVES({node[0].Transposed(node[1].integers())})},
    {"TRANSPOSE_CONV", 49, TransposeConv},
    {"UNPACK", 64, Unpack},
    {"custom Convolution2DTransposeBias", 0, TransposeConvWithBias},
    {"custom Landmarks2TransformMatrix", 0, GIVES(Attention(node, "Landmarks2TransformMatrix"))},
    {"custom MaxPoolingWithArgmax2D", 0, MaxPoolWithIndices},
    {"custom MaxUnpooling2D", 0, MaxUnpool},
    {"custom TransformLandmarks", 0, GIVES(Attention(node, "TransformLandmarks"))},
    {"custom TransformTensorBilinear", 0, GIVES(Attention(node, "TransformTensorBilinear"))},
};

#undef GIVES

}  // namespace

const Operator* FindOperator(std::string_view name) {
  const Operator* const found = std::ranges::find(kOperators, name, &Operator::name);
  return found != std::end(kOperators) ? found : nullptr;
}

}  // namespace weft::internal::tflite
