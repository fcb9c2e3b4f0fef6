// A rectangle with its sides along the axes.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RECTANGLE_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RECTANGLE_H_

#include <algorithm>
#include <limits>

#include "mediapipe/framework/port/point2.h"

// Its edges are part of it, so one with no width is not empty. The default one is.
template <typename T>
class Rectangle {
 public:
  Rectangle() = default;
  Rectangle(T x, T y, T width, T height) : min_(x, y), max_(x + width, y + height) {}
  Rectangle(const Point2<T>& corner, const Point2<T>& opposite) : min_(corner), max_(corner) {
    Expand(opposite);
  }

  T xmin() const { return min_.x(); }
  T ymin() const { return min_.y(); }
  T xmax() const { return max_.x(); }
  T ymax() const { return max_.y(); }
  const Point2<T>& min_xy() const { return min_; }
  const Point2<T>& max_xy() const { return max_; }
  T Width() const { return xmax() - xmin(); }
  T Height() const { return ymax() - ymin(); }
  T Area() const { return Width() * Height(); }
  bool IsEmpty() const { return xmin() > xmax() || ymin() > ymax(); }

  void Set(T x, T y, T width, T height) { *this = {x, y, width, height}; }
  void SetEmpty() { *this = {}; }
  void Expand(const Point2<T>& point) { *this = Union(Between(point, point)); }
  void Expand(T x, T y) { Expand(Point2<T>(x, y)); }
  void Expand(const Rectangle& other) { *this = Union(other); }

  // The smallest that holds both.
  Rectangle Union(const Rectangle& other) const {
    return Between(Lower(min_, other.min_), Higher(max_, other.max_));
  }
  Rectangle Intersect(const Rectangle& other) const {
    const Rectangle common = Between(Higher(min_, other.min_), Lower(max_, other.max_));
    return common.IsEmpty() ? Rectangle() : common;
  }
  bool Intersects(const Rectangle& other) const { return !Intersect(other).IsEmpty(); }
  bool Contains(const Point2<T>& point) const { return Intersects(Between(point, point)); }
  bool Contains(T x, T y) const { return Contains(Point2<T>(x, y)); }
  bool Contains(const Rectangle& other) const {
    return Contains(other.min_) && Contains(other.max_);
  }

  friend bool operator==(const Rectangle&, const Rectangle&) = default;

 private:
  static constexpr T kHighest = std::numeric_limits<T>::max();
  static constexpr T kLowest = std::numeric_limits<T>::lowest();

  static Rectangle Between(const Point2<T>& min, const Point2<T>& max) {
    Rectangle result;
    result.min_ = min;
    result.max_ = max;
    return result;
  }
  static Point2<T> Lower(const Point2<T>& a, const Point2<T>& b) {
    return {std::min(a.x(), b.x()), std::min(a.y(), b.y())};
  }
  static Point2<T> Higher(const Point2<T>& a, const Point2<T>& b) {
    return {std::max(a.x(), b.x()), std::max(a.y(), b.y())};
  }

  Point2<T> min_{kHighest, kHighest};
  Point2<T> max_{kLowest, kLowest};
};

using Rectangle_i = Rectangle<int>;
using Rectangle_f = Rectangle<float>;
using Rectangle_d = Rectangle<double>;

namespace mediapipe {
using ::Rectangle, ::Rectangle_i, ::Rectangle_f, ::Rectangle_d;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_RECTANGLE_H_
