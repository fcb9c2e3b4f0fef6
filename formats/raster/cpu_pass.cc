#include "weft/formats/raster/cpu_pass.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "weft/formats/raster/cpu_convert.h"
#include "weft/formats/raster/cpu_move.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal::raster {
namespace {

using InputBytes = std::span<const std::byte* const>;

void RunRegion(const Pass& pass, const Region& region, InputBytes inputs, std::byte* output) {
  const int size = ElementSize(pass.type);
  if (region.is_fill()) return Filler(region, size).Run(output + region.offset.dst * size);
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

// Whether each gives one channel of the same pixels, from a plane of its own.
bool ArePlanes(std::span<const Region> regions) {
  const int64_t count = std::ssize(regions);
  for (int64_t i = 0; i < count; ++i) {
    const Region& region = regions[i];
    if (region.loops.size() != 1 || region.loops[0].stride != Index{1, count} ||
        region.offset.dst != regions[0].offset.dst + i)
      return false;
  }
  return count <= kMaxChannels;
}

void InterleavePlanes(std::span<const Region> regions, int size, InputBytes inputs,
                      std::byte* output) {
  Block block = {.rows = regions[0].loops[0]};
  for (size_t i = 0; i < regions.size(); ++i)
    block.planes[i] = inputs[regions[i].input] + regions[i].offset.src * size;
  InterleaveKernel(size, std::ssize(regions))(block, nullptr,
                                              output + regions[0].offset.dst * size);
}

// Each kernel is chosen once. Returns how many rows it did.
int64_t MoveInBands(std::span<const Region> regions, int size, InputBytes inputs,
                    std::byte* output) {
  constexpr int64_t kBandBytes = 16 << 10;
  const Loop& rows = regions.front().loops.front();
  const int64_t band = DivideUp(kBandBytes, rows.stride.dst * size);
  if (rows.size < 2 * band) return 0;
  std::vector<std::variant<Mover, Filler>> workers;
  workers.reserve(regions.size());
  for (const Region& region : regions) {
    Region first = Narrow(region, 0, 0, band);
    MergeLoops(first);
    if (region.is_fill()) {
      workers.emplace_back(Filler(first, size));
    } else {
      workers.emplace_back(Mover(first.loops, size));
    }
  }
  int64_t row = 0;
  for (; row + band <= rows.size; row += band) {
    for (size_t i = 0; i < regions.size(); ++i) {
      const Index at = (regions[i].offset + regions[i].loops.front().stride * row) * size;
      if (const Mover* mover = std::get_if<Mover>(&workers[i])) {
        mover->Run(inputs[regions[i].input] + at.src, output + at.dst);
      } else {
        std::get<Filler>(workers[i]).Run(output + at.dst);
      }
    }
  }
  return row;
}

// Runs such regions a band of rows at a time, so that the output passes through the cache once.
void RunInBands(const Pass& pass, std::span<const Region> regions, InputBytes inputs,
                std::byte* output) {
  constexpr int64_t kPerRegion = 4096;  // Elements enough to repay choosing its kernel again.
  const Loop& rows = regions.front().loops.front();
  const int size = ElementSize(pass.type);
  int64_t row = 0;
  if (!pass.conversion) {
    if (std::ranges::none_of(regions, &Region::is_fill) && ArePlanes(regions))
      return InterleavePlanes(regions, size, inputs, output);
    if (rows.size * rows.stride.dst * size >= kLeastPlannedBytes) {
      if (const auto shuffler = Shuffler::For(regions, size)) return shuffler->Run(inputs, output);
    }
    row = MoveInBands(regions, size, inputs, output);
  }
  const int64_t band = std::max<int64_t>(kPerRegion * std::ssize(regions) / rows.stride.dst, 16);
  for (int64_t count = 0; row < rows.size; row += count) {
    count = rows.size - row < 2 * band ? rows.size - row : band;
    for (const Region& region : regions) {
      RunRegion(pass, Narrow(region, 0, row, count), inputs, output);
    }
  }
}

void RunRegions(const Pass& pass, std::span<const Region> rest, InputBytes inputs,
                std::byte* output) {
  while (!rest.empty()) {
    const size_t count = CountSideBySide(rest);
    if (count == 1) {
      RunRegion(pass, rest.front(), inputs, output);
    } else {
      RunInBands(pass, rest.first(count), inputs, output);
    }
    rest = rest.subspan(count);
  }
}

// The outermost loop that leaves each share some steps, or else the longest. Cutting the short one
// that is contiguous in the source would make each share read all of it.
int LoopToShare(const Region& region, int64_t shares) {
  const auto& loops = region.loops;
  for (int i = 0; i < std::ssize(loops); ++i) {
    if (loops[i].size >= shares * (i == region.across ? 64 : 4)) return i;
  }
  return std::ranges::max_element(loops, {}, &Loop::size) - loops.begin();
}

// A slice of each large region, and a run of the small ones.
std::vector<Region> ShareOf(const Pass& pass, int64_t share, int64_t shares) {
  const std::vector<Region>& regions = pass.regions;
  const int64_t large = std::min(1024 * shares, pass.shape.num_elements() / 16);
  std::vector<Region> taken;
  for (int64_t i = 0; i < std::ssize(regions); ++i) {
    const Region& region = regions[i];
    if (region.volume() < large) {
      if (i * shares / std::ssize(regions) == share) taken.push_back(region);
      continue;
    }
    const int loop = LoopToShare(region, shares);
    const int64_t first = region.loops[loop].size * share / shares;
    const int64_t end = region.loops[loop].size * (share + 1) / shares;
    if (first == end) continue;
    MergeLoops(taken.emplace_back(Narrow(region, loop, first, end - first)));
    Classify(taken.back());
  }
  return taken;
}

}  // namespace

void RunOnCpu(const Pass& pass, InputBytes inputs, std::byte* output, int64_t shares) {
  constexpr int64_t kLeastShareBytes = 1 << 20;  // Copying it takes longer than waking a thread.
  const int64_t bytes =
      pass.shape.num_elements() * std::max(ElementSize(pass.type), ElementSize(pass.source_type));
  if (shares == 0) shares = std::min<int64_t>(bytes / kLeastShareBytes, AvailableWorkers());
  if (shares <= 1) return RunRegions(pass, pass.regions, inputs, output);
  ParallelFor(shares, [&](int64_t share) {
    RunRegions(pass, ShareOf(pass, share, shares), inputs, output);
  });
}

}  // namespace weft::internal::raster
