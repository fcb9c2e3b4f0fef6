#include "weft/gpu/raster/windows.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

// The first element of a window that holds all of one side. Windows overlap by half, so there is
// one for anything that spans no more than that.
std::optional<int64_t> FindWindow(const Region& region, IndexSide side, int64_t window) {
  const auto [lowest, highest] = RangeOf(region, side);
  if (highest < window) return 0;
  const int64_t start = lowest & -(window / 2);  // A power of two.
  return highest < start + window ? std::optional(start) : std::nullopt;
}

}  // namespace

void ForEachPart(const Pass& pass, const Region& region, int64_t window_bytes,
                 absl::FunctionRef<void(const Region&, Windows)> take) {
  const std::optional<int64_t> src =
      region.is_fill()
          ? 0
          : FindWindow(region, &Index::src, ElementsFilling(window_bytes, pass.source_type));
  const std::optional<int64_t> dst =
      FindWindow(region, &Index::dst, ElementsFilling(window_bytes, pass.type));
  Region part = region;
  if (src.has_value() && dst.has_value()) {
    part.offset.src -= *src;
    part.offset.dst -= *dst;
    take(part, {*src * ElementSize(pass.source_type), *dst * ElementSize(pass.type)});
    return;
  }

  const IndexSide side = src.has_value() ? &Index::dst : &Index::src;
  Loop& widest = *std::ranges::max_element(part.loops, {}, [side](const Loop& loop) {
    return (loop.size - 1) * std::abs(loop.stride.*side);
  });
  const int64_t steps = widest.size;
  widest.size = steps / 2;
  ForEachPart(pass, part, window_bytes, take);
  part.offset = part.offset + widest.stride * widest.size;
  widest.size = steps - widest.size;
  ForEachPart(pass, part, window_bytes, take);
}

}  // namespace weft::internal::raster
