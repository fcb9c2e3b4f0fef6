#include "weft/models/onnx/picture_operators.h"

#include <algorithm>
#include <utility>

#include "weft/models/network/composites.h"

namespace weft::internal::onnx {
namespace {

using namespace network;

// A picture of one dimension becomes a row.
Term ChannelsLast(const Term& x) {
  if (x.rank() != 3 && x.rank() != 4) Refuse("its pictures have other than 1 or 2 dimensions");
  return (x.rank() == 3 ? Unsqueezed(x, {2}) : x).Transposed({0, 2, 3, 1});
}

// Back to the layout of the node's input.
Terms ChannelsFirst(const Node& node, const Term& picture) {
  const Term result = picture.Transposed({0, 3, 1, 2});
  return {node[0].rank() == 3 ? Squeezed(result, {2}) : result};
}

// An attribute with `count` numbers for each dimension, as it would be for two dimensions.
Integers PerDimension(Node& node, std::string_view name, int64_t absent, int count = 1) {
  const size_t size = count * (node[0].rank() - 2);
  Integers given = node.List(name, Integers(size, absent));
  Require(given.size() == size);
  if (node[0].rank() == 4) return given;
  Integers widened;
  for (const int64_t number : given) widened.insert(widened.end(), {absent, number});
  return widened;
}

enum class Padding { kGiven, kNone, kMoreAfter, kMoreBefore };

Padding PaddingOf(Node& node) {
  const std::string_view name = node.Text("auto_pad", "NOTSET");
  if (name == "SAME_UPPER") return Padding::kMoreAfter;
  if (name == "SAME_LOWER") return Padding::kMoreBefore;
  if (name == "VALID") return Padding::kNone;
  Require(name == "NOTSET" || name.empty());
  return Padding::kGiven;
}

// Without any automatic padding.
Window GivenWindow(Node& node, const Integers& size) {
  const Integers strides = PerDimension(node, "strides", 1);
  const Integers dilations = PerDimension(node, "dilations", 1);
  const Integers pads = PerDimension(node, "pads", 0, 2);
  Require(!node.Has("kernel_shape") || PerDimension(node, "kernel_shape", 1) == size);
  Require(PaddingOf(node) == Padding::kGiven || pads == Integers(4, 0));
  Require(std::ranges::min(strides) >= 1 && std::ranges::min(dilations) >= 1 &&
          std::ranges::min(size) >= 1 && std::ranges::min(pads) >= 0);
  const auto sweep = [&](int i) {
    Bounded(size[i] * dilations[i]);
    return Sweep{size[i], strides[i], dilations[i], pads[i], pads[2 + i]};
  };
  return {sweep(0), sweep(1)};
}

Window WindowOver(Node& node, const Term& picture, const Integers& size) {
  Window window = GivenWindow(node, size);
  const Padding padding = PaddingOf(node);
  if (padding == Padding::kGiven || padding == Padding::kNone) return window;
  for (int axis = 1; Sweep & sweep : window) {
    sweep = PaddedToSame(sweep, picture.shape[axis++]);
    if (padding == Padding::kMoreBefore) std::swap(sweep.before, sweep.after);
  }
  return window;
}

Window PoolWindow(Node& node, const Term& picture) {
  Require(node.Has("kernel_shape"));
  return WindowOver(node, picture, PerDimension(node, "kernel_shape", 1));
}

// In ceil_mode there is a last window that overhangs the padding, unless it would start there.
Window WithOverhang(Node& node, const Term& picture, Window window) {
  if (node.Integer("ceil_mode", 0) == 0) return window;
  for (int axis = 1; Sweep & sweep : window) {
    const int64_t end = sweep.before + picture.shape[axis++];
    const int64_t room = end + sweep.after - (sweep.size - 1) * sweep.dilation - 1;
    const int64_t last_start =
        std::max<int64_t>(room + sweep.stride - 1, 0) / sweep.stride * sweep.stride;
    if (last_start < end) sweep.after += last_start - room;
  }
  return window;
}

// How many taps of each of `count` windows lie on the picture or its padding.
Term TapCounts(Draft& draft, const Sweep& sweep, int64_t extent, int64_t count) {
  draft.Spend(count);
  std::vector<float> taps(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t room = sweep.before + extent + sweep.after - i * sweep.stride;
    taps[i] = std::min(sweep.size, (room + sweep.dilation - 1) / sweep.dilation);
  }
  if (taps.front() == taps.back()) return draft.Scalar(taps[0]);
  return draft.Constant({count}, std::move(taps));
}

// Whether channels are [C, down, across] and not [down, across, C].
bool HasChannelsOutermost(Node& node) {
  const std::string_view mode = node.Text("mode", "DCR");
  Require(node[0].rank() == 4 && (mode == "DCR" || mode == "CRD"));
  return mode == "CRD";
}

}  // namespace

Terms WriteConv(Node& node) {
  const Term x = ChannelsLast(node[0]), weights = ChannelsLast(node[1]);
  const Window window = WindowOver(node, x, {weights.shape[1], weights.shape[2]});
  return ChannelsFirst(
      node, Convolved(x, weights, node.inputs().optional(2), window, node.Integer("group", 1)));
}

Terms WriteConvTranspose(Node& node) {
  const Term x = ChannelsLast(node[0]), given = ChannelsLast(node[1]);  // [C, H, W, O / groups].
  const int64_t groups = node.Integer("group", 1), height = given.shape[1], width = given.shape[2];
  Require(groups >= 1);
  const Term weights = given.Reshaped({groups, -1, height, width, given.shape[3]})
                           .Transposed({0, 4, 2, 3, 1})
                           .Reshaped({groups * given.shape[3], height, width, -1});
  Window window = GivenWindow(node, {height, width});
  const Integers extra = PerDimension(node, "output_padding", 0);
  const Integers wanted = PerDimension(node, "output_shape", 1);
  const Padding padding = PaddingOf(node);
  const bool has_shape = !node.List("output_shape").empty();
  for (const int i : {0, 1}) {
    Sweep& sweep = window[i];
    if (has_shape || padding == Padding::kMoreAfter || padding == Padding::kMoreBefore) {
      const int64_t extent = x.shape[1 + i];
      const int64_t whole =
          (extent - 1) * sweep.stride + (sweep.size - 1) * sweep.dilation + 1 + extra[i];
      const int64_t cut = whole - (has_shape ? wanted[i] : extent * sweep.stride);
      if (cut < 0) Refuse("its result is larger than its windows reach");
      sweep.before = padding == Padding::kMoreAfter ? cut / 2 : cut - cut / 2;
      sweep.after = cut - sweep.before;
    }
    sweep.after -= extra[i];
  }
  return ChannelsFirst(node,
                       TransposeConvolved(x, weights, node.inputs().optional(2), window, groups));
}

Terms WriteMaxPool(Node& node) {
  node.Has("storage_order");  // Of the indices, which are left out.
  const Term x = ChannelsLast(node[0]);
  const Window window = WithOverhang(node, x, PoolWindow(node, x));
  return ChannelsFirst(node, Pooled(x, Pool::Kind::kMax, window));
}

Terms WriteAveragePool(Node& node) {
  const Term x = ChannelsLast(node[0]);
  const Window given = PoolWindow(node, x), window = WithOverhang(node, x, given);
  const auto pads = [](const Sweep& sweep) { return sweep.before + sweep.after > 0; };
  if (node.Integer("count_include_pad", 0) == 0 || std::ranges::none_of(given, pads)) {
    return ChannelsFirst(node, Pooled(x, Pool::Kind::kAverage, window));
  }
  const Term sums = Pooled(x, Pool::Kind::kSum, window);
  const auto taps = [&](int axis) {
    return TapCounts(node.draft(), given[axis - 1], x.shape[axis], sums.shape[axis]);
  };
  return ChannelsFirst(node, sums / (taps(1).Reshaped({-1, 1, 1}) * taps(2).Reshaped({-1, 1})));
}

Terms WriteDepthToSpace(Node& node) {
  const int64_t block = node.Integer("blocksize", 0);
  Require(block >= 1);
  const int64_t groups = HasChannelsOutermost(node) ? node[0].shape[1] / (block * block) : 1;
  return ChannelsFirst(node, DepthToSpace(ChannelsLast(node[0]), block, block, groups));
}

Terms WriteSpaceToDepth(Node& node) {
  if (HasChannelsOutermost(node)) Refuse("it has the mode CRD");
  return ChannelsFirst(node, SpaceToDepth(ChannelsLast(node[0]), node.Integer("blocksize", 0)));
}

}  // namespace weft::internal::onnx
