#include "weft/formats/raster/testing/naive.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace weft::internal::raster {
namespace {

using enum ElementType;
using Inputs = std::span<const Tensor>;

static_assert(std::numeric_limits<long double>::digits >= 64,
              "It must hold every element exactly.");

constexpr int kHalfInfinity = 0x7c00;

// Of a positive float16. Infinity counts as the next step after the largest finite one.
long double HalfValue(int bits) {
  const int exponent = bits >> 10;
  return std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
}

uint16_t NearestHalf(long double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | 0x7e00;
  int bits = 0;
  for (int bit = 0x4000; bit > 0; bit /= 2) {
    if (bits + bit < kHalfInfinity && HalfValue(bits + bit) <= std::abs(value)) bits += bit;
  }
  const long double middle = (HalfValue(bits) + HalfValue(bits + 1)) / 2;
  return sign | (bits + (std::abs(value) > middle || (std::abs(value) == middle && bits % 2 == 1)));
}

bool IsSigned(ElementType type) {
  return type == kChar || type == kInt8 || type == kInt16 || type == kInt32 || type == kInt64;
}

long double Load(ElementType type, const std::byte* element) {
  if (type == kFloat32) return *reinterpret_cast<const float*>(element);
  if (type == kFloat64) return *reinterpret_cast<const double*>(element);
  uint64_t bits = 0;
  std::memcpy(&bits, element, ElementSize(type));
  const int width = 8 * ElementSize(type);
  const bool top = (bits >> (width - 1)) != 0;
  if (type != kFloat16) return bits - (top && IsSigned(type) ? std::ldexp(1.0L, width) : 0);
  const int rest = bits & 0x7fff;
  const long double size = rest < kHalfInfinity    ? HalfValue(rest)
                           : rest == kHalfInfinity ? INFINITY
                                                   : NAN;
  return top ? -size : size;
}

// Calls visit(position, flat index) for each element.
template <typename Visit>
void ForEachPosition(const Shape& shape, const Visit& visit) {
  Dims at = shape.dims;
  std::ranges::fill(at, 0);
  for (int64_t flat = 0, count = shape.num_elements(); flat < count; ++flat) {
    visit(at, flat);
    for (int axis = shape.rank() - 1; axis >= 0 && ++at[axis] == shape.dims[axis]; --axis) {
      at[axis] = 0;
    }
  }
}

int64_t Flatten(const Dims& at, const Shape& shape) {
  int64_t flat = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) flat = flat * shape.dims[axis] + at[axis];
  return flat;
}

int64_t Axis(int64_t axis, const Shape& shape) { return axis < 0 ? axis + shape.rank() : axis; }

// Gives each output element the input element at find(position), which changes the position and
// returns the input's number, or -1 for `fill`.
template <typename Find>
Tensor Gather(Inputs inputs, const Shape& shape, const Find& find, double fill = 0) {
  std::vector<Tensor::CpuReadView> views;
  for (const Tensor& input : inputs) views.push_back(input.GetCpuReadView());
  Tensor output(inputs[0].element_type(), shape);
  const int size = output.element_size();
  const auto out = output.GetCpuWriteView();
  ForEachPosition(shape, [&](Dims at, int64_t flat) {
    std::byte* const element = &out.bytes()[flat * size];
    const int input = find(at);
    if (input < 0) return StoreNaively(fill, output.element_type(), element);
    std::memcpy(element, &views[input].bytes()[Flatten(at, inputs[input].shape()) * size], size);
  });
  return output;
}

// For each axis, the input index that each output index takes, or -1 for the fill.
using Picks = std::vector<std::vector<int64_t>>;

Picks PickAll(const Shape& shape) {
  Picks picks;
  for (int64_t extent : shape.dims) {
    picks.emplace_back(extent);
    std::iota(picks.back().begin(), picks.back().end(), 0);
  }
  return picks;
}

Tensor Pick(Inputs inputs, const Picks& picks, double fill = 0) {
  Shape shape;
  for (const auto& axis : picks) shape.dims.push_back(axis.size());
  const auto find = [&](Dims& at) {
    for (size_t axis = 0; axis < at.size(); ++axis) at[axis] = picks[axis][at[axis]];
    return std::ranges::count(at, -1) > 0 ? -1 : 0;
  };
  return Gather(inputs, shape, find, fill);
}

Tensor Run(const Transpose& op, Inputs inputs) {
  const Shape& from = inputs[0].shape();
  const auto source = [&](int i) {
    return op.perm.empty() ? from.rank() - 1 - i : Axis(op.perm[i], from);
  };
  Shape shape;
  for (int i = 0; i < from.rank(); ++i) shape.dims.push_back(from.dims[source(i)]);
  return Gather(inputs, shape, [&](Dims& at) {
    const Dims to = at;
    for (int i = 0; i < from.rank(); ++i) at[source(i)] = to[i];
    return 0;
  });
}

Tensor Run(const Reshape& op, Inputs inputs) {
  const Shape& from = inputs[0].shape();
  Shape shape = op.shape;
  int64_t known = 1;
  for (int i = 0; i < shape.rank(); ++i) {
    if (shape.dims[i] == 0 && i < from.rank()) shape.dims[i] = from.dims[i];
    known *= std::abs(shape.dims[i]);
  }
  if (known > 0) std::ranges::replace(shape.dims, -1, from.num_elements() / known);
  return inputs[0].Reshape(shape).value();
}

Tensor Run(const Expand& op, Inputs inputs) {
  Shape shape = inputs[0].shape();
  while (shape.rank() < std::ssize(op.shape)) {
    shape.dims.push_back(1);
    std::ranges::rotate(shape.dims, shape.dims.end() - 1);
  }
  Picks picks = PickAll(shape);
  for (size_t back = 1; back <= op.shape.size(); ++back) {
    if (picks.end()[-back].size() == 1) picks.end()[-back].resize(op.shape.end()[-back]);
  }
  const Tensor ranked = inputs[0].Reshape(shape).value();
  return Pick({&ranked, 1}, picks);
}

Tensor Run(const Slice& op, Inputs inputs) {
  Picks picks = PickAll(inputs[0].shape());
  for (size_t i = 0; i < op.starts.size(); ++i) {
    auto& axis = picks[op.axes.empty() ? i : Axis(op.axes[i], inputs[0].shape())];
    const int64_t extent = std::ssize(axis);
    const int64_t step = op.steps.empty() ? 1 : op.steps[i];
    const int64_t end = op.ends[i] + (op.ends[i] < 0 ? extent : 0);
    int64_t at = std::max<int64_t>(op.starts[i] + (op.starts[i] < 0 ? extent : 0), 0);
    if (step < 0) at = std::min(at, extent - 1);
    axis.clear();
    for (; at >= 0 && at < extent && (step > 0 ? at < end : at > end); at += step)
      axis.push_back(at);
  }
  return Pick(inputs, picks);
}

Tensor Run(const Flip& op, Inputs inputs) {
  Picks picks = PickAll(inputs[0].shape());
  for (int64_t axis : op.axes) std::ranges::reverse(picks[Axis(axis, inputs[0].shape())]);
  if (op.axes.empty()) std::ranges::for_each(picks, std::ranges::reverse);
  return Pick(inputs, picks);
}

Tensor Run(const Concat& op, Inputs inputs) {
  Shape shape = inputs[0].shape();
  const int axis = Axis(op.axis, shape);
  for (const Tensor& input : inputs.subspan(1)) shape.dims[axis] += input.shape().dims[axis];
  return Gather(inputs, shape, [&](Dims& at) {
    int input = 0;
    while (at[axis] >= inputs[input].shape().dims[axis])
      at[axis] -= inputs[input++].shape().dims[axis];
    return input;
  });
}

Tensor Run(const Pad& op, Inputs inputs) {
  const Shape& from = inputs[0].shape();
  Picks picks(from.rank());
  for (int axis = 0; axis < from.rank(); ++axis) {
    const int64_t begin = -op.pads[axis];
    const int64_t end = from.dims[axis] + op.pads[from.rank() + axis];
    const int64_t first = std::max<int64_t>(begin, 0);
    const int64_t last = std::min(end, from.dims[axis]) - 1;
    for (int64_t i = begin; i < end; ++i) {
      int64_t at = i;
      while (at < first || at > last) {
        if (op.mode == Pad::Mode::kConstant) break;
        const int64_t edge = at < first ? first : last;
        at = op.mode == Pad::Mode::kEdge || first == last ? edge : 2 * edge - at;
      }
      picks[axis].push_back(at < first || at > last ? -1 : at);
    }
  }
  return Pick(inputs, picks, op.value);
}

Tensor Run(const Tile& op, Inputs inputs) {
  Picks picks(op.repeats.size());
  for (size_t axis = 0; axis < picks.size(); ++axis) {
    const int64_t extent = inputs[0].shape().dims[axis];
    for (int64_t i = 0; i < extent * op.repeats[axis]; ++i) picks[axis].push_back(i % extent);
  }
  return Pick(inputs, picks);
}

Tensor Run(const SpaceToDepth& op, Inputs inputs) {
  const Dims& from = inputs[0].shape().dims;
  const int64_t cells = op.block * op.block;
  const Shape shape = {from[0], from[1] * cells, from[2] / op.block, from[3] / op.block};
  return Gather(inputs, shape, [&](Dims& at) {
    const bool dcr = op.mode == DepthOrder::kDcr;
    const int64_t cell = dcr ? at[1] / from[1] : at[1] % cells;
    at = {at[0], dcr ? at[1] % from[1] : at[1] / cells, at[2] * op.block + cell / op.block,
          at[3] * op.block + cell % op.block};
    return 0;
  });
}

Tensor Run(const DepthToSpace& op, Inputs inputs) {
  const Dims& from = inputs[0].shape().dims;
  const int64_t cells = op.block * op.block;
  const Shape shape = {from[0], from[1] / cells, from[2] * op.block, from[3] * op.block};
  return Gather(inputs, shape, [&](Dims& at) {
    const int64_t cell = at[2] % op.block * op.block + at[3] % op.block;
    at = {at[0], op.mode == DepthOrder::kDcr ? cell * shape.dims[1] + at[1] : at[1] * cells + cell,
          at[2] / op.block, at[3] / op.block};
    return 0;
  });
}

// The names of each axis, from a side such as "(a b)(c)()".
std::vector<std::string> GroupsOf(const std::string& side) {
  std::vector<std::string> groups;
  for (const char c : side) {
    if (c == '(') groups.emplace_back();
    if (std::isalpha(c)) groups.back() += c;
  }
  return groups;
}

Tensor Run(const Rearrange& op, Inputs inputs) {
  const std::vector<std::string> from = GroupsOf(op.pattern.substr(0, op.pattern.find('>')));
  const std::vector<std::string> to = GroupsOf(op.pattern.substr(op.pattern.find('>')));
  std::array<int64_t, 128> sizes{};
  for (const Rearrange::Axis& axis : op.axes) sizes[axis.name[0]] = axis.size;
  const auto product = [&](const std::string& names) {
    int64_t known = 1;
    for (const unsigned char name : names) known *= std::max<int64_t>(sizes[name], 1);
    return known;
  };
  for (size_t axis = 0; axis < from.size(); ++axis) {
    for (const unsigned char name : from[axis]) {
      if (sizes[name] == 0) sizes[name] = inputs[0].shape().dims[axis] / product(from[axis]);
    }
  }
  Shape shape;
  for (const std::string& names : to) shape.dims.push_back(product(names));
  return Gather(inputs, shape, [&](Dims& at) {
    std::array<int64_t, 128> steps{};
    for (size_t axis = 0; axis < to.size(); ++axis) {
      for (size_t i = to[axis].size(); i-- > 0; at[axis] /= sizes[to[axis][i]]) {
        steps[to[axis][i]] = at[axis] % sizes[to[axis][i]];
      }
    }
    at = {};
    for (const std::string& names : from) {
      int64_t index = 0;
      for (const unsigned char name : names) index = index * sizes[name] + steps[name];
      at.push_back(index);
    }
    return 0;
  });
}

Tensor Run(const Cast& op, Inputs inputs) {
  const Tensor& input = inputs[0];
  const bool scaled = !op.scale.empty() || !op.bias.empty();
  if (!scaled && op.type == input.element_type()) return input;
  Tensor output(op.type, input.shape());
  const auto in = input.GetCpuReadView();
  const auto out = output.GetCpuWriteView();
  ForEachPosition(input.shape(), [&](const Dims& at, int64_t flat) {
    const auto term = [&](const std::vector<float>& terms, float absent) {
      if (terms.size() > 1) return terms[at[Axis(op.axis, input.shape())]];
      return terms.empty() ? absent : terms[0];
    };
    long double value = Load(input.element_type(), &in.bytes()[flat * input.element_size()]);
    if (scaled) {
      const volatile float product = static_cast<float>(value) * term(op.scale, 1);  // No FMA.
      value = product + term(op.bias, 0);
    }
    StoreNaively(value, op.type, &out.bytes()[flat * output.element_size()]);
  });
  return output;
}

Tensor Run(const Regions& op, Inputs inputs) {
  Tensor output = Gather(inputs, op.shape, [](Dims&) { return -1; }, op.fill);
  const int size = output.element_size();
  const auto out = output.GetCpuWriteView();
  for (const Regions::Item& item : op.regions) {
    const auto in = inputs[item.input].GetCpuReadView();
    ForEachPosition(item.size, [&](const Dims& at, int64_t flat) {
      const auto index = [&](const Regions::View& view) {
        if (view.stride.empty()) return view.offset + flat;
        return std::inner_product(at.begin(), at.end(), view.stride.begin(), view.offset);
      };
      std::memcpy(&out.bytes()[index(item.dst) * size], &in.bytes()[index(item.src) * size], size);
    });
  }
  return output;
}

}  // namespace

Tensor RunNaively(std::span<const Op> ops, std::vector<Tensor> inputs) {
  for (const Op& op : ops) {
    inputs = {std::visit([&](const auto& fields) { return Run(fields, inputs); }, op)};
  }
  return inputs[0];
}

void StoreNaively(long double value, ElementType type, std::byte* element) {
  const auto store = [&](auto bits) { std::memcpy(element, &bits, ElementSize(type)); };
  if (type == kFloat16) return store(NearestHalf(value));
  if (type == kFloat32) return store(static_cast<float>(value));
  if (type == kFloat64) return store(static_cast<double>(value));
  if (type == kBool) return store(value != 0);
  const long double limit = std::ldexp(1.0L, 8 * ElementSize(type) - IsSigned(type));
  value =
      std::isnan(value) ? 0 : std::clamp(std::rint(value), IsSigned(type) ? -limit : 0, limit - 1);
  store(value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value))
                  : static_cast<uint64_t>(value));
}

}  // namespace weft::internal::raster
