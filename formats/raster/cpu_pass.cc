#include "weft/formats/raster/cpu_pass.h"

#include <algorithm>

#include "weft/formats/raster/cpu_convert.h"
#include "weft/formats/raster/cpu_move.h"
#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

using Inputs = std::span<const std::byte* const>;

void RunRegion(const Pass& pass, const Region& region, Inputs inputs, std::byte* output) {
  const int size = ElementSize(pass.type);
  if (region.is_fill()) return Fill(region, size, output);
  if (pass.conversion) return ConvertRegion(pass, region, inputs[region.input], output);
  Mover(region.loops, size)
      .Run(inputs[region.input] + region.offset.src * size, output + region.offset.dst * size);
}

// How many of the leading regions lie side by side in the same rows of the output, as the inputs of
// a concat do, or a picture and its margins.
size_t CountSideBySide(std::span<const Region> regions) {
  const Region& first = regions.front();
  const Loop& rows = first.loops.front();
  const auto beside = [&](const Region& region) {
    const Loop& outer = region.loops.front();
    return region.pattern != Pattern::kTranspose && outer.size == rows.size &&
           outer.stride.dst == rows.stride.dst &&
           region.offset.dst < first.offset.dst + rows.stride.dst;
  };
  return std::max<size_t>(std::ranges::find_if_not(regions, beside) - regions.begin(), 1);
}

// Runs such regions a band of rows at a time, so that the output passes through the cache once.
void RunInBands(const Pass& pass, std::span<const Region> regions, Inputs inputs,
                std::byte* output) {
  constexpr int64_t kPerRegion = 4096;  // Elements enough to repay choosing its kernel again.
  const Loop& rows = regions.front().loops.front();
  const int64_t band = std::max<int64_t>(kPerRegion * std::ssize(regions) / rows.stride.dst, 16);
  for (int64_t row = 0, count = 0; row < rows.size; row += count) {
    count = rows.size - row < 2 * band ? rows.size - row : band;
    for (const Region& region : regions) {
      RunRegion(pass, Narrow(region, 0, row, count), inputs, output);
    }
  }
}

}  // namespace

void RunOnCpu(const Pass& pass, Inputs inputs, std::byte* output) {
  for (std::span<const Region> rest = pass.regions; !rest.empty();) {
    const size_t count = CountSideBySide(rest);
    if (count == 1) {
      RunRegion(pass, rest.front(), inputs, output);
    } else {
      RunInBands(pass, rest.first(count), inputs, output);
    }
    rest = rest.subspan(count);
  }
}

}  // namespace weft::internal::raster
