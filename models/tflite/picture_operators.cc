#include "weft/models/tflite/picture_operators.h"

#include <algorithm>
#include <cmath>

#include "weft/models/network/stored_numbers.h"

namespace weft::internal::tflite {
namespace {

using namespace network;

// How an operator's window moves. The format gives what is across before what is down.
struct Stepping {
  // From the first three options.
  static Stepping Of(const Node& node) {
    const int padding = node.Option<uint8_t>(0);
    Require(padding == 0 || padding == 1);
    return {padding == 0, node.Option<int>(1), node.Option<int>(2)};
  }

  // From the first three numbers of a custom operator.
  static Stepping Of(const Integers& numbers) {
    Require(numbers[0] == 1 || numbers[0] == 2);
    return {numbers[0] == 1, numbers[1], numbers[2]};
  }

  Window Over(const Integers& picture, int64_t height, int64_t width, int64_t dilation_down = 1,
              int64_t dilation_across = 1) const {
    Require(picture.size() == 4);
    const Window window = {{{height, down, dilation_down}, {width, across, dilation_across}}};
    const Window padded = {PaddedToSame(window[0], picture[1]),
                           PaddedToSame(window[1], picture[2])};
    return pads ? padded : window;
  }

  bool pads;
  int64_t across;
  int64_t down;
};

// The options from `activation` on are that, and the dilations across and down.
Terms Convolve(const Node& node, const Term& weights, int activation) {
  const Term& x = node[0];
  const Window window =
      Stepping::Of(node).Over(x.shape, weights.extent(1), weights.extent(2),
                              node.Option(activation + 2, 1), node.Option(activation + 1, 1));
  Require(weights.size() > 0);
  const Term sums =
      Convolved(x, weights, node.inputs.optional(2), window, x.shape[3] / weights.extent(3));
  return {Activated(sums, node.Option<int8_t>(activation))};
}

// Undoes the windows of a convolution over a picture of `shape`.
Term ConvolveBack(const Term& x, const Term& weights, const std::optional<Term>& bias,
                  const Stepping& stepping, const Integers& shape) {
  Window window = stepping.Over(shape, weights.extent(1), weights.extent(2));
  for (int axis = 1; Sweep & sweep : window) {
    const int64_t reach = (x.extent(axis) - 1) * sweep.stride + sweep.size;
    const int64_t spare = sweep.before + shape[axis++] - reach;
    Require(spare + sweep.after >= 0 && spare + sweep.after < sweep.stride);
    sweep.after = -spare;
  }
  return TransposeConvolved(x, weights, bias, window, 1);
}

Terms Pooling(const Node& node, Pool::Kind kind) {
  enum { kWidth = 3, kHeight, kActivation };
  const Window window =
      Stepping::Of(node).Over(node[0].shape, node.Option<int>(kHeight), node.Option<int>(kWidth));
  return {Activated(Pooled(node[0], kind, window), node.Option<int8_t>(kActivation))};
}

// How a resize of `x` maps the indices of one axis.
Resize::Axis ResizedAxis(const Node& node, int axis, bool aligns_corners, bool has_centers) {
  const Integers size = node[1].bounded_integers();
  Require(node[0].rank() == 4 && size.size() == 2 && size[axis - 1] >= 1);
  if (aligns_corners && has_centers) Refuse("it aligns both corners and centres");
  const int64_t from = node[0].shape[axis], to = size[axis - 1];
  const int ends = aligns_corners && to > 1 ? 1 : 0;
  const float step = static_cast<float>(from - ends) / (to - ends);
  return {to, step, has_centers ? step / 2 - 0.5f : 0};
}

Integers StructOf(const Node& node, int64_t fields) {
  Require(std::ssize(node.attributes) >= 4 * fields, "its attributes are corrupt");
  return StoredNumbers<int64_t, int32_t>(node.attributes, fields);
}

// Of windows that lie side by side.
Stepping Blocks(const Node& node) {
  enum { kWidth = 3, kHeight, kActivation };
  const Integers numbers = StructOf(node, kActivation + 1);
  const Stepping stepping = Stepping::Of(numbers);
  if (numbers[kWidth] != stepping.across || numbers[kHeight] != stepping.down ||
      numbers[kActivation] != 0) {
    Refuse("its windows overlap, or it has a fused activation");
  }
  return stepping;
}

}  // namespace

Terms Conv2d(const Node& node) { return Convolve(node, node[1], 3); }

Terms DepthwiseConv2d(const Node& node) {
  return Convolve(node, node[1].Transposed({3, 1, 2, 0}), 4);
}

Terms TransposeConv(const Node& node) {
  const Term sums = ConvolveBack(node[2], node[1], node.inputs.optional(3), Stepping::Of(node),
                                 node[0].bounded_integers());
  return {Activated(sums, node.Option<int8_t>(3))};
}

Terms AveragePool(const Node& node) { return Pooling(node, Pool::Kind::kAverage); }

Terms MaxPool(const Node& node) { return Pooling(node, Pool::Kind::kMax); }

Terms ResizeBilinear(const Node& node) {
  const auto axis = [&](int i) { return ResizedAxis(node, i, node.Flag(2), node.Flag(3)); };
  return {Resized(node[0], {{axis(1), axis(2)}})};
}

Terms ResizeNearest(const Node& node) {
  const bool aligns_corners = node.Flag(0), has_centers = node.Flag(1);
  Term result = node[0];
  for (const int axis : {1, 2}) {
    const Resize::Axis map = ResizedAxis(node, axis, aligns_corners, has_centers);
    result = result.Gathered(axis, map.extent, [&](int64_t i) {
      const float at = (i + (has_centers ? 0.5f : 0)) * map.step;
      return std::min<int64_t>(aligns_corners ? std::round(at) : at, node[0].shape[axis] - 1);
    });
  }
  return {result};
}

Terms TransposeConvWithBias(const Node& node) {
  const Integers numbers = StructOf(node, node.attributes.size() > 12 ? 4 : 3);
  if (numbers.size() > 3 && numbers[3] != 0) Refuse("it has an unsupported fused activation");
  const Stepping stepping = Stepping::Of(numbers);
  const auto extent = [&](int axis, int64_t stride) {
    const int64_t last = stepping.pads ? stride : node[1].extent(axis);
    return Bounded((node[0].extent(axis) - 1) * stride + last);
  };
  return {ConvolveBack(node[0], node[1], node.inputs.optional(2), stepping,
                       {1, extent(1, stepping.down), extent(2, stepping.across), 1})};
}

Terms MaxPoolWithIndices(const Node& node) {
  const Stepping blocks = Blocks(node);
  const Window window = blocks.Over(node[0].shape, blocks.down, blocks.across);
  if (node[0].shape[1] % blocks.down != 0 || node[0].shape[2] % blocks.across != 0) {
    Refuse("its windows do not divide its picture");
  }
  return {Pooled(node[0], Pool::Kind::kMax, window), Pooled(node[0], Pool::Kind::kArgMax, window)};
}

Terms MaxUnpool(const Node& node) {
  const Stepping blocks = Blocks(node);
  const Term& places = node[1];
  const Pool pool = {Pool::Kind::kArgMax,
                     {{{blocks.down, blocks.down}, {blocks.across, blocks.across}}}};
  if (places.is_constant() || (*places.draft)[places].operation != Operation(pool)) {
    Refuse("its indices are not those of a matching pooling");
  }
  return {Unpooled(node[0], places, blocks.down, blocks.across)};
}

}  // namespace weft::internal::tflite
