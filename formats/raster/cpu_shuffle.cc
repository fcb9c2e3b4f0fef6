#include "weft/formats/raster/cpu_shuffle.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr int64_t kMaxPeriodBytes = 1024;
constexpr int64_t kBandBytes = 1024;
constexpr int64_t kLeastRepeats = 16;  // Of a recipe, to repay the loading of its picks.

struct Period {
  int along = 0;
  absl::InlinedVector<int64_t, kMaxRank> extents;
};

// It takes in short inner loops, some steps of the next, and the loops that are finer in the
// source.
std::optional<Period> ChoosePeriod(const Cells& cells, int size) {
  const std::span<const Loop> loops = cells.loops();
  Period period = {static_cast<int>(loops.size()) - 1};
  period.extents.assign(loops.size(), 1);
  int64_t bytes = cells.volume() * size;
  const auto take = [&](int loop, int64_t steps) { bytes *= period.extents[loop] = steps; };
  const auto is_short = [&](const Loop& loop) {
    return loop.size * bytes <= kMaxPeriodBytes &&
           loop.size * std::min<int64_t>(bytes, kVectorBytes) < kLeastRepeats * kVectorBytes;
  };
  for (; period.along > 0 && is_short(loops[period.along]); --period.along) {
    take(period.along, loops[period.along].size);
  }
  const Loop& along = loops[period.along];
  int64_t steps = bytes < 2 * kVectorBytes ? kVectorBytes / std::gcd(bytes, kVectorBytes) : 1;
  for (const Cells::Stream& stream : cells.streams) {
    const int64_t stride = std::abs(stream.loops[period.along].stride.src) * size;
    while (stride != 0 && stride * steps < kVectorBytes) steps *= 2;
  }
  take(period.along, steps);
  for (int i = 0; i < period.along; ++i) {
    const int64_t stride = std::abs(loops[i].stride.src);
    if (stride != 0 && stride < std::abs(along.stride.src) && stride * size < kCacheLine) {
      take(i, loops[i].size);
    }
  }
  if (bytes > kMaxPeriodBytes || steps > along.size) return std::nullopt;
  return period;
}

class RecipeWriter {
 public:
  RecipeWriter(std::span<const Move> moves, int size, uint64_t fill) : size_(size), fill_(fill) {
    read_.fill({INT64_MAX, INT64_MIN});
    for (const Move& move : moves) {
      if (move.stream == Cells::kFill) continue;
      Range& range = read_[move.stream];
      range = {std::min(range.min, move.at.src * size),
               std::max(range.max, (move.at.src + 1) * size - 1)};
    }
  }

  // For moves that are neighbours in the output, and fit a vector.
  std::optional<VectorRecipe> For(std::span<const Move> moves) const {
    VectorRecipe recipe = {.dst = moves[0].at.dst * size_};
    absl::InlinedVector<Move, kVectorBytes> sorted(moves.begin(), moves.end());
    std::ranges::sort(sorted, {},
                      [](const Move& move) { return std::pair(move.stream, move.at.src); });
    for (const auto& [stream, at] : sorted) {
      const int64_t from = at.src * size_, to = at.dst * size_ - recipe.dst;
      if (stream == Cells::kFill) {
        for (int i = 0; i < size_; ++i) recipe.fill[to + i] = fill_ >> (8 * i);
        continue;
      }
      if (!Reach(stream, from, recipe)) return std::nullopt;
      VectorRecipe::Window& window = recipe.windows[recipe.window_count - 1];
      for (int i = 0; i < size_; ++i) window.picks[to + i] = from + i - window.src;
    }
    return recipe;
  }

 private:
  // Adds a window, unless the last one holds that element.
  bool Reach(int stream, int64_t from, VectorRecipe& recipe) const {
    if (recipe.window_count > 0) {
      const VectorRecipe::Window& last = recipe.windows[recipe.window_count - 1];
      if (last.stream == stream && from < last.src + kVectorBytes) return true;
    }
    const int64_t start = std::min(from, read_[stream].max + 1 - kVectorBytes);
    if (recipe.window_count == VectorRecipe::kMaxWindows || start < read_[stream].min) return false;
    VectorRecipe::Window& window = recipe.windows[recipe.window_count++];
    window = {.stream = stream, .src = start};
    window.picks.fill(VectorRecipe::kUnused);
    return true;
  }

  const int size_;
  const uint64_t fill_;
  std::array<Range, Cells::kMaxStreams> read_;  // In bytes.
};

// The leading moves for which each follows the one before.
std::span<const Move> LeadingRun(std::span<const Move> moves,
                                 bool (*follows)(const Move&, const Move&)) {
  size_t count = 1;
  while (count < moves.size() && follows(moves[count - 1], moves[count])) ++count;
  return moves.first(count);
}

bool FollowsInOutput(const Move& a, const Move& b) { return b.at.dst == a.at.dst + 1; }

bool FollowsInBoth(const Move& a, const Move& b) {
  return FollowsInOutput(a, b) && a.stream == b.stream &&
         (a.stream == Cells::kFill || b.at.src == a.at.src + 1);
}

// Empty if some vector cannot be made.
std::vector<VectorRecipe> RecipesFor(std::span<const Move> moves, int size, uint64_t fill) {
  const RecipeWriter writer(moves, size, fill);
  const size_t lanes = kVectorBytes / size;
  std::vector<VectorRecipe> recipes;
  while (!moves.empty()) {
    const std::span<const Move> run = LeadingRun(moves, FollowsInOutput);
    if (run.size() < lanes) return {};
    for (size_t first = 0; first < run.size(); first += lanes) {
      const auto recipe = writer.For(run.subspan(std::min(first, run.size() - lanes), lanes));
      if (!recipe) return {};
      recipes.push_back(*recipe);
    }
    moves = moves.subspan(run.size());
  }
  return recipes;
}

// Both costs are in loads and stores.
bool BeatsCopying(std::span<const VectorRecipe> recipes, std::span<const Move> moves, int size) {
  int64_t shuffling = 0, copying = 0, runs = 0;
  const int64_t bytes = std::ssize(moves) * size;
  for (const VectorRecipe& recipe : recipes) shuffling += recipe.window_count + 1;
  while (!moves.empty()) {
    const size_t count = LeadingRun(moves, FollowsInBoth).size();
    copying += (std::has_single_bit(count) ? 3 : 5) + count * size / kVectorBytes;
    moves = moves.subspan(count);
    ++runs;
  }
  return shuffling < copying && bytes < runs * kVectorBytes;
}

// As many steps as fit one vector, if they follow each other in the output. It may read and write
// as far as a period further on.
std::optional<std::pair<VectorRecipe, int64_t>> LoneRecipe(const Cells& cells, Period period,
                                                           int size) {
  int64_t& steps = period.extents[period.along];
  const int64_t each =
      cells.volume() *
      std::reduce(period.extents.begin(), period.extents.end(), int64_t{1}, std::multiplies()) /
      steps;
  const int64_t own = kVectorBytes / (each * size);
  const Loop& along = cells.loops()[period.along];
  if (own == 0 || along.stride.dst != each || own + steps > along.size) return std::nullopt;
  steps += own;
  const std::vector<Move> moves = MovesIn(cells, period.extents);
  const auto recipe = RecipeWriter(moves, size, cells.fill).For(std::span(moves).first(own * each));
  return recipe ? std::optional(std::pair(*recipe, own)) : std::nullopt;
}

}  // namespace

std::optional<Shuffler> Shuffler::For(std::span<const Region> regions, int element_size) {
  const std::optional<Cells> cells = AsCells(regions);
  const std::optional<Period> period = cells ? ChoosePeriod(*cells, element_size) : std::nullopt;
  if (!period) return std::nullopt;
  const std::vector<Move> moves = MovesIn(*cells, period->extents);
  Shuffler shuffler;
  shuffler.recipes_ = RecipesFor(moves, element_size, cells->fill);
  if (shuffler.recipes_.empty() || !BeatsCopying(shuffler.recipes_, moves, element_size))
    return std::nullopt;

  for (int i = 0; i <= period->along; ++i) {
    Repeat repeat = {cells->loops()[i].size, {.dst = cells->loops()[i].stride.dst * element_size}};
    for (size_t stream = 0; stream < cells->streams.size(); ++stream) {
      shuffler.inputs_[stream] = cells->streams[stream].input;
      repeat.stride.src[stream] = cells->streams[stream].loops[i].stride.src * element_size;
    }
    if (i == period->along) {
      shuffler.along_ = repeat;
    } else if (period->extents[i] == 1) {
      shuffler.outer_.push_back(repeat);
    }
  }
  std::fill(shuffler.inputs_.begin() + cells->streams.size(), shuffler.inputs_.end(),
            shuffler.inputs_[0]);
  shuffler.period_ = period->extents[period->along];
  shuffler.band_ = std::max(kBandBytes / (std::ssize(moves) * element_size), kLeastRepeats);
  if (const auto lone = LoneRecipe(*cells, *period, element_size))
    std::tie(shuffler.lone_recipe_, shuffler.lone_steps_) = *lone;
  shuffler.kernels_ = ShuffleKernels();
  return shuffler;
}

void Shuffler::Run(std::span<const std::byte* const> inputs, std::byte* output) const {
  ShufflePlace first = {.dst = output};
  for (int i = 0; i < Cells::kMaxStreams; ++i) first.src[i] = inputs[inputs_[i]];
  RunOuter(0, first);
}

void Shuffler::RunOuter(size_t depth, const ShufflePlace& at) const {
  if (depth == outer_.size()) return RunRow(at);
  for (int64_t i = 0; i < outer_[depth].size; ++i)
    RunOuter(depth + 1, at.After(i, outer_[depth].stride));
}

void Shuffler::RunRow(const ShufflePlace& at) const {
  const auto follow = [&](std::span<const VectorRecipe> recipes, int64_t first, int64_t steps,
                          int64_t count) {
    const ShufflePlace place = at.After(first, along_.stride);
    const ShuffleSteps step = along_.stride * steps;
    for (const VectorRecipe& recipe : recipes)
      kernels_[recipe.window_count](recipe, place, step, count);
  };
  if (along_.stride.src[0] < 0 && !outer_.empty()) PrefetchLaterRow(at);
  int64_t done = 0;
  if (lone_steps_ > 0) {
    const int64_t count = (along_.size - period_) / lone_steps_;
    follow({&lone_recipe_, 1}, 0, lone_steps_, count);
    done = count * lone_steps_;
  }
  while (const int64_t count = std::min(band_, (along_.size - done) / period_)) {
    follow(recipes_, done, period_, count);
    done += count * period_;
  }
  if (done < along_.size) follow(recipes_, along_.size - period_, period_, 1);
}

// A processor does not foresee short rows that are each read backwards.
void Shuffler::PrefetchLaterRow(const ShufflePlace& at) const {
  constexpr int64_t kAhead = 2048;
  const int64_t bytes = -along_.stride.src[0] * along_.size;
  const std::byte* const start =
      at.src[0] + recipes_[0].windows[0].src + (kAhead / bytes + 1) * outer_.back().stride.src[0];
  for (int64_t i = 0; i < std::min(bytes, kAhead); i += kCacheLine) __builtin_prefetch(start - i);
}

}  // namespace weft::internal::raster
