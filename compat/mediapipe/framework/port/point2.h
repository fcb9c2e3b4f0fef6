// A point in the plane.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_POINT2_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_POINT2_H_

#include <ostream>

template <typename T>
class Point2 {
 public:
  Point2() = default;
  Point2(T x, T y) : x_(x), y_(y) {}

  T x() const { return x_; }
  T y() const { return y_; }
  void set_x(T x) { x_ = x; }
  void set_y(T y) { y_ = y; }
  void Set(T x, T y) { *this = {x, y}; }

  friend bool operator==(const Point2&, const Point2&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Point2& point) {
    return out << "(" << point.x_ << ", " << point.y_ << ")";
  }

 private:
  T x_ = 0;
  T y_ = 0;
};

using Point2_i = Point2<int>;
using Point2_f = Point2<float>;
using Point2_d = Point2<double>;

namespace mediapipe {
using ::Point2, ::Point2_i, ::Point2_f, ::Point2_d;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_POINT2_H_
