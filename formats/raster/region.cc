#include "weft/formats/raster/region.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace weft::internal::raster {
namespace {

int FindAcross(const Region& region) {
  int across = static_cast<int>(region.loops.size()) - 1;
  for (int i = across - 1; i >= 0; --i) {
    const int64_t step = std::abs(region.loops[i].stride.src);
    const int64_t best = std::abs(region.loops[across].stride.src);
    if (step != 0 && (best == 0 || step < best)) across = i;
  }
  return across;
}

Pattern FindPattern(const Region& region) {
  const Loop& inner = region.loops.back();
  const Loop& across = region.loops[region.across];
  if (region.is_fill()) return Pattern::kFill;
  if (inner.stride.dst != 1 || std::abs(across.stride.src) != 1) return Pattern::kGather;
  if (inner.stride.src == 1 && region.loops.size() == 1) return Pattern::kCopy;
  if (std::min(inner.size, across.size) <= kMaxChannels) return Pattern::kShuffle;
  if (inner.stride.src == 1) return Pattern::kRows;
  return &across == &inner ? Pattern::kGather : Pattern::kTranspose;
}

}  // namespace

Range RangeOf(const Region& region, IndexSide side) {
  Range range{region.offset.*side, region.offset.*side};
  for (const Loop& loop : region.loops) {
    const int64_t reach = (loop.size - 1) * loop.stride.*side;
    (reach < 0 ? range.min : range.max) += reach;
  }
  return range;
}

void MergeLoops(Region& region) {
  auto& loops = region.loops;
  loops.erase(std::remove_if(loops.begin(), loops.end(), [](auto& loop) { return loop.size == 1; }),
              loops.end());
  for (Loop& loop : loops) {
    if (loop.stride.dst >= 0) continue;
    region.offset = region.offset + loop.stride * (loop.size - 1);
    loop.stride = loop.stride * -1;
  }
  std::ranges::sort(loops, std::greater(), [](const Loop& loop) { return loop.stride.dst; });
  for (int i = static_cast<int>(loops.size()) - 1; i > 0; --i) {
    if (loops[i - 1].stride != loops[i].stride * loops[i].size) continue;
    loops[i].size *= loops[i - 1].size;
    loops.erase(loops.begin() + i - 1);
  }
  if (loops.empty()) loops.push_back({1, {1, 1}});
}

Region Narrow(Region region, int loop, int64_t first, int64_t count) {
  region.offset = region.offset + region.loops[loop].stride * first;
  region.loops[loop].size = count;
  return region;
}

bool IsIdentity(const Region& region) {
  return !region.is_fill() && region.offset == Index{} && region.loops.size() == 1 &&
         region.loops[0].stride == Index{1, 1};
}

void Classify(Region& region) {
  region.across = FindAcross(region);
  region.pattern = FindPattern(region);
}

}  // namespace weft::internal::raster
