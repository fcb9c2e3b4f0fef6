#include "weft/gpu/raster/widen.h"

#include <optional>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

// Nothing unless the region's elements move in aligned pairs.
std::optional<Region> InPairs(Region region, int element_size) {
  Loop& inner = region.loops.back();
  if (inner.size % 2 != 0 || inner.stride.dst != 1 || (inner.stride.src != 1 && !region.is_fill()))
    return std::nullopt;
  inner = {inner.size / 2, inner.stride * 2};
  bool is_aligned = true;
  const auto halve = [&](Index& index) {
    is_aligned &= index.src % 2 == 0 && index.dst % 2 == 0;
    index = {index.src / 2, index.dst / 2};
  };
  halve(region.offset);
  for (Loop& loop : region.loops) halve(loop.stride);
  region.fill |= region.fill << (8 * element_size);
  MergeLoops(region);
  Classify(region);
  return is_aligned ? std::optional(region) : std::nullopt;
}

}  // namespace

Pass Widened(const Pass& pass) {
  const int size = ElementSize(pass.type);
  if (pass.conversion || size > 2) return pass;
  const ElementType type = size == 1 ? ElementType::kUInt16 : ElementType::kUInt32;
  Pass wide = {type, type, {pass.shape.num_elements() / 2}};
  for (const Region& region : pass.regions) {
    const std::optional<Region> pairs = InPairs(region, size);
    if (!pairs) return pass;
    wide.regions.push_back(*pairs);
  }
  return Widened(wide);
}

}  // namespace weft::internal::raster
