// Turns shapes into runs of pixels. Nothing is anti-aliased, so every back end paints the same.

#ifndef WEFT_CALCULATORS_ANNOTATION_SKETCH_H_
#define WEFT_CALCULATORS_ANNOTATION_SKETCH_H_

#include <span>
#include <vector>

#include "weft/calculators/image/ops/paint.h"

namespace weft::internal::image {

// In pixels, whose centres are at whole numbers.
struct Point {
  double x = 0;
  double y = 0;
};

// Whatever falls outside the picture is cut off at no cost. A shape is left out if one of its
// numbers is not finite.
class Sketch {
 public:
  explicit Sketch(Size size) : size_(size) {}

  Size size() const { return size_; }

  // The pixels of row y whose centres are from `left` to `right`.
  void Row(int y, double left, double right, Rgb color);
  void Disc(Point center, double radius, Rgb color);
  // With round ends.
  void Line(Point from, Point to, double thickness, Rgb color);
  // Starts with a dash. Dashes and gaps grow with the thickness.
  void DashedLine(Point from, Point to, double thickness, Rgb color);
  void Outline(std::span<const Point> corners, double thickness, Rgb color);
  void FillConvex(std::span<const Point> corners, Rgb color);

  std::span<const Stroke> strokes() const { return strokes_; }

 private:
  Size size_;
  std::vector<Stroke> strokes_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_ANNOTATION_SKETCH_H_
