#include "weft/formats/raster/fuse.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "weft/formats/raster/element.h"
#include "weft/formats/raster/ops.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/raster/split.h"

namespace weft::internal::raster {
namespace {

using RegionList = std::vector<Region>;

// Whether the pass takes each element of a tensor of `size` to the same place.
bool KeepsPlaces(const Pass& pass, int64_t size) {
  return pass.regions.size() == 1 && IsIdentity(pass.regions[0]) &&
         pass.regions[0].volume() == size;
}

// The regions of `second`, restated to read the inputs of `first`. The work is linear in the number
// of regions, or it is given up.
std::optional<RegionList> ComposeAll(const Pass& first, const Pass& second, size_t most) {
  if (KeepsPlaces(second, first.shape.num_elements())) return first.regions;
  int64_t budget = (1 << 18) + 256 * (std::ssize(first.regions) + std::ssize(second.regions));
  if (std::ssize(first.regions) * std::ssize(second.regions) > 4 * budget) return std::nullopt;

  std::vector<Range> written;
  written.reserve(first.regions.size());
  for (const Region& writer : first.regions) written.push_back(RangeOf(writer, &Index::dst));
  RegionList pieces;
  for (const Region& reader : second.regions) {
    if (reader.is_fill()) {
      pieces.push_back(reader);
      continue;
    }
    const Range read = RangeOf(reader, &Index::src);
    for (size_t i = 0; i < written.size(); ++i) {
      if (!read.Meets(written[i])) continue;
      if (!Compose(reader, first.regions[i], budget, pieces) || pieces.size() > most) {
        return std::nullopt;
      }
    }
  }
  return pieces;
}

// Appends what becomes of a fill under the conversion of `pass`: a fill for each table entry.
bool ConvertFill(const Region& fill, const Pass& pass, size_t most, RegionList& out) {
  Region part{.input = Region::kNoInput};
  Region entries;
  for (const Loop& loop : fill.loops) (loop.stride.table ? entries : part).loops.push_back(loop);
  if (out.size() + entries.volume() > most) return false;
  MergeLoops(part);
  ForEachStep(fill.offset, entries.loops, [&](Index at) {
    part.offset = {.dst = at.dst};
    part.fill = ConvertBits(fill.fill, pass, at.table);
    out.push_back(part);
  });
  return true;
}

std::optional<RegionList> ConvertFills(RegionList regions, const Pass& pass, size_t most) {
  RegionList converted;
  for (Region& region : regions) {
    if (!region.is_fill()) {
      converted.push_back(std::move(region));
    } else if (!ConvertFill(region, pass, most, converted)) {
      return std::nullopt;
    }
  }
  return converted;
}

}  // namespace

bool Fuse(Pass& first, const Pass& second) {
  if (first.conversion && second.conversion) return false;
  const size_t most = 1024 + 16 * (first.regions.size() + second.regions.size());
  std::optional<RegionList> regions = ComposeAll(first, second, most);
  // A pass that converts is a cast on its own, so every fill here comes from `first`.
  if (regions && second.conversion) regions = ConvertFills(*std::move(regions), second, most);
  const auto too_deep = [](const Region& region) { return region.loops.size() > kMaxLoops; };
  if (!regions || std::ranges::any_of(*regions, too_deep)) return false;
  if (regions->size() > std::max<size_t>(kMaxRegions, first.regions.size())) return false;

  first.regions = *std::move(regions);
  first.type = second.type;
  first.shape = second.shape;
  if (second.conversion) first.conversion = second.conversion;
  return true;
}

}  // namespace weft::internal::raster
