#include "weft/models/network/composites.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace weft::internal::network {
namespace {

using enum Function;

int64_t FloorModulo(int64_t a, int64_t b) {
  Require(b != 0, "it divides an integer by zero");
  const int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// How many of 0, step, 2 * step and so on come before `distance`.
int64_t StepsWithin(int64_t distance, int64_t step) {
  Require(step != 0, "it has a step of zero");
  if (step > 0) return distance > 0 ? (distance - 1) / step + 1 : 0;
  return distance < 0 ? (distance + 1) / step + 1 : 0;
}

std::array<int64_t, 4> PictureShape(const Term& x) {
  Require(x.rank() == 4 && x.size() > 0);
  return {x.shape[0], x.shape[1], x.shape[2], x.shape[3]};
}

void CheckSweep(const Sweep& sweep) {
  Require(std::min({Bounded(sweep.size), Bounded(sweep.stride), Bounded(sweep.dilation)}) >= 1);
  Bounded(sweep.size * sweep.dilation);
}

Term BiasOrZeros(const std::optional<Term>& bias, const Term& weights) {
  const int64_t outputs = weights.extent(0);
  return bias ? bias->Reshaped({outputs}) : weights.draft->Scalar(0).Expanded({outputs});
}

}  // namespace

Term ShapeOf(const Term& x) { return x.draft->IntegerConstant({x.rank()}, x.shape); }

Term Squeezed(const Term& x, const Integers& axes) {
  Integers shape = x.shape;
  for (const int64_t axis : axes) {
    Require(x.extent(axis) == 1);
    shape[x.Axis(axis)] = -1;
  }
  std::erase(shape, axes.empty() ? 1 : -1);
  return x.Reshaped(shape);
}

Term Unsqueezed(const Term& x, const Integers& axes) {
  const int64_t rank = x.rank() + std::ssize(axes);
  Require(rank <= kMaxAxes);
  Integers places = axes, shape = x.shape;
  for (int64_t& place : places) place += place < 0 ? rank : 0;
  std::ranges::sort(places);
  for (const int64_t place : places) {
    Require(place >= 0 && place <= std::ssize(shape));
    shape.insert(shape.begin() + place, 1);
  }
  return x.Reshaped(shape);
}

Term AxisMoved(const Term& x, int64_t from, int64_t to) {
  Integers order = Sequence(0, x.rank());
  order.erase(order.begin() + x.Axis(from));
  order.insert(order.begin() + x.Axis(to), x.Axis(from));
  return x.Transposed(order);
}

Term Sliced(const Term& x, int64_t axis, int64_t begin, int64_t end, int64_t step) {
  const int64_t extent = x.extent(axis), least = step < 0 ? -1 : 0;
  for (int64_t* index : {&begin, &end}) {
    *index = std::clamp(*index < 0 ? *index + extent : *index, least, extent + least);
  }
  return x.Gathered(axis, StepsWithin(end - begin, step),
                    [&](int64_t i) { return begin + i * step; });
}

Term Taken(const Term& x, int64_t axis, const Term& indices) {
  const Integers list = indices.integers();
  const int64_t extent = x.extent(axis);
  Integers shape = x.shape;
  shape.insert(shape.erase(shape.begin() + x.Axis(axis)), indices.shape.begin(),
               indices.shape.end());
  const auto index = [&](int64_t i) { return list[i] < 0 ? list[i] + extent : list[i]; };
  return x.Gathered(axis, std::ssize(list), index).Reshaped(shape);
}

Terms Split(const Term& x, int64_t axis, const Integers& extents) {
  Terms parts;
  int64_t begin = 0;
  for (const int64_t extent : extents) {
    Require(Bounded(extent) >= 0);
    parts.push_back(Sliced(x, axis, begin, begin + extent));
    begin += extent;
  }
  Require(begin == x.extent(axis));
  return parts;
}

Term Tiled(const Term& x, const Integers& repeats) {
  Require(std::ssize(repeats) == x.rank());
  Term result = x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t extent = x.shape[axis];
    result = result.Gathered(axis, extent * Bounded(repeats[axis]),
                             [&](int64_t i) { return i % extent; });
  }
  return result;
}

Term Selected(const Term& condition, const Term& if_true, const Term& if_false) {
  const Term choices = condition.Expanded(if_true.shape).Expanded(if_false.shape);
  const Integers chosen = choices.integers();
  const auto flat = [&](const Term& term) { return term.Expanded(choices.shape).Reshaped({-1}); };
  const int64_t count = choices.size();
  return Concatenated({flat(if_true), flat(if_false)}, 0)
      .Gathered(0, count, [&](int64_t i) { return chosen[i] != 0 ? i : count + i; })
      .Reshaped(choices.shape);
}

Term Bordered(const Term& x, int64_t axis, int64_t before, int64_t after, Border border) {
  const int64_t extent = x.extent(axis);
  Require(extent > 0 && Bounded(before) >= 0 && Bounded(after) >= 0);
  const int64_t repeated = border == Border::kSymmetric ? 1 : 0;
  if (border == Border::kReflect || border == Border::kSymmetric) {
    if (std::max(before, after) >= extent + repeated) Refuse("it mirrors more than a tensor has");
  }
  return x.Gathered(axis, before + extent + after, [&](int64_t i) {
    i -= before;
    if (border == Border::kEdge) return std::clamp<int64_t>(i, 0, extent - 1);
    if (border == Border::kWrap) return FloorModulo(i, extent);
    return i < 0 ? -i - repeated : std::min(i, 2 * (extent - 1) + repeated - i);
  });
}

Term ToFloats(const Term& x) {
  if (!x.is_integer) return x;
  const Integers numbers = x.integers();
  return x.draft->Constant(x.shape, {numbers.begin(), numbers.end()});
}

Term ToIntegers(const Term& x, int bits) {
  if (!x.is_constant()) Refuse("it computes integers as it runs");
  const auto check = [&](auto number) {
    const auto limit = std::ldexp(1.0L, bits - 1);
    if (!(number >= -limit && number < limit)) Refuse("a number does not fit its new type");
    return static_cast<int64_t>(number);
  };
  Integers numbers(x.size());
  if (x.is_integer) {
    std::ranges::transform(x.integers(), numbers.begin(), check);
  } else {
    std::ranges::transform(x.floats(), numbers.begin(), check);
  }
  return x.draft->IntegerConstant(x.shape, numbers);
}

Term Range(const Term& first, const Term& end, const Term& step) {
  const Term distance = end - first;
  int64_t count = 0;
  if (first.is_integer) {
    count = StepsWithin(Bounded(distance.integer()), step.integer());
  } else {
    const double steps = std::ceil(double{distance.scalar()} / step.scalar());
    Require(std::abs(steps) <= kMaxElements);
    count = std::max<int64_t>(steps, 0);
  }
  first.draft->Spend(count);
  const Term steps = first.draft->IntegerConstant({count}, Sequence(0, count));
  return (first.is_integer ? steps : ToFloats(steps)) * step.Reshaped({}) + first.Reshaped({});
}

Term Modulo(const Term& a, const Term& b) { return Combined(a, b, FloorModulo); }

Term ProductOfIntegers(const Term& x, bool keep_axes) {
  if (!x.is_integer || x.rank() > 1) Refuse("it multiplies along an axis, other than a shape's");
  int64_t product = 1;
  for (const int64_t factor : x.bounded_integers()) product = Bounded(product * factor);
  return x.draft->IntegerConstant(Integers(keep_axes ? x.rank() : 0, 1), {product});
}

Term Clamped(const Term& x, float least, float most) {
  const bool has_most = most < std::numeric_limits<float>::max();
  const bool has_least = least > std::numeric_limits<float>::lowest();
  const Term low = x.draft->Scalar(least), high = x.draft->Scalar(most);
  if (has_most) return has_least ? Apply(kClamp, {x, low, high}) : Apply(kMin, {x, high});
  if (least == 0) return Apply(kRelu, {x});
  return has_least ? Apply(kMax, {x, low}) : x;
}

Term Power(const Term& x, const Term& exponent) {
  if (exponent.is_constant() && exponent.size() == 1) {
    Term base = x.WithRank(std::max(x.rank(), exponent.rank()));
    const float value = exponent.scalar();
    if (value == 1) return base;
    if (value == 2) return base * base;
    if (value == 3) return base * base * base;
    if (value == 0.5f) return Apply(kSqrt, {base});
    if (value == -0.5f) return Apply(kRsqrt, {base});
  }
  return Apply(kPower, {x, exponent});
}

Term LeakyRelu(const Term& x, float slope) { return Apply(kPrelu, {x, x.draft->Scalar(slope)}); }

Term Elu(const Term& x, float alpha) {
  const Term below_zero = Apply(kExp, {Apply(kMin, {x, x.draft->Scalar(0)})}) + -1.0f;
  return Apply(kRelu, {x}) + below_zero * alpha;
}

Term Gelu(const Term& x, bool by_tanh) {
  constexpr float kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Term step = by_tanh ? Apply(kTanh, {(x * x * 0.044715f + 1.0f) * x * kRootOfTwoOverPi})
                            : Apply(kErf, {x * (std::numbers::sqrt2_v<float> / 2)});
  return (step * 0.5f + 0.5f) * x;
}

Term Softmax(const Term& x, const Integers& axes) {
  const Term powers = Apply(kExp, {x - x.Reduced(Reduce::Kind::kMax, axes)});
  return powers / powers.Reduced(Reduce::Kind::kSum, axes);
}

Term LogSoftmax(const Term& x, const Integers& axes) {
  const Term lowered = x - x.Reduced(Reduce::Kind::kMax, axes);
  return lowered - Apply(kLog, {Apply(kExp, {lowered}).Reduced(Reduce::Kind::kSum, axes)});
}

Term L2Norm(const Term& x, const Integers& axes) {
  return Apply(kSqrt, {(x * x).Reduced(Reduce::Kind::kSum, axes)});
}

Term Standardized(const Term& x, const Integers& axes, float epsilon) {
  const Term centered = x - x.Reduced(Reduce::Kind::kMean, axes);
  const Term variance = (centered * centered).Reduced(Reduce::Kind::kMean, axes);
  return centered * Apply(kRsqrt, {variance + epsilon});
}

Term LocallyNormalized(const Term& x, int64_t axis, int64_t radius, float bias, float alpha,
                       float beta) {
  const int64_t extent = x.extent(axis);
  radius = std::min(radius, extent - 1);
  const Term squares = (x * x).Padded(axis, radius, radius);
  Term sum = Sliced(squares, axis, 0, extent);
  for (int64_t i = 1; i <= 2 * radius; ++i) sum = sum + Sliced(squares, axis, i, i + extent);
  return x * Power(sum * alpha + bias, x.draft->Scalar(-beta));
}

Term FullyConnected(const Term& x, const Term& weights, const std::optional<Term>& bias) {
  Require(weights.rank() == 2);
  if (!weights.is_constant()) {
    const Term product = MatrixProduct(x, weights.Transposed({1, 0}));
    return bias ? product + *bias : product;
  }
  const Term rows = x.rank() <= 4 ? x.WithRank(4) : x.Reshaped({1, 1, -1, x.extent(-1)});
  Integers shape = x.shape;
  shape[x.Axis(-1)] = weights.extent(0);
  return Convolved(rows, Unsqueezed(weights, {1, 2}), bias, Window(), 1).Reshaped(shape);
}

Term MatrixProduct(const Term& a, const Term& b) {
  if (b.rank() == 1) return Squeezed(MatrixProduct(a, Unsqueezed(b, {1})), {-1});
  if (a.rank() == 1) return Squeezed(MatrixProduct(Unsqueezed(a, {0}), b), {-2});
  Require(a.extent(-1) == b.extent(-2));
  const auto is_one_constant_matrix = [](const Term& term) {
    return term.is_constant() && term.size() == term.extent(-2) * term.extent(-1);
  };
  const auto turned = [](const Term& term) { return AxisMoved(term, -1, -2); };
  if (is_one_constant_matrix(b)) {
    const Term weights = turned(b.Reshaped({b.extent(-2), b.extent(-1)}));
    return FullyConnected(a, weights, std::nullopt).WithRank(std::max(a.rank(), b.rank()));
  }
  if (is_one_constant_matrix(a)) return turned(MatrixProduct(turned(b), turned(a)));
  return (Unsqueezed(a, {-1}) * Unsqueezed(b, {-3})).Reduced(Reduce::Kind::kSum, {-2}, false);
}

Sweep PaddedToSame(Sweep sweep, int64_t extent) {
  CheckSweep(sweep);
  const int64_t last_start = (extent - 1) / sweep.stride * sweep.stride;
  const int64_t end = last_start + (sweep.size - 1) * sweep.dilation + 1;
  const int64_t padding = std::max<int64_t>(end - extent, 0);
  sweep.before = padding / 2;
  sweep.after = padding - sweep.before;
  return sweep;
}

Term Convolved(const Term& x, const Term& weights, const std::optional<Term>& bias,
               const Window& window, int64_t groups) {
  if (bias && !bias->is_constant()) {
    return Convolved(x, weights, std::nullopt, window, groups) + BiasOrZeros(bias, weights);
  }
  return x.draft->Add(Conv{window, groups}, {x, weights, BiasOrZeros(bias, weights)});
}

// Results that are a stride apart use the same few weights. So an ordinary convolution gives a
// block of them as its channels.
Term TransposeConvolved(const Term& x, const Term& weights, const std::optional<Term>& bias,
                        const Window& window, int64_t groups) {
  const auto picture = PictureShape(x);
  const int64_t outputs = PictureShape(weights)[0], depth = weights.extent(3);
  Require(Bounded(groups) >= 1 && outputs % groups == 0);
  Term phases = weights;
  Window blocks;
  std::array<int64_t, 2> skipped, extents;
  for (const int i : {0, 1}) {
    const Sweep& sweep = window[i];
    CheckSweep(sweep);
    Require(sweep.size == weights.extent(1 + i) && Bounded(sweep.before) >= 0);
    const int64_t span = (sweep.size - 1) * sweep.dilation + 1, stride = sweep.stride;
    const int64_t taps = StepsWithin(span, stride);
    extents[i] = (picture[1 + i] - 1) * stride + span - sweep.before - Bounded(sweep.after);
    Require(Bounded(extents[i]) >= 1);
    const int64_t first = std::min(sweep.before / stride, taps - 1);
    const int64_t end = StepsWithin(sweep.before + extents[i], stride);
    skipped[i] = sweep.before - first * stride;
    blocks[i] = {.size = taps,
                 .before = taps - 1 - first,
                 .after = std::max<int64_t>(end - picture[1 + i], 0)};
    phases = phases.Padded(1 + i, 0, 1).Gathered(1 + i, stride * taps, [&](int64_t j) {
      const int64_t offset = j / taps + (taps - 1 - j % taps) * stride;
      return offset < span && offset % sweep.dilation == 0 ? offset / sweep.dilation : sweep.size;
    });
  }
  const int64_t down = window[0].stride, across = window[1].stride;
  phases = phases.Reshaped({groups, -1, down, blocks[0].size, across, blocks[1].size, depth})
               .Transposed({0, 2, 4, 1, 3, 5, 6})
               .Reshaped({-1, blocks[0].size, blocks[1].size, depth});
  const Term biases =
      BiasOrZeros(bias, weights).Reshaped({groups, 1, -1}).Expanded({down * across, 1});
  Term result = DepthToSpace(Convolved(x, phases, biases, blocks, groups), down, across, groups);
  for (const int i : {0, 1}) result = Sliced(result, 1 + i, skipped[i], skipped[i] + extents[i]);
  return result;
}

Term Pooled(const Term& x, Pool::Kind kind, const Window& window) {
  Term pooled = x.draft->Add(Pool{kind, window}, {x});
  const auto covers = [&](int i) {
    return pooled.shape[1 + i] == 1 && window[i].dilation == 1 &&
           window[i].size - window[i].before >= x.shape[1 + i];
  };
  using enum Pool::Kind;
  if (kind == kArgMax || !covers(0) || !covers(1)) return pooled;
  if (kind == kAverage) return x.Reduced(Reduce::Kind::kMean, {1, 2});
  return x.Reduced(kind == kSum ? Reduce::Kind::kSum : Reduce::Kind::kMax, {1, 2});
}

Term Unpooled(const Term& x, const Term& places, int64_t down, int64_t across) {
  const auto picture = PictureShape(x);
  Require(places.shape == x.shape && Bounded(down) >= 1 && Bounded(across) >= 1);
  const auto enlarged = [&](const Term& term) {
    return term.Gathered(1, picture[1] * down, [&](int64_t i) { return i / down; })
        .Gathered(2, picture[2] * across, [&](int64_t i) { return i / across; });
  };
  const auto counting = [&](int64_t count, int64_t times) {
    x.draft->Spend(count);
    return Tiled(ToFloats(x.draft->IntegerConstant({count}, Sequence(0, count))), {times});
  };
  const Term rows = counting(down, picture[1]).Reshaped({-1, 1, 1}) * static_cast<float>(across);
  const Term columns = counting(across, picture[2]).Reshaped({-1, 1});
  return enlarged(x) * Apply(kEqual, {enlarged(places) - rows, columns});
}

Term Resized(const Term& x, const Resize& resize) {
  const auto picture = PictureShape(x);
  const bool changes_nothing = resize == Resize{{{{picture[1], 1, 0}, {picture[2], 1, 0}}}};
  return changes_nothing ? x : x.draft->Add(resize, {x});
}

Term DepthToSpace(const Term& x, int64_t down, int64_t across, int64_t groups) {
  const auto [batch, height, width, channels] = PictureShape(x);
  Require(std::min({down, across, groups}) >= 1);
  const Term blocks =
      groups == 1
          ? x.Reshaped({batch, height, width, down, across, -1}).Transposed({0, 1, 3, 2, 4, 5})
          : x.Reshaped({batch, height, width, groups, down, across, -1})
                .Transposed({0, 1, 4, 2, 5, 3, 6});
  return blocks.Reshaped({batch, height * down, width * across, -1});
}

Term SpaceToDepth(const Term& x, int64_t block) {
  const auto [batch, height, width, channels] = PictureShape(x);
  Require(block >= 1);
  return x.Reshaped({batch, height / block, block, width / block, block, channels})
      .Transposed({0, 1, 3, 2, 4, 5})
      .Reshaped({batch, height / block, width / block, -1});
}

}  // namespace weft::internal::network
