#include "weft/calculators/annotation/sketch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace weft::internal::image {
namespace {

// So that rounding does not decide about a centre that is on an edge.
constexpr double kSlack = 1e-6;

// The first and the last of `count` pixels whose centres are from `low` to `high`. None with a NaN.
std::pair<int, int> CentersWithin(double low, double high, int count) {
  low = std::max(low - kSlack, 0.0);
  high = std::min(high + kSlack, count - 1.0);
  if (!(low <= high)) return {0, -1};
  const int below = static_cast<int>(low);  // Faster than ceil, which is a call on x86.
  return {below < low ? below + 1 : below, static_cast<int>(high)};
}

}  // namespace

void Sketch::Row(int y, double left, double right, Rgb color) {
  const auto [first, last] = CentersWithin(left, right, size_.width);
  if (y >= 0 && y < size_.height && first <= last) strokes_.push_back({y, first, last + 1, color});
}

void Sketch::Disc(Point center, double radius, Rgb color) {
  const auto [first, last] = CentersWithin(center.y - radius, center.y + radius, size_.height);
  for (int y = first; y <= last; ++y) {
    const double half = std::sqrt(std::max(0.0, radius * radius - (y - center.y) * (y - center.y)));
    Row(y, center.x - half, center.x + half, color);
  }
}

void Sketch::Line(Point from, Point to, double thickness, Rgb color) {
  const double dx = to.x - from.x, dy = to.y - from.y;
  const double length = std::hypot(dx, dy);
  if (!std::isfinite(length)) return;
  Disc(from, thickness / 2, color);
  Disc(to, thickness / 2, color);
  if (length == 0) return;
  // The thinnest line has one pixel for each step along its longer axis.
  const double width = thickness > 1 ? thickness : std::max(std::abs(dx), std::abs(dy)) / length;
  const Point side = {-dy / length * width / 2, dx / length * width / 2};
  const Point corners[] = {{from.x + side.x, from.y + side.y},
                           {to.x + side.x, to.y + side.y},
                           {to.x - side.x, to.y - side.y},
                           {from.x - side.x, from.y - side.y}};
  FillConvex(corners, color);
}

void Sketch::DashedLine(Point from, Point to, double thickness, Rgb color) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  if (!std::isfinite(length)) return;
  // With its round ends, a dash is about twice as long as a gap.
  const double period = 6 * std::max(thickness, 2.0), dash = 2 * period / 3 - thickness;
  if (length <= dash) return Line(from, to, thickness, color);
  const Point step = {(to.x - from.x) / length, (to.y - from.y) / length};
  const auto at = [&](double along) {
    return Point{from.x + step.x * along, from.y + step.y * along};
  };
  // Only the dashes near the picture are drawn, however long the line is.
  const double nearest =
      (size_.width / 2.0 - from.x) * step.x + (size_.height / 2.0 - from.y) * step.y;
  const double reach = std::hypot(size_.width, size_.height) / 2 + thickness;
  const double first = std::max(0.0, std::floor((nearest - reach) / period));
  const int count = static_cast<int>(2 * reach / period) + 2;
  for (int i = 0; i < count; ++i) {
    const double begin = (first + i) * period;
    if (begin > length) return;
    Line(at(begin), at(std::min(begin + dash, length)), thickness, color);
  }
}

void Sketch::Outline(std::span<const Point> corners, double thickness, Rgb color) {
  for (size_t i = 0; i < corners.size(); ++i) {
    Line(corners[i], corners[(i + 1) % corners.size()], thickness, color);
  }
}

void Sketch::FillConvex(std::span<const Point> corners, Rgb color) {
  if (!std::ranges::all_of(corners, [](Point p) { return std::isfinite(p.x + p.y); })) return;
  const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
  const auto [first, last] = CentersWithin(top.y, bottom.y, size_.height);
  for (int y = first; y <= last; ++y) {
    const double level = std::clamp<double>(y, top.y, bottom.y);
    double left = std::numeric_limits<double>::infinity(), right = -left;
    for (size_t i = 0; i < corners.size(); ++i) {
      const Point a = corners[i], b = corners[(i + 1) % corners.size()];
      if (level < std::min(a.y, b.y) || level > std::max(a.y, b.y)) continue;
      const double x = a.y == b.y ? a.x : std::lerp(a.x, b.x, (level - a.y) / (b.y - a.y));
      left = std::min(left, x);
      right = std::max(right, x);
    }
    Row(y, left, right, color);
  }
}

}  // namespace weft::internal::image
