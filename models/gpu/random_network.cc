#include "weft/models/gpu/random_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "weft/framework/support/value_or_throw.h"

namespace weft::internal::network {

std::vector<float> RandomNetwork::Floats(int64_t count, float least, float most) {
  std::vector<float> floats(count);
  for (float& each : floats) each = least + (most - least) * Between(0, 65535) / 65535;
  return floats;
}

Extents RandomNetwork::Picture() {
  return {Between(0, 3) == 0 ? 2 : 1, Between(1, 12), Between(1, 12),
          Between(0, 1) ? 4 * Between(1, 8) : Between(1, 22)};
}

Extents RandomNetwork::AnyExtents() {
  Extents extents(Between(1, 5));
  for (int64_t& extent : extents) extent = Between(1, 5);
  extents.back() = Picture().back();
  return extents;
}

ValueId RandomNetwork::Input(const Extents& extents) {
  return ValueOrThrow(network.AddInput(extents));
}

ValueId RandomNetwork::Constant(const Extents& extents, float least, float most) {
  return ValueOrThrow(network.AddConstant(extents, Floats(Product(extents), least, most)));
}

ValueId RandomNetwork::Add(Operation operation, std::vector<ValueId> inputs) {
  return ValueOrThrow(network.Add(std::move(operation), std::move(inputs)));
}

ValueId RandomNetwork::Apply(Function function, std::vector<ValueId> inputs) {
  return Add(Map{function}, std::move(inputs));
}

void RandomNetwork::Output(ValueId value) { network.outputs.push_back({value, ExtentsOf(value)}); }

// A constant's spare lanes are zero.
ValueId RandomNetwork::Poisoned(ValueId x) {
  Extents channels(ExtentsOf(x).size(), 1);
  channels.back() = ExtentsOf(x).back();
  const ValueId ones = Constant(channels, 1, 1);
  return Apply(Function::kDivide, {Apply(Function::kMultiply, {x, ones}), ones});
}

ValueId RandomNetwork::Convolve(ValueId x, int64_t outputs, const Window& window, int64_t groups) {
  const Extents filter = {outputs, window[0].size, window[1].size, ExtentsOf(x).back() / groups};
  const float size = 1.5f / std::sqrt(1.0f * Product(filter) / outputs);
  return Add(Conv{window, groups}, {x, Constant(filter, -size, size), Constant({outputs})});
}

Window RandomNetwork::WindowFor(ValueId x) {
  Window window;
  for (int axis = 1; Sweep & sweep : window) {
    const int64_t extent = ExtentsOf(x)[axis++];
    sweep.size = Between(1, Between(0, 3) == 0 ? 5 : 3);
    sweep.stride = Between(0, 2) == 0 ? Between(2, 3) : 1;
    sweep.dilation = Between(0, 3) == 0 && extent > 2 ? Between(2, 3) : 1;
    const int reach = (sweep.size - 1) * sweep.dilation;
    sweep.before = Between(0, 1) ? Between(0, reach) : 0;
    sweep.after =
        std::max<int64_t>(Between(0, 1) ? Between(0, reach) : 0, reach + 1 - extent - sweep.before);
  }
  return window;
}

ValueId RandomNetwork::FullConv(ValueId x) {
  const Window window = Between(0, 1) ? Window() : WindowFor(x);
  return Convolve(x, Picture().back(), window);
}

ValueId RandomNetwork::DepthwiseConv(ValueId x) {
  return Convolve(x, ExtentsOf(x).back(), WindowFor(x), ExtentsOf(x).back());
}

ValueId RandomNetwork::GroupedConv(ValueId x) {
  const int64_t channels = ExtentsOf(x).back();
  int64_t groups = std::min<int64_t>(Between(2, 12), channels);
  while (channels % groups != 0) ++groups;
  const Window window = WindowFor(x);
  return Convolve(x, groups * Between(1, 5), window, groups);
}

ValueId RandomNetwork::AnyPool(ValueId x) {
  return Add(Pool{static_cast<Pool::Kind>(Between(0, 2)), WindowFor(x)}, {x});
}

ValueId RandomNetwork::AnyResize(ValueId x) {
  Resize resize;
  for (int axis = 1; Resize::Axis & map : resize.axes) {
    map.extent = Between(1, 16);
    map.step = 1.0f * ExtentsOf(x)[axis++] / map.extent;
    map.start = Between(0, 1) ? map.step / 2 - 0.5f : 0;
  }
  return Add(resize, {x});
}

ValueId RandomNetwork::AnyReduce(ValueId x) {
  const int last = AxisOf(x);
  return Add(Reduce{static_cast<Reduce::Kind>(Between(0, 3)), Between(0, last), last}, {x});
}

ValueId RandomNetwork::AnyReshape(ValueId x) {
  Extents extents(Between(1, 5), 1);
  int64_t rest = Product(ExtentsOf(x));
  if (Between(0, 2) == 0) rest /= extents.back() = ExtentsOf(x).back();
  const int axes = std::ssize(extents) - (extents.back() > 1 && extents.size() > 1);
  if (rest % 4 == 0 && axes == std::ssize(extents) && Between(0, 1)) {
    extents.back() *= 4;
    rest /= 4;
  }
  for (int64_t factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) extents[Between(0, axes - 1)] *= factor;
  }
  return Add(Reshape{extents}, {x});
}

ValueId RandomNetwork::AnyTranspose(ValueId x) {
  std::vector<int> order(ExtentsOf(x).size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end() - Between(0, 1), random_);
  return Add(Transpose{order}, {x});
}

ValueId RandomNetwork::AnyGather(ValueId x) {
  Gather gather = {AxisOf(x)};
  const int extent = ExtentsOf(x)[gather.axis], kind = Between(0, 3);
  const int start = Between(0, extent - 1) / (kind == 0 ? 4 : 1) * (kind == 0 ? 4 : 1);
  const int step = kind == 0 ? 1 : Between(1, 2) * (Between(0, 1) ? 1 : -1);
  const int repeats = kind == 2 ? Between(2, 3) : 1, most = Between(1, 20);
  for (int i = start; i >= 0 && i < extent && std::ssize(gather.indices) < most; i += step) {
    gather.indices.insert(gather.indices.end(), repeats, i);
  }
  for (int i = 0; kind == 3 && i < 5; ++i) gather.indices.push_back(Between(0, extent - 1));
  return Add(gather, {x});
}

ValueId RandomNetwork::AnyPad(ValueId x) {
  return Add(Pad{AxisOf(x), Between(0, 4), Between(0, 6), Between(0, 1) ? 0 : -0.5f}, {x});
}

ValueId RandomNetwork::AnyConcat(ValueId x) {
  const int axis = AxisOf(x);
  Extents other = ExtentsOf(x);
  other[axis] = Between(0, 1) ? 4 : Between(1, 6);
  std::vector<ValueId> parts = {x, Constant(other), Apply(Function::kNegate, {x})};
  std::shuffle(parts.begin(), parts.end(), random_);
  parts.resize(Between(2, 3));
  return Add(Concat{axis}, parts);
}

ValueId RandomNetwork::AnyMap(ValueId x) {
  using enum Function;
  const Extents extents = ExtentsOf(x);
  const auto fits = [](int64_t own, int64_t wanted) { return own == 1 || own == wanted; };
  Extents repeated = extents;
  for (int64_t& extent : repeated) extent = Between(0, 1) ? 1 : extent;
  ValueId other = Constant(repeated);
  for (ValueId id = 0; id < x; ++id) {
    if (std::ranges::equal(ExtentsOf(id), extents, fits) && Between(0, 1)) other = id;
  }
  constexpr Function kUnary[] = {kRelu, kHardSwish, kTanh, kAbs};
  constexpr Function kBinary[] = {kAdd, kMultiply, kPrelu, kSubtract, kMax};
  const int kind = Between(0, 4);
  if (kind == 0) return Apply(kMultiply, {x, Apply(kSigmoid, {x})});
  if (kind == 1) return Apply(kUnary[Between(0, 3)], {x});
  const Function function = kBinary[Between(0, 4)];
  return Between(0, 1) ? Apply(function, {x, other}) : Apply(function, {other, x});
}

int RandomNetwork::AxisOf(ValueId x) {
  const int last = std::ssize(ExtentsOf(x)) - 1;
  return Between(0, 1) ? last : Between(0, last);
}

}  // namespace weft::internal::network
