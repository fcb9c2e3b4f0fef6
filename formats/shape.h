// The logical extents of a tensor.

#ifndef WEFT_FORMATS_SHAPE_H_
#define WEFT_FORMATS_SHAPE_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace weft {

inline constexpr int kMaxRank = 8;

// Up to kMaxRank extents, held inline and used like a std::vector. Adding more throws StatusError.
class Dims {
 public:
  using value_type = int64_t;
  using iterator = int64_t*;
  using const_iterator = const int64_t*;

  Dims() = default;
  Dims(std::initializer_list<int64_t> extents) {
    for (int64_t extent : extents) push_back(extent);
  }
  template <std::integral T>
  Dims(const std::vector<T>& extents) {
    for (T extent : extents) push_back(extent);
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](size_t axis) { return extents_[axis]; }
  int64_t operator[](size_t axis) const { return extents_[axis]; }
  int64_t at(size_t axis) const;  // Throws StatusError if there is no such axis.
  int64_t front() const { return extents_[0]; }
  int64_t back() const { return extents_[size_ - 1]; }
  int64_t* data() { return extents_.data(); }
  const int64_t* data() const { return extents_.data(); }
  iterator begin() { return extents_.data(); }
  iterator end() { return begin() + size_; }
  const_iterator begin() const { return extents_.data(); }
  const_iterator end() const { return begin() + size_; }
  void push_back(int64_t extent);

  // What MediaPipe's `dims` is. Throws StatusError if an extent does not fit.
  operator std::vector<int>() const;

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<int64_t, kMaxRank> extents_ = {};
  size_t size_ = 0;
};

// Outermost axis first. The default is rank 0: a scalar.
struct Shape {
  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) : dims(extents) {}
  Shape(const Dims& extents) : dims(extents) {}
  template <std::integral T>
  Shape(const std::vector<T>& extents) : dims(extents) {}
  Shape(const Dims& extents, bool is_dynamic) : dims(extents), is_dynamic(is_dynamic) {}

  // For extents that come from outside the program. Fails on too many axes, a negative extent, or
  // extents whose product (zeros aside) overflows.
  static absl::StatusOr<Shape> Create(std::span<const int64_t> extents);

  int rank() const { return static_cast<int>(dims.size()); }

  // Throws StatusError where Create would fail. A Tensor's shape never does.
  int64_t num_elements() const;

  // "[1080, 1920, 3]".
  std::string ToString() const;

  friend bool operator==(const Shape& a, const Shape& b) { return a.dims == b.dims; }

  template <typename H>
  friend H AbslHashValue(H state, const Shape& shape) {
    return H::combine(H::combine_contiguous(std::move(state), shape.dims.data(), shape.dims.size()),
                      shape.rank());
  }

  Dims dims;
  // A producer's note that the extents vary from packet to packet. Not compared.
  bool is_dynamic = false;
};

std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace weft

#endif  // WEFT_FORMATS_SHAPE_H_
