#include "weft/calculators/annotation/draw.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "weft/calculators/image/picture_ports.h"

namespace weft::internal::image {
namespace {

using Annotation = mediapipe::RenderAnnotation;

// Rounds `pixels` and clamps it. NaN gives `least`.
int WholePixels(double pixels, int least, int most) {
  return pixels >= least ? static_cast<int>(std::min<double>(std::round(pixels), most)) : least;
}

int ThicknessOf(double thickness) { return WholePixels(thickness, 1, 32767); }

Point PixelAt(double x, double y, bool normalized, Size size) {
  if (!normalized) return {std::trunc(x), std::trunc(y)};
  return {std::round(x * size.width), std::round(y * size.height)};
}

const mediapipe::Color& ColorOf(const Annotation& annotation) {
  if (annotation.filled_rectangle().has_fill_color())
    return annotation.filled_rectangle().fill_color();
  if (annotation.filled_oval().has_fill_color()) return annotation.filled_oval().fill_color();
  const Annotation::FilledRoundedRectangle& rounded = annotation.filled_rounded_rectangle();
  return rounded.has_fill_color() ? rounded.fill_color() : annotation.color();
}

class ShapeDrawer {
 public:
  ShapeDrawer(const Annotation& annotation, Sketch& sketch)
      : sketch_(sketch),
        color_(RgbOf(ColorOf(annotation))),
        thickness_(ThicknessOf(annotation.thickness())) {}

  enum class Corners { kRadius, kOval };
  enum class Inside { kEmpty, kFilled };

  void Box(const Annotation::Rectangle& box, Inside inside, int radius = 0,
           Corners corners = Corners::kRadius) {
    if (box.ByteSizeLong() == 0) return;  // Stands for a box outside the picture.
    const Point a = PixelAt(box.left(), box.top(), box.normalized(), sketch_.size());
    const Point b = PixelAt(box.right(), box.bottom(), box.normalized(), sketch_.size());
    const Point half = {std::abs(b.x - a.x) / 2, std::abs(b.y - a.y) / 2};
    const double fitting = std::min({std::max(radius, 0) * 1.0, half.x, half.y});
    std::vector<Point> outline =
        RoundedOutline(half, corners == Corners::kOval ? half : Point{fitting, fitting});
    const double cos = std::cos(box.rotation()), sin = std::sin(box.rotation());
    for (Point& p : outline) {
      p = {(a.x + b.x) / 2 + cos * p.x - sin * p.y, (a.y + b.y) / 2 + sin * p.x + cos * p.y};
    }
    if (inside == Inside::kFilled) return sketch_.FillConvex(outline, color_);
    sketch_.Outline(outline, thickness_, color_);
    if (box.has_top_left_thickness()) {
      sketch_.Disc(outline[0], ThicknessOf(box.top_left_thickness()), color_);
    }
  }

  void Dot(const Annotation::Point& point) {
    sketch_.Disc(PixelAt(point.x(), point.y(), point.normalized(), sketch_.size()), thickness_,
                 color_);
  }

  void Line(const Annotation::Line& line) {
    const auto [from, to] = EndsOf(line);
    if (line.line_type() == Annotation::Line::DASHED)
      return sketch_.DashedLine(from, to, thickness_, color_);
    sketch_.Line(from, to, thickness_, color_);
  }

  void Arrow(const Annotation::Arrow& arrow) {
    constexpr double kTip = 0.2;
    const auto [from, to] = EndsOf(arrow);
    const Point back = {(from.x - to.x) * kTip, (from.y - to.y) * kTip};
    sketch_.Line(from, to, thickness_, color_);
    sketch_.Line(to, {to.x + back.x - back.y, to.y + back.y + back.x}, thickness_, color_);
    sketch_.Line(to, {to.x + back.x + back.y, to.y + back.y - back.x}, thickness_, color_);
  }

  void Gradient(const Annotation::GradientLine& line) {
    const auto [from, to] = EndsOf(line);
    const Rgb first = RgbOf(line.color1()), last = RgbOf(line.color2());
    const int pieces = WholePixels(std::hypot(to.x - from.x, to.y - from.y), 2, 256);
    Point begin = from;
    for (int piece = 0; piece < pieces; ++piece) {
      const double along = (piece + 1.0) / pieces;
      const Point end = {std::lerp(from.x, to.x, along), std::lerp(from.y, to.y, along)};
      Rgb color;
      for (int c = 0; c < 3; ++c) color[c] = first[c] + (last[c] - first[c]) * piece / (pieces - 1);
      sketch_.Line(std::exchange(begin, end), end, thickness_, color);
    }
  }

 private:
  // The outline of a rounded box that is centred on the origin, clockwise from its top left corner.
  static std::vector<Point> RoundedOutline(Point half, Point radius) {
    const int steps = WholePixels(2 * std::sqrt(std::max(radius.x, radius.y)), 0, 64);
    std::vector<Point> outline;
    for (int quarter = 2; const Point side : {Point{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
      for (int step = 0; step <= steps; ++step) {
        const double angle = (quarter + 1.0 * step / std::max(steps, 1)) * std::numbers::pi / 2;
        outline.push_back({side.x * (half.x - radius.x) + radius.x * std::cos(angle),
                           side.y * (half.y - radius.y) + radius.y * std::sin(angle)});
      }
      ++quarter;
    }
    return outline;
  }

  template <typename Segment>
  std::pair<Point, Point> EndsOf(const Segment& line) const {
    return {PixelAt(line.x_start(), line.y_start(), line.normalized(), sketch_.size()),
            PixelAt(line.x_end(), line.y_end(), line.normalized(), sketch_.size())};
  }

  Sketch& sketch_;
  const Rgb color_;
  const int thickness_;
};

}  // namespace

void DrawShape(const Annotation& annotation, Sketch& sketch) {
  using enum ShapeDrawer::Corners;
  using enum ShapeDrawer::Inside;
  ShapeDrawer drawer(annotation, sketch);
  const auto rounded = [&](const Annotation::RoundedRectangle& box, ShapeDrawer::Inside inside) {
    drawer.Box(box.rectangle(), inside, box.corner_radius());
  };
  switch (annotation.data_case()) {
    case Annotation::kRectangle:
      return drawer.Box(annotation.rectangle(), kEmpty);
    case Annotation::kFilledRectangle:
      return drawer.Box(annotation.filled_rectangle().rectangle(), kFilled);
    case Annotation::kRoundedRectangle:
      return rounded(annotation.rounded_rectangle(), kEmpty);
    case Annotation::kFilledRoundedRectangle:
      return rounded(annotation.filled_rounded_rectangle().rounded_rectangle(), kFilled);
    case Annotation::kOval:
      return drawer.Box(annotation.oval().rectangle(), kEmpty, 0, kOval);
    case Annotation::kFilledOval:
      return drawer.Box(annotation.filled_oval().oval().rectangle(), kFilled, 0, kOval);
    case Annotation::kPoint:
      return drawer.Dot(annotation.point());
    case Annotation::kScribble:
      for (const Annotation::Point& point : annotation.scribble().point()) drawer.Dot(point);
      return;
    case Annotation::kLine:
      return drawer.Line(annotation.line());
    case Annotation::kArrow:
      return drawer.Arrow(annotation.arrow());
    case Annotation::kGradientLine:
      return drawer.Gradient(annotation.gradient_line());
    case Annotation::kText:
    case Annotation::DATA_NOT_SET:
      return;
  }
}

absl::Status DrawText(const Annotation& annotation, bool upside_down, Font& font, Sketch& sketch) {
  const Annotation::Text& text = annotation.text();
  const Size size = sketch.size();
  const int height =
      WholePixels(text.font_height() * (text.normalized() ? size.height : 1), 1, Font::kMaxHeight);
  WEFT_ASSIGN_OR_RETURN(const Font::Line line, font.Render(text.display_text(), height));
  Point origin = PixelAt(text.left(), text.baseline(), text.normalized(), size);
  const int up = upside_down ? 1 : -1;
  if (text.center_horizontally()) origin.x -= std::floor(static_cast<double>(line.width) / 2);
  if (text.center_vertically()) origin.y -= up * std::floor(height / 2.0);
  if (!(std::abs(origin.y) < 2 * Image::kMaxSide)) return absl::OkStatus();

  const auto paint = [&](int margin, Rgb color) {
    for (const Font::Run& run : line.runs) {
      const int y = static_cast<int>(origin.y) + up * run.rise;
      for (int row = y - margin; row <= y + margin; ++row) {
        sketch.Row(row, origin.x + run.begin - margin, origin.x + run.end - 1 + margin, color);
      }
    }
  };
  constexpr int kWidestOutline = 32;
  if (text.outline_thickness() > 0) {
    paint(WholePixels(text.outline_thickness(), 1, kWidestOutline), RgbOf(text.outline_color()));
  }
  paint(0, RgbOf(annotation.color()));
  return absl::OkStatus();
}

}  // namespace weft::internal::image
