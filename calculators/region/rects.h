// Helpers for the calculators that work on regions, such as Rect and NormalizedRect messages.

#ifndef WEFT_CALCULATORS_REGION_RECTS_H_
#define WEFT_CALCULATORS_REGION_RECTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/common/ports.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal {

using mediapipe::NormalizedRect;
using mediapipe::Rect;

inline void Place(NormalizedRect& rect, Vec2 center, Vec2 size) {
  rect.set_x_center(center.x);
  rect.set_y_center(center.y);
  rect.set_width(size.x);
  rect.set_height(size.y);
}

// Drops fractions and saturates. NaN is 0.
inline void Place(Rect& rect, Vec2 center, Vec2 size) {
  const auto whole = [](double value) {
    return std::isnan(value) ? 0
                             : static_cast<int>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
  };
  rect.set_x_center(whole(center.x));
  rect.set_y_center(whole(center.y));
  rect.set_width(whole(size.x));
  rect.set_height(whole(size.y));
}

// Their intersection over union, as if they had no rotation.
inline float Overlap(const NormalizedRect& one, const NormalizedRect& other) {
  return IntersectionOverUnion(Box::About(Vec2::CenterOf(one), Vec2::SizeOf(one)),
                               Box::About(Vec2::CenterOf(other), Vec2::SizeOf(other)));
}

// The upright box around some landmarks or keypoints.
Box HullOf(const auto& points) {
  Box hull = Box::Nothing();
  for (const auto& point : points) hull.Include(Vec2::Of(point));
  return hull;
}

// Maps fractions of a region to fractions of its picture. The arguments are in pixels. Keep the
// order of the operations: calculators/image/model_region.h says why.
inline Matrix MatrixOfRegion(Vec2 center, Vec2 size, Turn turn, Vec2 picture) {
  const Vec2 unit = Vec2{1, 1} / picture;
  const Vec2 across = turn({size.x, 0}), down = turn({0, size.y});
  const Vec2 corner = center - (across + down) / 2;
  return AffineMatrix(across * unit, down * unit, corner * unit, size.x * unit.x);
}

// A node that takes one rectangle or a list, of either kind.
class RectReader : public Node {
 public:
  static constexpr Input<Rect>::Optional kRect{
      "RECT",
      "One rectangle, in pixels. Connect exactly one of RECT, RECTS, NORM_RECT and NORM_RECTS."};
  static constexpr Input<std::vector<Rect>>::Optional kRects{"RECTS",
                                                             "A list of rectangles, in pixels."};
  static constexpr Input<NormalizedRect>::Optional kNormRect{
      "NORM_RECT", "One rectangle, in fractions of the picture."};
  static constexpr Input<std::vector<NormalizedRect>>::Optional kNormRects{
      "NORM_RECTS", "A list of rectangles, in fractions of the picture."};

 protected:
  static absl::Status CheckRectInputs(CalculatorContract* cc) {
    return NeedOneInput(cc, {"RECT", "RECTS", "NORM_RECT", "NORM_RECTS"});
  }

  // Calls `use` with the Rect or NormalizedRect, or the vector of them, that came in, if any did.
  static void VisitRects(CalculatorContext* cc, auto use) {
    if (!kRect(cc).IsEmpty()) use(*kRect(cc));
    if (!kRects(cc).IsEmpty()) use(*kRects(cc));
    if (!kNormRect(cc).IsEmpty()) use(*kNormRect(cc));
    if (!kNormRects(cc).IsEmpty()) use(*kNormRects(cc));
  }

  // Calls `use` with each rectangle of what VisitRects gave.
  static void ForEachRect(auto& rects, auto use) {
    if constexpr (requires { rects.begin(); }) {
      std::ranges::for_each(rects, use);
    } else {
      use(rects);
    }
  }
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_REGION_RECTS_H_
