#include "weft/gpu/raster/texels.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

bool HasRows(const Region& region) { return region.loops.back().stride.dst == 1; }

// Those around the contiguous rows of the output, which may be of one element.
std::span<const Loop> OuterLoops(const Region& region) {
  return std::span<const Loop>(region.loops).first(region.loops.size() - HasRows(region));
}

bool StepsByTexels(const Region& region, IndexSide side) {
  return std::ranges::all_of(OuterLoops(region),
                             [&](const Loop& loop) { return loop.stride.*side % 4 == 0; });
}

TexelRegion Widen(const Pass& pass, Region region, int lanes) {
  // Buffers are padded to 16 bytes, and textures hold whole texels.
  const bool readable = ElementSize(pass.source_type) <= 4 && region.offset.src % 4 == 0 &&
                        StepsByTexels(region, &Index::src) &&
                        (lanes == 1 || region.loops.back().stride.src == 1);
  if (!HasRows(region)) region.loops.push_back({.stride = {.dst = 1}});
  region.loops.back().size = 4;
  if (lanes == 1) region.loops.back().stride.src = readable && !region.is_fill();
  MergeLoops(region);
  return {.region = std::move(region), .lanes = lanes, .spare_is_readable = readable};
}

}  // namespace

// A pass writes each element once. So if every partial region is a head of the same width or a fill
// of the rest, they pair up texel for texel, however differently they are cut.
std::optional<std::vector<TexelRegion>> AsTexels(const Pass& pass) {
  if (ElementSize(pass.type) > 4) return std::nullopt;
  std::vector<TexelRegion> texels;
  std::set<int64_t> boundaries;
  std::set<uint64_t> spares;
  for (const Region& region : pass.regions) {
    const int64_t first = region.offset.dst % 4;
    const int64_t row = HasRows(region) ? region.loops.back().size : 1;
    if (!StepsByTexels(region, &Index::dst)) return std::nullopt;
    if (first == 0 && row % 4 == 0) {
      texels.push_back({region});
    } else if (first == 0) {
      const int inner = static_cast<int>(region.loops.size()) - 1;
      const int64_t lanes = row % 4;
      if (row > 4) texels.push_back({Narrow(region, inner, 0, row - lanes)});
      texels.push_back(
          Widen(pass, row > 4 ? Narrow(region, inner, row - lanes, lanes) : region, lanes));
      boundaries.insert(lanes);
    } else if (region.is_fill() && first + row == 4) {
      boundaries.insert(first);
      spares.insert(region.fill);
    } else {
      return std::nullopt;
    }
  }
  if (boundaries.empty()) return texels;
  if (boundaries.size() > 1 || spares.size() != 1 || pass.shape.num_elements() % 4 != 0)
    return std::nullopt;
  for (TexelRegion& texel : texels) texel.spare = *spares.begin();
  return texels;
}

}  // namespace weft::internal::raster
