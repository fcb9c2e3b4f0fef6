// ONNX's Resize, which scales any axes by one of several filters.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "weft/models/network/composites.h"
#include "weft/models/onnx/picture_operators.h"

namespace weft::internal::onnx {
namespace {

using namespace network;

enum class Coordinates { kAsymmetric, kCenters, kSymmetric, kTorch, kTensorFlow, kCorners };
enum class Rounding { kDown, kUp, kHalfDown, kHalfUp };

// The place of `name` among `names`, which are in the order of `Choice`.
template <typename Choice>
Choice Chosen(std::string_view name, std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) Refuse("it has the mode " + std::string(name));
  return static_cast<Choice>(found - names.begin());
}

// What becomes of one axis.
struct Scaling {
  bool changes() const { return to != from || scale != 1; }

  // Where in the input the result's index `i` lies. It is in float32, as an engine has it, since
  // the last bit can choose the nearest neighbour.
  float Source(int64_t i) const {
    using enum Coordinates;
    if (coordinates == kAsymmetric) return i / scale;
    if (coordinates == kTensorFlow) return (i + 0.5f) / scale;
    if ((coordinates == kTorch || coordinates == kCorners) && to == 1) return 0;
    if (coordinates == kCorners) return static_cast<float>(i) * (from - 1) / (to - 1);
    const float offset = coordinates == kSymmetric ? from / 2.0f * (1 - to / (scale * from)) : 0;
    return offset + (i + 0.5f) / scale - 0.5f;
  }

  Resize::Axis Linear() const {
    if (!changes()) return {to, 1, 0};
    return {to, coordinates == Coordinates::kCorners ? Source(1) : 1 / scale, Source(0)};
  }

  Coordinates coordinates;
  int64_t from;
  int64_t to;
  float scale = 1;
};

std::vector<Scaling> ScalingsOf(Node& node) {
  const Term& x = node[0];
  const bool is_old = node.opset() < 11;
  const auto coordinates = Chosen<Coordinates>(
      node.Text("coordinate_transformation_mode", is_old ? "asymmetric" : "half_pixel"),
      {"asymmetric", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
       "tf_half_pixel_for_nn", "align_corners"});
  node.Has("extrapolation_value");  // Like the input `roi`, it is only for a mode that crops.
  enum class Aspect { kStretch, kNotLarger, kNotSmaller };
  const auto aspect = Chosen<Aspect>(node.Text("keep_aspect_ratio_policy", "stretch"),
                                     {"stretch", "not_larger", "not_smaller"});
  const Integers axes = node.List("axes", Sequence(0, x.rank()));
  const std::optional<Term> given_scales = node.InputOr(is_old ? 1 : 2, "scales");
  const std::span floats = given_scales ? given_scales->floats() : std::span<const float>();
  std::vector<float> scales(floats.begin(), floats.end());
  const Integers sizes = scales.empty() ? node[3].bounded_integers() : Integers();
  Require(x.size() > 0 && !axes.empty() && scales.size() + sizes.size() == axes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    scales.push_back(static_cast<float>(sizes[i]) / x.extent(axes[i]));
  }
  if (!sizes.empty() && aspect != Aspect::kStretch) {
    const auto [least, most] = std::ranges::minmax(scales);
    std::ranges::fill(scales, aspect == Aspect::kNotLarger ? least : most);
  }

  std::vector<Scaling> scalings;
  for (const int64_t extent : x.shape) scalings.push_back({coordinates, extent, extent});
  for (size_t i = 0; i < axes.size(); ++i) {
    Scaling& scaling = scalings[x.Axis(axes[i])];
    const float exact = scales[i] * scaling.from;
    Require(exact > 0 && exact <= kMaxElements);
    scaling.scale = scales[i];
    scaling.to = sizes.empty() ? exact : std::round(exact);
    if (!sizes.empty() && aspect == Aspect::kStretch) scaling.to = sizes[i];
    Require(scaling.to >= 1);
  }
  return scalings;
}

Term Nearest(const Term& x, int axis, const Scaling& scaling, Rounding rounding) {
  return x.Gathered(axis, scaling.to, [&](int64_t i) {
    const float at = scaling.Source(i);
    const float rounded[] = {std::floor(at), std::ceil(at), std::ceil(at - 0.5f), std::round(at)};
    return std::clamp<int64_t>(rounded[static_cast<int>(rounding)], 0, scaling.from - 1);
  });
}

struct Filter {
  float WeightAt(float distance) const {
    const float d = std::abs(distance);
    if (!is_cubic) return std::max(1 - d, 0.0f);
    if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? ((d - 5) * d + 8) * d * a - 4 * a : 0;
  }

  bool is_cubic;
  float a;                // The cubic's slope at a distance of 1.
  bool antialiases;       // It then widens as the picture shrinks.
  bool excludes_outside;  // Else the edge repeats.
};

// A weighted sum of neighbours along one axis.
Term Filtered(const Term& x, int axis, const Scaling& scaling, const Filter& filter) {
  const float width = filter.antialiases ? std::max(1 / scaling.scale, 1.0f) : 1;
  const int64_t reach = Bounded(std::ceil(width * (filter.is_cubic ? 2 : 1)));
  Integers shape(x.rank(), 1);
  shape[axis] = scaling.to;
  Terms weights, neighbours;
  for (int64_t offset = 1 - reach; offset <= reach; ++offset) {
    const auto index = [&](int64_t i) -> int64_t { return std::floor(scaling.Source(i)) + offset; };
    const auto inside = [&](int64_t i) {
      return std::clamp<int64_t>(index(i), 0, scaling.from - 1);
    };
    neighbours.push_back(x.Gathered(axis, scaling.to, inside));
    std::vector<float> shares(scaling.to);
    for (int64_t i = 0; i < scaling.to; ++i) {
      if (filter.excludes_outside && index(i) != inside(i)) continue;
      shares[i] = filter.WeightAt((index(i) - scaling.Source(i)) / width);
    }
    weights.push_back(x.draft->Constant(shape, std::move(shares)));
  }
  const Term total = Folded(Function::kAdd, weights);
  for (size_t i = 0; i < weights.size(); ++i) neighbours[i] = neighbours[i] * (weights[i] / total);
  return Folded(Function::kAdd, neighbours);
}

}  // namespace

Terms WriteResize(Node& node) {
  enum class Mode { kNearest, kLinear, kCubic };
  const auto mode = Chosen<Mode>(node.Text("mode", "nearest"), {"nearest", "linear", "cubic"});
  const auto rounding = Chosen<Rounding>(
      node.Text("nearest_mode", node.opset() < 11 ? "floor" : "round_prefer_floor"),
      {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"});
  const Filter filter = {mode == Mode::kCubic, node.Real("cubic_coeff_a", -0.75f),
                         node.Integer("antialias", 0) != 0,
                         node.Integer("exclude_outside", 0) != 0};
  const std::vector<Scaling> axes = ScalingsOf(node);
  Term x = node[0];
  if (std::ranges::all_of(axes, [](const Scaling& axis) { return axis.to == axis.from; }))
    return {x};

  if (mode == Mode::kLinear && !filter.antialiases && x.rank() == 4 && !axes[0].changes()) {
    if (!axes[1].changes()) {
      const Resize resize = {{axes[2].Linear(), axes[3].Linear()}};
      return {AxisMoved(Resized(AxisMoved(x, 1, 3), resize), 3, 1)};
    }
    if (!axes[3].changes()) return {Resized(x, {{axes[1].Linear(), axes[2].Linear()}})};
  }
  for (int i = 0; i < x.rank(); ++i) {
    if (!axes[i].changes()) continue;
    if (mode == Mode::kNearest && node.opset() < 11 && axes[i].scale < 1) {
      Refuse("its version does not say which neighbour is nearest");
    }
    x = mode == Mode::kNearest ? Nearest(x, i, axes[i], rounding) : Filtered(x, i, axes[i], filter);
  }
  return {x};
}

}  // namespace weft::internal::onnx
