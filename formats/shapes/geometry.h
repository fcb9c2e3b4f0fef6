// Points of a picture, where y runs down, and the boxes and turns that are made of them.
//
// What steers a tracker is computed in floats, and in the order of MediaPipe's operations, even
// where another would be shorter. calculators/image/model_region.h says why.

#ifndef WEFT_FORMATS_SHAPES_GEOMETRY_H_
#define WEFT_FORMATS_SHAPES_GEOMETRY_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace weft::internal {

// A point, a step or a size. Products and quotients go axis by axis.
struct Vec2 {
  static Vec2 Of(const auto& point) { return {point.x(), point.y()}; }
  // Of a width and a height in pixels, as a pair or a struct.
  static Vec2 Sides(const auto& size) {
    const auto [width, height] = size;
    return {1.0f * width, 1.0f * height};
  }
  static Vec2 CenterOf(const auto& rect) {
    return {1.0f * rect.x_center(), 1.0f * rect.y_center()};
  }
  static Vec2 SizeOf(const auto& rect) { return {1.0f * rect.width(), 1.0f * rect.height()}; }

  float length() const { return std::sqrt(x * x + y * y); }

  void StoreIn(auto& point) const {
    point.set_x(x);
    point.set_y(y);
  }

  friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec2 operator*(Vec2 a, Vec2 b) { return {a.x * b.x, a.y * b.y}; }
  friend Vec2 operator/(Vec2 a, Vec2 b) { return {a.x / b.x, a.y / b.y}; }
  friend Vec2 operator*(Vec2 a, float b) { return {a.x * b, a.y * b}; }
  friend Vec2 operator/(Vec2 a, float b) { return {a.x / b, a.y / b}; }

  float x = 0, y = 0;
};

// Clockwise on screen, by an angle in radians.
class Turn {
 public:
  explicit Turn(float angle) : cos_(std::cos(angle)), sin_(std::sin(angle)) {}

  Vec2 operator()(Vec2 v) const { return {v.x * cos_ - v.y * sin_, v.x * sin_ + v.y * cos_}; }

 private:
  float cos_, sin_;
};

// The 4 by 4 matrix, row by row, that maps (x, y) to corner + x * across + y * down.
inline std::array<float, 16> AffineMatrix(Vec2 across, Vec2 down, Vec2 corner, float z_scale) {
  std::array<float, 16> m = {across.x, down.x, 0, corner.x, across.y, down.y, 0, corner.y};
  m[10] = z_scale;
  m[15] = 1;
  return m;
}

inline float Radians(float degrees) { return static_cast<float>(std::numbers::pi * degrees / 180); }

// Into [-pi, pi).
inline float WrapAngle(float angle) {
  using std::numbers::pi;
  return static_cast<float>(angle - 2 * pi * std::floor((angle + pi) / (2 * pi)));
}

// The rotation of a rectangle within which `step` points at the angle `target`, anticlockwise from
// its x axis.
inline float RotationFor(Vec2 step, float target) {
  return WrapAngle(target - std::atan2(-step.y, step.x));
}

// An upright rectangle, by its edges.
struct Box {
  static constexpr float kFar = std::numeric_limits<float>::max();

  static Box About(Vec2 center, Vec2 size) {
    const Vec2 least = center - size / 2, most = center + size / 2;
    return {least.x, least.y, most.x, most.y};
  }
  // For Include to make the hull of some points. MediaPipe's hulls of landmarks reach to 0 even
  // where every point is before it.
  static Box Nothing() { return {kFar, kFar, -kFar, -kFar}; }
  static Box ReachingZero() { return {kFar, kFar, 0, 0}; }

  Vec2 corner() const { return {left, top}; }
  Vec2 center() const { return (corner() + Vec2{right, bottom}) / 2; }
  Vec2 size() const { return Vec2{right, bottom} - corner(); }
  // False if it is inside out, or has a NaN.
  bool IsValid() const { return left <= right && top <= bottom; }
  float Area() const { return IsValid() ? size().x * size().y : 0; }

  Box SharedWith(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  Box Around(const Box& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  void Include(Vec2 point) { *this = Around({point.x, point.y, point.x, point.y}); }

  float left = 0, top = 0, right = 0, bottom = 0;
};

// The area that two boxes share, as a part of the area `whole`.
inline float Overlap(const Box& a, const Box& b, float whole) {
  return whole > 0 ? a.SharedWith(b).Area() / whole : 0;
}

inline float IntersectionOverUnion(const Box& a, const Box& b) {
  return Overlap(a, b, a.Area() + b.Area() - a.SharedWith(b).Area());
}

}  // namespace weft::internal

#endif  // WEFT_FORMATS_SHAPES_GEOMETRY_H_
