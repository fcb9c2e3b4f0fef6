#include "weft/models/network/evaluate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "weft/formats/shapes/geometry.h"

namespace weft::internal::network {
namespace {

using Arrays = std::span<const Array>;
using Index = std::array<int64_t, kMaxAxes>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// An axis of extent 1 repeats.
float At(const Array& array, const Index& index) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < array.extents.size(); ++axis) {
    offset = offset * array.extents[axis] + (array.extents[axis] > 1 ? index[axis] : 0);
  }
  return array.elements[offset];
}

// Calls `visit(tap, at)` for each place of the window at `index` that is inside the picture.
template <typename Visit>
void ForEachTap(const Window& window, const Extents& picture, Index index, Visit visit) {
  const auto& [down, across] = window;
  const int64_t top = index[1] * down.stride - down.before;
  const int64_t left = index[2] * across.stride - across.before;
  for (int64_t tap = 0; tap < down.size * across.size; ++tap) {
    index[1] = top + tap / across.size * down.dilation;
    index[2] = left + tap % across.size * across.dilation;
    if (index[1] >= 0 && index[1] < picture[1] && index[2] >= 0 && index[2] < picture[2])
      visit(tap, index);
  }
}

// Writes each channel's value between the four pixels around `at`, which is within the outermost
// centres.
void Bilinear(const Array& pictures, int64_t picture, Vec2 at, float* result) {
  const int64_t height = pictures.extents[1], width = pictures.extents[2];
  const int64_t channels = pictures.extents[3];
  const int left = static_cast<int>(at.x), top = static_cast<int>(at.y);
  const auto pixel = [&](int64_t x, int64_t y) {
    const int64_t row = picture * height + std::min(y, height - 1);
    return pictures.elements + (row * width + std::min(x, width - 1)) * channels;
  };
  const float *a = pixel(left, top), *b = pixel(left + 1, top);
  const float *c = pixel(left, top + 1), *d = pixel(left + 1, top + 1);
  const float across = at.x - left, down = at.y - top;
  const auto mix = [](float from, float to, float share) {
    return static_cast<float>(from * (1.0 - share) + to * share);
  };
  for (int64_t i = 0; i < channels; ++i) {
    result[i] = mix(mix(a[i], b[i], across), mix(c[i], d[i], across), down);
  }
}

// Each ElementOf gives the result's element at `index`, and each PixelOf all its channels there.

float ElementOf(const Map& map, Arrays in, const Index& index) {
  float arguments[3] = {};
  for (size_t i = 0; i < in.size(); ++i) arguments[i] = At(in[i], index);
  return DefinitionOf(map.function).plain(arguments[0], arguments[1], arguments[2]);
}

float ElementOf(const Conv& conv, Arrays in, const Index& index) {
  const Extents& filter = in[1].extents;
  const int64_t output = index[3], depth = filter[3];
  const int64_t first = output / (filter[0] / conv.groups) * depth;
  double sum = in[2].elements[output];
  ForEachTap(conv.window, in[0].extents, index, [&](int64_t tap, Index at) {
    const float* weight = in[1].elements + (output * filter[1] * filter[2] + tap) * depth;
    for (at[3] = first; at[3] < first + depth; ++at[3]) sum += At(in[0], at) * *weight++;
  });
  return static_cast<float>(sum);
}

float ElementOf(const Pool& pool, Arrays in, const Index& index) {
  float largest = -kInfinity, where = 0;
  double sum = 0, count = 0;
  ForEachTap(pool.window, in[0].extents, index, [&](int64_t tap, const Index& at) {
    const float element = At(in[0], at);
    const int64_t width = pool.window[1].size;
    if (element > largest ||
        (element == largest && tap % width < static_cast<int64_t>(where) % width)) {
      largest = element;
      where = tap;
    }
    sum += element;
    ++count;
  });
  using enum Pool::Kind;
  if (pool.kind == kMax || pool.kind == kArgMax) return pool.kind == kMax ? largest : where;
  return static_cast<float>(pool.kind == kAverage ? sum / count : sum);
}

float ElementOf(const Reduce& reduce, Arrays in, const Index& index) {
  const std::span extents = in[0].extents;
  const int64_t count = Product(extents.subspan(reduce.first, reduce.last - reduce.first + 1));
  float largest = -kInfinity, least = kInfinity;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    Index at = index;
    for (int64_t axis = reduce.last, rest = i; axis >= reduce.first; rest /= extents[axis--]) {
      at[axis] = rest % extents[axis];
    }
    const float element = At(in[0], at);
    largest = std::max(largest, element);
    least = std::min(least, element);
    sum += element;
  }
  using enum Reduce::Kind;
  if (reduce.kind == kMax || reduce.kind == kMin) return reduce.kind == kMax ? largest : least;
  return static_cast<float>(reduce.kind == kMean ? sum / count : sum);
}

void PixelOf(const Resize& resize, Arrays in, const Index& index, float* result) {
  const auto source = [&](int axis) {
    const Resize::Axis& map = resize.axes[axis - 1];
    return std::clamp<float>(index[axis] * map.step + map.start, 0, in[0].extents[axis] - 1);
  };
  Bilinear(in[0], index[0], {source(2), source(1)}, result);
}

float ElementOf(const Reshape& reshape, Arrays in, const Index& index) {
  return At({reshape.extents, in[0].elements}, index);
}

// It reorders every weight of a model that has channels first, so it has to be quick.
void PixelOf(const Transpose& transpose, Arrays in, const Index& index, float* result) {
  const float* first = in[0].elements;
  int64_t stride = 0;
  for (size_t axis = 0; axis < transpose.order.size(); ++axis) {
    stride = Product(std::span(in[0].extents).subspan(transpose.order[axis] + 1));
    first += index[axis] * stride;
  }
  const int64_t channels = in[0].extents[transpose.order.back()];
  for (int64_t i = 0; i < channels; ++i) result[i] = first[i * stride];
}

float ElementOf(const Gather& gather, Arrays in, Index index) {
  index[gather.axis] = gather.indices[index[gather.axis]];
  return At(in[0], index);
}

float ElementOf(const Pad& pad, Arrays in, Index index) {
  const int64_t along = index[pad.axis] -= pad.before;
  return along >= 0 && along < in[0].extents[pad.axis] ? At(in[0], index) : pad.value;
}

float ElementOf(const Concat& concat, Arrays in, Index index) {
  const Array* part = in.data();
  while (index[concat.axis] >= part->extents[concat.axis]) {
    index[concat.axis] -= (part++)->extents[concat.axis];
  }
  return At(*part, index);
}

// The next three also run for LiteRT, where they steer a tracker. So their types and order of
// operations are those that give MediaPipe's results to the bit.

Vec2 Apply(const float* m, Vec2 p) {
  return {m[0] * p.x + m[1] * p.y + m[3], m[4] * p.x + m[5] * p.y + m[7]};
}

float ElementOf(const RegionMatrix& region, Arrays in, const Index& index) {
  const auto point = [&](size_t i) {
    return Vec2{in[0].elements[3 * i], in[0].elements[3 * i + 1]};
  };
  const Vec2 axis = point(region.right) - point(region.left);
  const float angle = region.target - std::atan2(axis.y, axis.x);
  const Turn upright(angle), back(-angle);
  Box hull = Box::Nothing();
  for (const uint32_t i : region.subset) hull.Include(upright(point(i)));
  const Vec2 crop = {region.crop[0], region.crop[1]};
  const Vec2 step = hull.size() * Vec2{region.scale[0], region.scale[1]} / crop;
  const Vec2 across = back({step.x, 0}), down = back({0, step.y});
  const Vec2 corner = back(hull.center()) - (across * (crop.x / 2) + down * (crop.y / 2));
  return AffineMatrix(across, down, corner, 1)[index[1] * 4 + index[2]];
}

void PixelOf(const SampleRegion& /*sample*/, Arrays in, const Index& index, float* result) {
  // From indices to indices, where the given one has pixel centres at halves.
  float m[8];
  std::copy_n(in[1].elements, 8, m);
  for (float* row : {m, m + 4}) {
    row[3] = static_cast<float>(row[3] + (0.5 * row[0] + 0.5 * row[1] - 0.5));
  }
  const Vec2 at = Apply(m, {1.0f * index[2], 1.0f * index[1]});
  const Extents& picture = in[0].extents;
  const bool is_inside = at.x >= 0 && at.x <= picture[2] - 1 && at.y >= 0 && at.y <= picture[1] - 1;
  if (is_inside) return Bilinear(in[0], 0, at, result);
  std::fill_n(result, picture[3], 0);
}

float ElementOf(const MapPoints& /*map*/, Arrays in, const Index& index) {
  const size_t last = in[0].extents.size() - 1;
  if (index[last] > 1) return At(in[0], index);
  Index x = index, y = index;
  x[last] = 0;
  y[last] = 1;
  const Vec2 mapped = Apply(in[1].elements, {At(in[0], x), At(in[0], y)});
  return index[last] == 0 ? mapped.x : mapped.y;
}

template <typename Kind>
void Fill(const Kind& operation, Arrays inputs, const Extents& extents, float* result) {
  Index index = {};
  constexpr bool kByPixel = requires { PixelOf(operation, inputs, index, result); };
  const size_t axes = extents.size() - (kByPixel ? 1 : 0);
  for (const float* const end = result + Product(extents); result != end;) {
    if constexpr (kByPixel) {
      PixelOf(operation, inputs, index, result);
      result += extents.back();
    } else {
      *result++ = ElementOf(operation, inputs, index);
    }
    for (size_t axis = axes; axis-- > 0;) {
      if (++index[axis] < extents[axis]) break;
      index[axis] = 0;
    }
  }
}

}  // namespace

void Evaluate(const Operation& operation, Arrays inputs, const Extents& extents, float* result) {
  std::visit([&](const auto& kind) { Fill(kind, inputs, extents, result); }, operation);
}

int64_t EvaluationCost(const Operation& operation, std::span<const Extents> inputs,
                       const Extents& extents) {
  int64_t each = std::ssize(inputs);
  if (std::holds_alternative<Reduce>(operation)) return Product(inputs[0]);
  if (std::holds_alternative<Conv>(operation)) each = Product(inputs[1]) / inputs[1][0];
  if (const auto* pool = std::get_if<Pool>(&operation))
    each = pool->window[0].size * pool->window[1].size;
  if (const auto* region = std::get_if<RegionMatrix>(&operation)) each = std::ssize(region->subset);
  return Product(extents) * each;
}

std::vector<std::vector<float>> Evaluate(const Network& network,
                                         std::span<const std::vector<float>> inputs) {
  std::vector<std::vector<float>> elements(network.values.size());
  for (size_t i = 0; i < inputs.size(); ++i) elements[network.inputs[i]] = inputs[i];
  for (ValueId id = 0; id < std::ssize(elements); ++id) {
    const Value& value = network[id];
    if (value.is_constant()) elements[id] = *value.elements;
    if (!value.operation) continue;
    std::vector<Array> arrays;
    arrays.reserve(value.inputs.size());
    for (const ValueId input : value.inputs)
      arrays.push_back({network[input].extents, elements[input].data()});
    elements[id].resize(Product(value.extents));
    Evaluate(*value.operation, arrays, value.extents, elements[id].data());
  }
  std::vector<std::vector<float>> outputs;
  outputs.reserve(network.outputs.size());
  for (const Network::Output& output : network.outputs) outputs.push_back(elements[output.value]);
  return outputs;
}

}  // namespace weft::internal::network
