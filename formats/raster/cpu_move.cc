#include "weft/formats/raster/cpu_move.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kStreamBytes = 8 << 20;

// Covers the source bytes of one step with vectors. Each reaches from the bytes it needs in the
// direction of travel, so only the last steps of a row would leave it. False if it takes too many.
bool PlaceWindows(ByteShuffle& shuffle) {
  const int direction = shuffle.advance < 0 ? -1 : 1;
  std::array<int, kVectorBytes> order;
  for (int i = 0; i < kVectorBytes; ++i) order[i] = i;
  const auto made = std::span(order).first(shuffle.bytes);
  std::ranges::sort(made, {}, [&](int i) { return direction * shuffle.source[i]; });
  shuffle.windows = 0;
  int64_t start = 0;
  for (int i : made) {
    const int64_t source = shuffle.source[i];
    if (shuffle.windows == 0 || source < start || source >= start + kVectorBytes) {
      if (shuffle.windows == ByteShuffle::kMaxWindows) return false;
      start = direction > 0 ? source : source - (kVectorBytes - 1);
      shuffle.window_start[shuffle.windows] = start;
      shuffle.picks[shuffle.windows++].fill(ByteShuffle::kUnused);
    }
    shuffle.picks[shuffle.windows - 1][i] = source - start;
  }
  return true;
}

// For a contiguous row of `pixels`, each made of the items that `channels` visits.
bool PlanShuffle(const Loop& pixels, std::span<const Loop> channels, int64_t item,
                 ByteShuffle& shuffle) {
  const int64_t group = kVectorBytes / pixels.stride.dst;
  shuffle.bytes = group * pixels.stride.dst;
  shuffle.advance = group * pixels.stride.src;
  shuffle.row_bytes = pixels.size * pixels.stride.dst;
  for (int64_t pixel = 0; pixel < group; ++pixel) {
    ForEachStep(pixels.stride * pixel, channels, [&](Index at) {
      for (int64_t i = 0; i < item; ++i) shuffle.source[at.dst + i] = at.src + i;
    });
  }
  if (!PlaceWindows(shuffle)) return false;

  // How far the leading window can go before it passes the last byte that the row reads.
  const auto [lowest, highest] =
      std::ranges::minmax(std::span(shuffle.source).first(pixels.stride.dst));
  const int64_t travel = (pixels.size - 1) * pixels.stride.src;
  const int64_t leading = shuffle.window_start[shuffle.windows - 1];
  const int64_t room =
      travel > 0 ? highest + travel - (leading + kVectorBytes - 1) : leading - (lowest + travel);
  if (room < 0) return false;
  shuffle.steps = 1 + std::min(room / std::abs(shuffle.advance),
                               (shuffle.row_bytes - kVectorBytes) / shuffle.bytes);
  return shuffle.windows < shuffle.bytes / item;  // Or it is no better than moving each item.
}

}  // namespace

Mover::Mover(std::span<const Loop> loops, int element_size) {
  block_.item = element_size;
  int64_t bytes = element_size;
  for (const Loop& loop : loops) {
    bytes *= loop.size;
    outer_.push_back({loop.size, Index{loop.stride.src, loop.stride.dst} * element_size});
  }
  block_.stream = bytes >= kStreamBytes;
  if (outer_.back().stride == Index{element_size, element_size}) block_.item *= TakeInner().size;
  if (outer_.empty() || !(ChooseTransposing() || ChooseShuffle())) ChooseCopy();
}

Loop Mover::Take(int loop) {
  const Loop taken = outer_[loop];
  outer_.erase(outer_.begin() + loop);
  return taken;
}

Loop Mover::TakeInner() { return outer_.empty() ? Loop{} : Take(outer_.size() - 1); }

// A loop, other than the inner one, whose items are neighbours in the source. Or -1.
int Mover::FindAdjacentInSource() const {
  for (int i = static_cast<int>(outer_.size()) - 2; i >= 0; --i) {
    if (std::abs(outer_[i].stride.src) == block_.item) return i;
  }
  return -1;
}

bool Mover::ChooseTransposing() {
  const int64_t item = block_.item;
  const int adjacent = FindAdjacentInSource();
  const Loop columns = outer_.back();
  if (adjacent < 0 || item > 8 || !std::has_single_bit<uint64_t>(item)) return false;
  if (columns.stride.dst != item) return false;
  Loop rows = outer_[adjacent];
  const Index start = rows.stride.src < 0 ? rows.stride * (rows.size - 1) : Index{};
  if (rows.stride.src < 0) rows.stride = rows.stride * -1;

  const int64_t channels = columns.stride.src / item;
  if (columns.size <= kMaxChannels && rows.stride.dst == columns.size * item) {
    kernel_ = InterleaveKernel(item, columns.size);
  } else if (rows.size <= channels && channels <= kMaxChannels && columns.stride.src % item == 0) {
    kernel_ = DeinterleaveKernel(item, channels);
  } else if (std::min(rows.size, columns.size) * item >= kVectorBytes) {
    kernel_ = TransposeKernel(item);
  } else {
    return false;
  }
  start_ = start;
  block_.columns = TakeInner();
  block_.rows = rows;
  Take(adjacent);
  return true;
}

bool Mover::ChooseShuffle() {
  // Inner loops make up a pixel for as long as it is contiguous in the output and fits a vector.
  int pixels = outer_.size() - 1;
  if (outer_[pixels].stride.dst != block_.item || block_.item > kVectorBytes) return false;
  const auto span_of = [&](int loop) { return outer_[loop].size * outer_[loop].stride.dst; };
  while (pixels > 0 && span_of(pixels) <= kVectorBytes &&
         outer_[pixels - 1].stride.dst == span_of(pixels)) {
    --pixels;
  }
  if (span_of(pixels) < 4 * kVectorBytes || outer_[pixels].stride.src == 0) return false;
  const auto channels = std::span<const Loop>(outer_).subspan(pixels + 1);
  if (!PlanShuffle(outer_[pixels], channels, block_.item, block_.shuffle)) return false;
  outer_.resize(pixels);
  block_.rows = TakeInner();
  kernel_ = ShuffleKernel(block_.shuffle.windows);
  return true;
}

void Mover::ChooseCopy() {
  kernel_ = CopyKernel(block_.item);
  // Where each item read leaves most of its cache lines to a later row, work in tiles.
  const int adjacent = FindAdjacentInSource();
  tiled_ = adjacent >= 0 && block_.item < 2 * kCacheLine;
  block_.columns = TakeInner();
  block_.rows = tiled_ ? Take(adjacent) : TakeInner();
}

void Mover::Run(const std::byte* src, std::byte* dst) const {
  if (!tiled_) {
    ForEachStep(start_, outer_, [&](Index at) { kernel_(block_, src + at.src, dst + at.dst); });
    return;
  }
  // Tiles are square unless the block is thin. Then the long side takes the rest, and runs inside.
  constexpr int64_t kSide = 64;
  const bool thin = block_.columns.size < std::min<int64_t>(8, block_.rows.size);
  const Loop rows = thin ? block_.columns : block_.rows;
  const Loop columns = thin ? block_.rows : block_.columns;
  const int64_t width = kSide * kSide / std::min(kSide, rows.size);
  Block tile = block_;
  ForEachStep(start_, outer_, [&](Index origin) {
    for (int64_t row = 0; row < rows.size; row += kSide) {
      tile.rows = {std::min(kSide, rows.size - row), rows.stride};
      for (int64_t column = 0; column < columns.size; column += width) {
        tile.columns = {std::min(width, columns.size - column), columns.stride};
        const Index at = origin + rows.stride * row + columns.stride * column;
        kernel_(tile, src + at.src, dst + at.dst);
      }
    }
  });
}

void Fill(const Region& region, int element_size, std::byte* output) {
  constexpr int64_t kPatternBytes = 256;
  uint64_t word = region.fill;
  for (int filled = element_size; filled < 8; filled *= 2) word |= word << (8 * filled);
  std::array<uint64_t, kPatternBytes / 8> pattern;
  pattern.fill(word);

  auto loops = region.loops;
  for (Loop& loop : loops) loop.stride.src = 0;
  const int64_t row_bytes = loops.back().stride.dst == 1 ? loops.back().size * element_size : 0;
  if (row_bytes <= kPatternBytes) {
    loops.back().stride.src = row_bytes > 0 ? 1 : 0;
    const auto* src = reinterpret_cast<const std::byte*>(pattern.data());
    return Mover(loops, element_size).Run(src, output + region.offset.dst * element_size);
  }
  loops.pop_back();
  ForEachStep(region.offset, loops, [&](Index at) {
    std::byte* const row = output + at.dst * element_size;
    for (int64_t done = 0; done < row_bytes; done += kPatternBytes) {
      std::memcpy(row + std::min(done, row_bytes - kPatternBytes), pattern.data(), kPatternBytes);
    }
  });
}

}  // namespace weft::internal::raster
