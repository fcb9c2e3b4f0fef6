#include "weft/formats/raster/shuffle_recipes.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

class RecipeWriter {
 public:
  RecipeWriter(std::span<const Move> moves, int size, uint64_t fill, const ShuffleKernels& kernels)
      : size_(size), fill_(fill), kernels_(kernels) {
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
    VectorRecipe recipe = {.dst = moves[0].at.dst * size_,
                           .size = size_ * static_cast<int>(moves.size())};
    absl::InlinedVector<Move, kCacheLine> sorted(moves.begin(), moves.end());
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
  // Adds a window, unless the last one holds that element. It lies within what the period reads.
  bool Reach(int stream, int64_t from, VectorRecipe& recipe) const {
    if (recipe.window_count > 0) {
      const VectorRecipe::Window& last = recipe.windows[recipe.window_count - 1];
      if (last.stream == stream && from < last.src + last.size) return true;
    }
    const auto [min, max] = read_[stream];
    const auto size = static_cast<int>(std::min<int64_t>(kernels_.width, max + 1 - min));
    if (recipe.window_count == VectorRecipe::kMaxWindows) return false;
    if (size < kernels_.width && !kernels_.has_masks) return false;
    VectorRecipe::Window& window = recipe.windows[recipe.window_count++];
    window = {.stream = stream, .size = size, .src = std::min(from, max + 1 - size)};
    window.picks.fill(VectorRecipe::kUnused);
    return true;
  }

  const int size_;
  const uint64_t fill_;
  const ShuffleKernels& kernels_;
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

// Both costs are in loads and stores.
bool BeatsCopying(std::span<const VectorRecipe> recipes, std::span<const Move> moves, int size,
                  const ShuffleKernels& kernels) {
  constexpr int64_t kLeastPerVector = 12;
  const int64_t bytes = std::ssize(moves) * size;
  int64_t copying = 0, runs = 0;
  while (!moves.empty()) {
    const size_t count = LeadingRun(moves, FollowsInBoth).size();
    copying += (std::has_single_bit(count) ? 3 : 5) + count * size / kVectorBytes;
    moves = moves.subspan(count);
    ++runs;
  }
  const int64_t longest_run = kernels.has_masks ? 2 * kernels.width : kernels.width;
  return CostOf(recipes) < copying && bytes < runs * longest_run &&
         bytes >= kLeastPerVector * std::ssize(recipes);
}

}  // namespace

std::vector<VectorRecipe> RecipesFor(std::span<const Move> moves, int element_size, uint64_t fill,
                                     const ShuffleKernels& kernels) {
  const RecipeWriter writer(moves, element_size, fill, kernels);
  const size_t lanes = kernels.width / element_size;
  std::vector<VectorRecipe> recipes;
  for (std::span<const Move> rest = moves; !rest.empty();) {
    const std::span<const Move> run = LeadingRun(rest, FollowsInOutput);
    if (run.size() < lanes && !kernels.has_masks) return {};
    for (size_t first = 0; first < run.size(); first += lanes) {
      // Without masks, a run's last vector reaches back.
      const auto from =
          run.subspan(kernels.has_masks ? first : std::min(first, run.size() - lanes));
      const auto recipe = writer.For(from.first(std::min(lanes, from.size())));
      if (!recipe) return {};
      recipes.push_back(*recipe);
    }
    rest = rest.subspan(run.size());
  }
  if (!BeatsCopying(recipes, moves, element_size, kernels)) return {};
  return recipes;
}

int64_t CostOf(std::span<const VectorRecipe> recipes) {
  int64_t cost = 0;
  for (const VectorRecipe& recipe : recipes) cost += recipe.window_count + 1;
  return cost;
}

}  // namespace weft::internal::raster
