// Points of a picture, where y runs down, and rectangles that turn about their centres.
//
// What steers a tracker is computed in floats, and in the order of MediaPipe's operations, even
// where another would be shorter. calculators/image/model_region.h says why.

#ifndef WEFT_CALCULATORS_REGION_GEOMETRY_H_
#define WEFT_CALCULATORS_REGION_GEOMETRY_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace weft::internal {

// A point, a step or a size. Products and quotients go axis by axis.
struct Vec2 {
  static Vec2 Of(const auto& point) { return {point.x(), point.y()}; }
  static Vec2 Of(std::pair<int, int> size) { return {1.0f * size.first, 1.0f * size.second}; }
  static Vec2 CenterOf(const auto& rect) {
    return {1.0f * rect.x_center(), 1.0f * rect.y_center()};
  }
  static Vec2 SizeOf(const auto& rect) { return {1.0f * rect.width(), 1.0f * rect.height()}; }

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

// The least upright box around some points.
struct Hull {
  static constexpr float kFar = std::numeric_limits<float>::max();

  // MediaPipe's hulls of landmarks reach to 0 even where every point is before it.
  static Hull ReachingZero() { return {.most = {0, 0}}; }

  void Add(Vec2 point) {
    least = {std::min(least.x, point.x), std::min(least.y, point.y)};
    most = {std::max(most.x, point.x), std::max(most.y, point.y)};
  }
  Vec2 center() const { return (least + most) / 2; }
  Vec2 size() const { return most - least; }

  Vec2 least = {kFar, kFar};
  Vec2 most = {-kFar, -kFar};
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_REGION_GEOMETRY_H_
