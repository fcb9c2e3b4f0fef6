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

// Whether the regions take each element of a tensor of `size` to the same place.
bool KeepPlaces(const RegionList& regions, int64_t size) {
  return regions.size() == 1 && IsIdentity(regions[0]) && regions[0].volume() == size;
}

// `readers`, restated to read the inputs of `first` instead of its output. The work is linear in
// the number of regions, or it is given up.
std::optional<RegionList> ComposeAll(const Pass& first, const RegionList& readers, size_t most) {
  if (KeepPlaces(readers, first.shape.num_elements())) return first.regions;
  int64_t budget = (1 << 16) + 128 * (std::ssize(first.regions) + std::ssize(readers));
  if (std::ssize(first.regions) * std::ssize(readers) > 16 * budget) return std::nullopt;

  std::vector<Range> written;
  written.reserve(first.regions.size());
  for (const Region& writer : first.regions) written.push_back(RangeOf(writer, &Index::dst));
  RegionList pieces;
  for (const Region& reader : readers) {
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

// Two conversions are one if the float32 between them is exact, or is what scaling gives anyway.
bool ConvertsOnce(const Pass& first, const Pass& second) {
  if (!first.conversion || !second.conversion) return true;
  if (first.type != ElementType::kFloat32) return false;
  return IsScaled(first) ? !IsScaled(second) : ElementSize(first.source_type) <= 2;
}

// The second bound keeps op after op from multiplying them.
size_t MostRegions(size_t apart) { return std::min(1024 + 16 * apart, 2048 + apart); }

}  // namespace

bool Fuse(Pass& first, const Pass& second) {
  if (!ConvertsOnce(first, second)) return false;
  const size_t most = MostRegions(first.regions.size() + second.regions.size());
  std::optional<RegionList> regions = ComposeAll(first, second.regions, most);
  // A pass that converts is a cast on its own, so every fill here comes from `first`.
  if (regions && second.conversion) regions = ConvertFills(*std::move(regions), second, most);
  if (!regions || regions->size() > std::max<size_t>(kMaxRegions, first.regions.size()))
    return false;

  first.regions = *std::move(regions);
  first.type = second.type;
  first.shape = second.shape;
  if (second.conversion && !IsScaled(first)) first.conversion = second.conversion;
  if (!IsScaled(first) && first.source_type == first.type) first.conversion.reset();
  return true;
}

bool ReadThrough(const Pass& view, int input, Pass& pass) {
  RegionList readers;
  RegionList others;
  for (const Region& region : pass.regions)
    (region.input == input ? readers : others).push_back(region);
  std::optional<RegionList> composed =
      ComposeAll(view, readers, MostRegions(view.regions.size() + readers.size()));
  if (!composed) return false;
  for (Region& region : *composed) {
    region.input = input;
    others.push_back(std::move(region));
  }
  pass.regions = std::move(others);
  return true;
}

}  // namespace weft::internal::raster
