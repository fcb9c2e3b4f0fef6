#include "weft/formats/shape.h"

#include <ostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/framework/status.h"

namespace weft {
namespace {

absl::Status TooManyAxes(size_t rank) {
  return InvalidArgument() << "a shape of " << rank << " axes is over the rank limit of "
                           << kMaxRank;
}

absl::StatusOr<int64_t> CountElements(const Shape& shape) {
  // Zeros are left out of the product so that the strides of an empty tensor fit too.
  int64_t product = 1;
  bool empty = false;
  for (int64_t extent : shape.dims) {
    if (extent < 0) return InvalidArgument() << "shape " << shape << " has a negative extent";
    if (extent == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(product, extent, &product)) {
      return InvalidArgument() << "the element count of shape " << shape << " overflows 64 bits";
    }
  }
  return empty ? 0 : product;
}

}  // namespace

void Dims::push_back(int64_t extent) {
  if (size_ >= kMaxRank) throw StatusError(TooManyAxes(size_ + 1));
  extents_[size_++] = extent;
}

int64_t Dims::at(size_t axis) const {
  if (axis < size_) return extents_[axis];
  throw StatusError(OutOfRange() << "shape " << Shape(*this) << " has no axis " << axis);
}

Dims::operator std::vector<int>() const {
  if (std::ranges::all_of(*this, std::in_range<int, int64_t>)) return {begin(), end()};
  throw StatusError(OutOfRange() << "the extents of shape " << Shape(*this)
                                 << " do not fit an int");
}

absl::StatusOr<Shape> Shape::Create(std::span<const int64_t> extents) {
  if (extents.size() > kMaxRank) return TooManyAxes(extents.size());
  Shape shape;
  for (int64_t extent : extents) shape.dims.push_back(extent);
  WEFT_RETURN_IF_ERROR(CountElements(shape).status());
  return shape;
}

int64_t Shape::num_elements() const {
  const absl::StatusOr<int64_t> count = CountElements(*this);
  if (!count.ok()) throw StatusError(count.status());
  return *count;
}

std::string Shape::ToString() const { return absl::StrCat("[", absl::StrJoin(dims, ", "), "]"); }

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << shape.ToString(); }

}  // namespace weft
