#include "weft/formats/raster/cpu_move.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kStreamBytes = 8 << 20;
constexpr int64_t kLongRunBytes = 4096;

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
  const std::optional<Crossing> crossing = FindCrossing();
  // With wide vectors, a shuffle is as quick as interleaving, and prefetches across short rows.
  const bool has_long_runs =
      crossing &&
      std::max(crossing->rows.size, crossing->columns.size) * block_.item >= kLongRunBytes;
  const bool prefers_interleaving = has_long_runs || !ShuffleKernels::Widest().has_masks;
  if (crossing && prefers_interleaving && ChooseInterleaving(*crossing)) return;
  const bool suits_tiles =
      bytes >= kLeastPlannedBytes && !outer_.empty() && block_.item < kMaxTransposedItem;
  if (suits_tiles && ChooseTiles({.loops = {loops.begin(), loops.end()}}, element_size, crossing))
    return;
  if (!crossing || !(ChooseInterleaving(*crossing) || ChooseTransposing(*crossing))) ChooseCopy();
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

std::optional<Mover::Crossing> Mover::FindCrossing() const {
  const int adjacent = FindAdjacentInSource();
  if (adjacent < 0 || outer_.back().stride.dst != block_.item || outer_.back().stride.src == 0)
    return std::nullopt;
  Crossing crossing = {.loop = adjacent, .rows = outer_[adjacent], .columns = outer_.back()};
  if (Loop& rows = crossing.rows; rows.stride.src < 0) {
    crossing.start = rows.stride * (rows.size - 1);
    rows.stride = rows.stride * -1;
  }
  return crossing;
}

bool Mover::ChooseInterleaving(const Crossing& crossing) {
  const Loop &rows = crossing.rows, &columns = crossing.columns;
  const int64_t item = block_.item, channels = columns.stride.src / item;
  if (item > 8 || !std::has_single_bit<uint64_t>(item)) return false;
  if (std::max(rows.size, columns.size) * item < 4 * kCacheLine) return false;
  if (columns.size <= kMaxChannels && rows.stride.dst == columns.size * item) {
    Cross(crossing, InterleaveKernel(item, columns.size));
  } else if (rows.size <= channels && channels <= kMaxChannels && columns.stride.src % item == 0) {
    Cross(crossing, DeinterleaveKernel(item, channels));
  }
  return kernel_ != nullptr;
}

// Whether the lines of a tile would crowd into a few sets of the cache. A tile of bytes has so many
// that they are also too slow to fetch, once the tensor has outgrown the cache.
bool Mover::NeedsBuffer(const Crossing& crossing) const {
  constexpr int64_t kCrowdedPitch = 2048, kWays = 8, kBroadBytes = 256;
  const Loop &rows = crossing.rows, &columns = crossing.columns;
  const int64_t shorter = std::min(rows.size, columns.size);
  const bool is_crowded =
      rows.stride.dst % kCrowdedPitch == 0 || columns.stride.src % kCrowdedPitch == 0;
  return shorter > 2 * kWays &&
         (is_crowded || (block_.stream && block_.item == 1 && shorter >= kBroadBytes));
}

bool Mover::ChooseTiles(const Region& region, int element_size,
                        const std::optional<Crossing>& crossing) {
  std::optional<Turner> turner;
  if (crossing && !NeedsBuffer(*crossing)) turner = Turner::For(outer_, block_.item);
  if (!turner || !turner->is_wide()) shuffler_ = ShufflerFor(region, element_size, crossing);
  if (!shuffler_) turner_ = std::move(turner);
  return shuffler_ || turner_;
}

// A shuffle reads a window for each column of a vector, which only pays if they are few.
std::optional<Shuffler> Mover::ShufflerFor(const Region& region, int element_size,
                                           const std::optional<Crossing>& crossing) const {
  if (!crossing && block_.item >= 2 * kVectorBytes) return std::nullopt;
  const int64_t shorter = crossing ? std::min(crossing->rows.size, crossing->columns.size) : 0;
  if (!crossing || shorter <= kMaxChannels) return Shuffler::For({&region, 1}, element_size);
  const bool has_few_windows =
      shorter <= VectorRecipe::kMaxWindows || (block_.item > 4 && !NeedsBuffer(*crossing));
  const ShuffleKernels& widest = ShuffleKernels::Widest();
  if (!has_few_windows || !widest.has_masks) return std::nullopt;
  return Shuffler::For({&region, 1}, element_size, widest);
}

bool Mover::ChooseTransposing(const Crossing& crossing) {
  // A processor follows a few streams by itself, and wide items need no turning.
  const bool is_plain = block_.item > 8 && crossing.columns.size <= 16;
  if (is_plain || block_.item > kMaxTransposedItem ||
      crossing.rows.size * crossing.columns.size < 64)
    return false;
  Cross(crossing, TransposeKernel(block_.item));
  return true;
}

void Mover::Cross(const Crossing& crossing, MoveKernel kernel) {
  kernel_ = kernel;
  start_ = crossing.start;
  block_.columns = TakeInner();
  block_.rows = crossing.rows;
  Take(crossing.loop);
  // A small block uses only parts of its cache lines, so its neighbours on either side come next.
  std::ranges::sort(outer_, std::greater(), [](const Loop& loop) {
    return std::min(std::abs(loop.stride.src), loop.stride.dst);
  });
}

void Mover::ChooseCopy() {
  kernel_ = CopyKernel(block_.item);
  // Where each item read leaves most of its cache lines to a later row, work in tiles.
  const int adjacent = FindAdjacentInSource();
  tiled_ = adjacent >= 0 && block_.item < 2 * kCacheLine;
  block_.columns = TakeInner();
  block_.rows = tiled_ ? Take(adjacent) : TakeInner();
}

void Mover::Run(const std::byte* src, std::byte* dst, Index after) const {
  if (shuffler_) return shuffler_->Run({&src, 1}, dst, after);
  if (turner_) return turner_->Run(src, dst, after);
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

Filler::Filler(const Region& region, int element_size) : rows_(region.loops) {
  uint64_t word = region.fill;
  for (int filled = element_size; filled < 8; filled *= 2) word |= word << (8 * filled);
  pattern_.fill(word);
  for (Loop& loop : rows_) loop.stride.src = 0;
  row_bytes_ = rows_.back().stride.dst == 1 ? rows_.back().size * element_size : 0;
  if (row_bytes_ <= kPatternBytes) {
    rows_.back().stride.src = row_bytes_ > 0 ? 1 : 0;
    mover_.emplace(rows_, element_size);
  }
  rows_.pop_back();
  for (Loop& loop : rows_) loop.stride.dst *= element_size;
}

void Filler::Run(std::byte* dst) const {
  if (mover_) return mover_->Run(reinterpret_cast<const std::byte*>(pattern_.data()), dst);
  ForEachStep({}, rows_, [&](Index at) {
    for (int64_t done = 0; done < row_bytes_; done += kPatternBytes) {
      std::memcpy(dst + at.dst + std::min(done, row_bytes_ - kPatternBytes), pattern_.data(),
                  kPatternBytes);
    }
  });
}

}  // namespace weft::internal::raster
