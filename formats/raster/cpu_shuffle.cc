#include "weft/formats/raster/cpu_shuffle.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "weft/formats/raster/shuffle_recipes.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kMaxPeriodBytes = 1024;
constexpr int64_t kLeastRepeats = 8;  // Of a recipe, to repay the loading of its picks.

// Whether the loop's steps share their lines of the source, which those of `along` do less.
bool IsFinerInSource(const Loop& loop, const Loop& along, int size) {
  const int64_t stride = std::abs(loop.stride.src);
  return stride != 0 && stride < std::abs(along.stride.src) && stride * size <= 2 * kCacheLine;
}

// The fewest steps of `bytes` each that fill their vectors to seven eighths.
int64_t StepsToFill(int64_t bytes, const ShuffleKernels& kernels) {
  for (int64_t room = DivideUp(bytes, kernels.width) * kernels.width;; room += kernels.width) {
    const int64_t filled = room - room % bytes;
    if (8 * filled >= 7 * room && (filled >= kernels.width || kernels.has_masks))
      return filled / bytes;
  }
}

ShuffleSteps StrideOf(const Cells& cells, int loop, int size) {
  ShuffleSteps stride = {.dst = cells.loops()[loop].stride.dst};
  for (size_t i = 0; i < cells.streams.size(); ++i) {
    stride.src[i] = cells.streams[i].loops[loop].stride.src;
  }
  return stride * size;
}

}  // namespace

// It takes in short inner loops, some steps of the next, and short loops that are finer in the
// source.
struct Shuffler::Period {
  // Fuller vectors take fewer stores, but may need more windows for each byte.
  enum Aim { kFullVectors, kOneVector };

  Period(const Cells& cells, int size, const ShuffleKernels& kernels, Aim aim)
      : along(static_cast<int>(cells.loops().size()) - 1),
        bytes(cells.volume() * size),
        extents(cells.loops().size(), 1) {
    const std::span<const Loop> loops = cells.loops();
    const int64_t width = kernels.width, longest_taken = aim == kFullVectors ? 255 : width;
    for (; along > 0 && bytes < width && loops[along].size * bytes <= longest_taken; --along) {
      Take(along, loops[along].size);
    }
    int64_t steps =
        aim == kFullVectors ? StepsToFill(bytes, kernels) : std::max<int64_t>(width / bytes, 1);
    for (const Cells::Stream& stream : cells.streams) {
      // Without masks, the period must read a whole window of each stream.
      const int64_t stride = std::abs(stream.loops[along].stride.src) * size;
      while (!kernels.has_masks && stride != 0 && stride * steps < width) steps *= 2;
    }
    Take(along, std::min(steps, loops[along].size));
    for (int i = along - 1; i >= 0; --i) {
      const bool is_finer = IsFinerInSource(loops[i], loops[along], size);
      if (is_finer && loops[i].size <= VectorRecipe::kMaxWindows &&
          loops[i].size * bytes <= kMaxPeriodBytes) {
        Take(i, loops[i].size);
      } else if (rows < 0 || (is_finer && !rows_are_finer)) {
        rows = i;
        rows_are_finer = is_finer;
      }
    }
  }

  void Take(int loop, int64_t steps) {
    extents[loop] = steps;
    bytes *= steps;
  }

  int along;      // The loop in which periods follow each other.
  int rows = -1;  // The loop in which a tile's rows do, if any.
  bool rows_are_finer = false;
  int64_t bytes;
  absl::InlinedVector<int64_t, kMaxRank> extents;
};

std::optional<Shuffler> Shuffler::For(std::span<const Region> regions, int element_size) {
  const ShuffleKernels &widest = ShuffleKernels::Widest(), &narrow = ShuffleKernels::Narrow();
  std::optional<Shuffler> shuffler = For(regions, element_size, widest);
  return shuffler || &widest == &narrow ? shuffler : For(regions, element_size, narrow);
}

std::optional<Shuffler> Shuffler::For(std::span<const Region> regions, int element_size,
                                      const ShuffleKernels& kernels) {
  const std::optional<Cells> cells = AsCells(regions);
  if (!cells) return std::nullopt;
  std::optional<Shuffler> best;
  double least_cost = 0;  // For each byte.
  for (const Period::Aim aim : {Period::kFullVectors, Period::kOneVector}) {
    const Period period(*cells, element_size, kernels, aim);
    if (period.bytes > kMaxPeriodBytes) continue;
    std::vector<VectorRecipe> recipes =
        RecipesFor(MovesIn(*cells, period.extents), element_size, cells->fill, kernels);
    const double cost = static_cast<double>(CostOf(recipes)) / static_cast<double>(period.bytes);
    if (recipes.empty() || (best && cost >= least_cost)) continue;
    best = Shuffler(*cells, period, element_size, kernels, std::move(recipes));
    least_cost = cost;
    if (cost * kernels.width <= 4) break;  // Memory is the limit then.
  }
  return best;
}

Shuffler::Shuffler(const Cells& cells, const Period& period, int element_size,
                   const ShuffleKernels& kernels, std::vector<VectorRecipe> recipes)
    : recipes_(std::move(recipes)) {
  const bool is_simple = cells.streams.size() == 1 && recipes_[0].windows[0].size == kernels.width;
  kernels_ = is_simple ? &kernels.simple : &kernels.general;
  for (size_t i = 0; i < cells.streams.size(); ++i) inputs_[i] = cells.streams[i].input;

  // If the rows are finer, a tile has few periods in each, and enough rows for long runs of source.
  constexpr int64_t kFewPeriods = 4, kSourceRunBytes = 512;
  const int64_t periods =
      period.rows_are_finer ? kFewPeriods : std::max(kTileBytes / period.bytes, kLeastRepeats);
  const int64_t steps = period.extents[period.along], length = cells.loops()[period.along].size;
  const int64_t width = EvenTile(length, periods * steps, steps);
  const ShuffleSteps along = StrideOf(cells, period.along, element_size);
  tile_.inner = {DivideUp(width, steps), along * steps, along * (width - steps)};
  for (int i = 0; i < period.along; ++i) {
    if (period.extents[i] > 1) continue;
    auto& [size, tile, stride] =
        loops_.emplace_back(cells.loops()[i].size, 1, StrideOf(cells, i, element_size));
    if (i != period.rows) continue;
    const int64_t least = period.rows_are_finer ? kSourceRunBytes / std::abs(stride.src[0]) : 1;
    tile = EvenTile(size, std::max(kTileBytes / (tile_.inner.count * period.bytes), least));
    tile_.outer = {tile, stride, stride * (tile - 1)};
  }
  loops_.push_back({length, width, along});
  if (tile_.inner.count < std::min(tile_.outer.count, kLeastRepeats))
    std::swap(tile_.inner, tile_.outer);
}

void Shuffler::Run(std::span<const std::byte* const> inputs, std::byte* output, Index after) const {
  const auto make_tile = [&](const ShuffleSteps& at, const ShuffleSteps& ahead) {
    ShufflePlace place = {.dst = output + at.dst};
    for (int i = 0; i < Cells::kMaxStreams; ++i) place.src[i] = inputs[inputs_[i]] + at.src[i];
    for (const VectorRecipe& recipe : recipes_) {
      (*kernels_)[recipe.window_count](recipe, tile_, place, ahead);
    }
  };
  ForEachTileLookingAhead<ShuffleSteps>(loops_, {{after.src}, after.dst}, make_tile);
}

}  // namespace weft::internal::raster
