#include "weft/formats/raster/regions_op.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/formats/raster/coverage.h"
#include "weft/formats/raster/element.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/raster/strides.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

using Item = Regions::Item;

bool IsEmpty(const Item& item) { return std::ranges::count(item.size, 0) > 0; }

Dims StridesOf(const Item& item, const Regions::View& view) {
  return view.stride.empty() ? DenseStrides(item.size) : Dims(view.stride);
}

std::string Describe(const Item& item, std::string_view side, const Regions::View& view) {
  const Dims strides = StridesOf(item, view);
  return absl::StrCat("size ", List(item.size), " with ", std::string(side), " offset ",
                      view.offset, " and stride ", List(strides));
}

absl::Status CheckBounds(const Item& item, std::string_view side, const Regions::View& view,
                         const Shape& shape) {
  const Dims strides = StridesOf(item, view);
  Range range{view.offset, view.offset};
  for (size_t i = 0; i < strides.size(); ++i) {
    int64_t& end = strides[i] < 0 ? range.min : range.max;
    int64_t reach = 0;
    if (__builtin_mul_overflow(item.size[i] - 1, strides[i], &reach) ||
        __builtin_add_overflow(end, reach, &end)) {
      return OutOfRange() << Describe(item, side, view) << " overflows 64 bits";
    }
  }
  if (range.min >= 0 && range.max < shape.num_elements()) return absl::OkStatus();
  return OutOfRange() << Describe(item, side, view) << " reaches element "
                      << (range.min < 0 ? range.min : range.max) << ", out of range for shape "
                      << shape << ", which has " << shape.num_elements();
}

// Whatever the item reads, it must be in bounds before its src is used.
absl::Status AppendItem(const Item& item, const Regions::View& src_view,
                        std::vector<Region>& regions) {
  const Dims src = StridesOf(item, src_view);
  const Dims dst = StridesOf(item, item.dst);
  Region region{.input = static_cast<int>(item.input),
                .offset = {src_view.offset, item.dst.offset}};
  for (size_t i = 0; i < src.size(); ++i) region.loops.push_back({item.size[i], {src[i], dst[i]}});
  MergeLoops(region);
  WEFT_RETURN_IF_ERROR(AppendNested(std::move(region), regions)) << Describe(item, "dst", item.dst);
  return absl::OkStatus();
}

absl::Status CheckItem(const Item& item, const Shape& output, std::vector<Region>& written) {
  if (item.input < 0) return InvalidArgument() << "there is no input " << item.input;
  WEFT_RETURN_IF_ERROR(Shape::Create(item.size).status()) << "size";
  for (const Regions::View* view : {&item.src, &item.dst}) {
    if (!view->stride.empty() && view->stride.size() != item.size.size()) {
      return InvalidArgument() << "size " << List(item.size) << " and stride " << List(view->stride)
                               << " differ in length";
    }
  }
  if (IsEmpty(item)) return absl::OkStatus();
  WEFT_RETURN_IF_ERROR(CheckBounds(item, "dst", item.dst, output));
  // What it reads is unchecked, so ask about its writes alone.
  return AppendItem(item, item.dst, written);
}

absl::Status LowerItem(const Item& item, std::span<const Operand> inputs,
                       std::vector<Region>& regions) {
  if (item.input >= std::ssize(inputs)) {
    return InvalidArgument() << "reads input " << item.input << ", but the last input is "
                             << inputs.size() - 1;
  }
  if (IsEmpty(item)) return absl::OkStatus();
  WEFT_RETURN_IF_ERROR(CheckBounds(item, "src", item.src, inputs[item.input].shape));
  return AppendItem(item, item.src, regions);
}

// Fills the whole output. Its axes are left unmerged, since holes tend to repeat along them.
Region Background(const Shape& shape, uint64_t fill) {
  Region region{.input = Region::kNoInput, .fill = fill};
  const Dims strides = DenseStrides(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    region.loops.push_back({shape.dims[axis], {.dst = strides[axis]}});
  }
  return region;
}

}  // namespace

absl::Status CheckRegions(const Regions& op) {
  if (std::ssize(op.regions) > kMaxRegions) {
    return ResourceExhausted() << op.regions.size() << " regions are over the limit of "
                               << kMaxRegions;
  }
  WEFT_ASSIGN_OR_RETURN(const Shape shape, CheckedShape(op.shape));
  std::vector<Region> written;
  for (size_t i = 0; i < op.regions.size(); ++i, written.clear()) {
    WEFT_RETURN_IF_ERROR(CheckItem(op.regions[i], shape, written)) << "region " << i;
  }
  return absl::OkStatus();
}

absl::StatusOr<Pass> LowerRegions(const Regions& op, std::span<const Operand> inputs) {
  Pass pass{inputs[0].type, inputs[0].type, op.shape};
  if (pass.shape.num_elements() > 0) {
    pass.regions.push_back(Background(pass.shape, ToBits(op.fill, pass.type)));
  }
  for (size_t i = 0; i < op.regions.size(); ++i) {
    WEFT_RETURN_IF_ERROR(LowerItem(op.regions[i], inputs, pass.regions)) << "region " << i;
  }
  WEFT_ASSIGN_OR_RETURN(pass.regions, VisibleParts(std::move(pass.regions)));
  for (Region& region : pass.regions) MergeLoops(region);
  return pass;
}

}  // namespace weft::internal::raster
