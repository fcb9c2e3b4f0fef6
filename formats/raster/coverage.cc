#include "weft/formats/raster/coverage.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "weft/formats/raster/ops.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/raster/split.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

using Loops = std::span<const Loop>;

constexpr size_t kMaxPieces = 4 * kMaxRegions;

absl::Status TooManyPieces() {
  return ResourceExhausted() << "the regions and the holes between them make more than "
                             << kMaxPieces << " pieces, which is the limit";
}

// Subtracts every later region from each. The time does not depend on how large they are, but is
// quadratic in how many, so this gives up on long lists.
std::optional<std::vector<Region>> VisibleBySubtraction(std::span<const Region> regions) {
  if (regions.size() > 256) return std::nullopt;
  int64_t budget = 1 << 19;
  std::vector<Region> visible;
  for (size_t i = 0; i < regions.size(); ++i) {
    std::vector<Region> parts = {regions[i]};
    for (const Region& later : regions.subspan(i + 1)) {
      for (const Region& part : std::exchange(parts, {})) {
        if (!Subtract(part, later, budget, parts)) return std::nullopt;
      }
    }
    visible.insert(visible.end(), parts.begin(), parts.end());
  }
  return visible;
}

// One bit for each element of an output. Its methods take a nest of loops and where it starts.
class Mask {
 public:
  static constexpr int64_t kMaxSize = int64_t{1} << 34;

  explicit Mask(int64_t size) : words_(size / 64 + 2) {}

  void Set(int64_t start, Loops loops) {
    ForEachRun(loops, [&](int64_t at, uint64_t run) {
      at += start;
      words_[at / 64] |= run << (at % 64);
      words_[at / 64 + 1] |= run >> 1 >> (63 - at % 64);
    });
  }

  int64_t Count(int64_t start, Loops loops) const {
    int64_t count = 0;
    ForEachRun(loops,
               [&](int64_t at, uint64_t run) { count += std::popcount(At(start + at) & run); });
    return count;
  }

  bool Alike(int64_t a, int64_t b, Loops loops) const {
    uint64_t differ = 0;
    ForEachRun(loops, [&](int64_t at, uint64_t run) { differ |= (At(a + at) ^ At(b + at)) & run; });
    return differ == 0;
  }

 private:
  uint64_t At(int64_t at) const {
    return words_[at / 64] >> (at % 64) | words_[at / 64 + 1] << 1 << (63 - at % 64);
  }

  // Calls visit(at, run) for up to 64 neighbouring elements at a time; `run` has a bit for each.
  template <typename Visit>
  static void ForEachRun(Loops loops, const Visit& visit) {
    const bool dense = !loops.empty() && loops.back().stride.dst == 1;
    const int64_t length = dense ? loops.back().size : 1;
    ForEachStep({}, loops.first(loops.size() - dense), [&](Index row) {
      for (int64_t done = 0; done < length; done += 64) {
        visit(row.dst + done, ~uint64_t{0} >> (64 - std::min<int64_t>(64, length - done)));
      }
    });
  }

  std::vector<uint64_t> words_;
};

// Appends the parts of `region` that `hidden` leaves clear. Every step of the loops before `level`
// meets the same pattern in the mask.
void AppendClear(Region region, size_t level, const Mask& hidden, std::vector<Region>& out) {
  const Loops loops = Loops(region.loops).subspan(level);
  const int64_t count = hidden.Count(region.offset.dst, loops);
  if (count == Volume(loops)) return;
  if (count == 0) {
    MergeLoops(region);
    out.push_back(std::move(region));
    return;
  }
  const auto start = [&](int64_t step) { return region.offset.dst + step * loops[0].stride.dst; };
  for (int64_t begin = 0, end = 0; begin < loops[0].size && out.size() <= kMaxPieces; begin = end) {
    do ++end;
    while (end < loops[0].size && hidden.Alike(start(begin), start(end), loops.subspan(1)));
    AppendClear(Narrow(region, level, begin, end - begin), level + 1, hidden, out);
  }
}

// Marks what the regions write, from the last to the first. The time is linear in their volume.
absl::StatusOr<std::vector<Region>> VisibleByMask(std::vector<Region> regions) {
  int64_t size = 0;
  for (const Region& region : regions) size = std::max(size, RangeOf(region, &Index::dst).max + 1);
  if (size > Mask::kMaxSize) {
    return ResourceExhausted() << "so many regions may span " << Mask::kMaxSize
                               << " elements at most, and these span " << size;
  }
  Mask hidden(size);
  std::vector<Region> visible;
  for (int64_t clear = size; !regions.empty() && clear > 0; regions.pop_back()) {
    const size_t before = visible.size();
    AppendClear(std::move(regions.back()), 0, hidden, visible);
    if (visible.size() > kMaxPieces) return TooManyPieces();
    for (const Region& part : std::span(visible).subspan(before)) {
      hidden.Set(part.offset.dst, part.loops);
      clear -= part.volume();
    }
  }
  return visible;
}

// The innermost loop whose stride does not clear the loops inside it, or -1.
int FindInterleaved(Loops loops) {
  int64_t reach = 0;
  for (int i = static_cast<int>(loops.size()) - 1; i >= 0; --i) {
    if (loops[i].stride.dst <= reach) return i;
    reach += (loops[i].size - 1) * loops[i].stride.dst;
  }
  return -1;
}

// Whether some inner loops take more steps than there are elements within their reach.
bool Overcrowded(Loops loops) {
  int64_t reach = 0;
  int64_t steps = 1;
  for (size_t i = loops.size(); i-- > 0;) {
    reach += (loops[i].size - 1) * loops[i].stride.dst;
    if (__builtin_mul_overflow(steps, loops[i].size, &steps) || steps > reach + 1) return true;
  }
  return false;
}

// Unrolls the shortest of the loops that interleave, until none do.
void Unroll(Region region, std::vector<Region>& pieces) {
  MergeLoops(region);
  const int first = FindInterleaved(region.loops);
  if (first < 0) return pieces.push_back(std::move(region));
  const auto shortest =
      std::ranges::min_element(region.loops.begin() + first, region.loops.end(), {}, &Loop::size);
  for (int64_t step = 0; step < shortest->size && pieces.size() <= kMaxPieces; ++step) {
    Unroll(Narrow(region, shortest - region.loops.begin(), step, 1), pieces);
  }
}

}  // namespace

absl::Status AppendNested(Region region, std::vector<Region>& pieces) {
  if (FindInterleaved(region.loops) < 0) {
    pieces.push_back(std::move(region));
    return absl::OkStatus();
  }
  if (!Overcrowded(region.loops)) {
    // Measured from its own start, the region needs no larger a mask than its reach.
    const int64_t start = std::exchange(region.offset.dst, 0);
    std::vector<Region> unrolled;
    Unroll(region, unrolled);
    if (pieces.size() + unrolled.size() > kMaxPieces) return TooManyPieces();
    WEFT_ASSIGN_OR_RETURN(unrolled, VisibleParts(std::move(unrolled)));
    int64_t written = 0;
    for (Region& piece : unrolled) {
      written += piece.volume();
      piece.offset.dst += start;
      pieces.push_back(std::move(piece));
    }
    if (written == region.volume()) return absl::OkStatus();
  }
  return InvalidArgument() << "writes an element twice";
}

absl::StatusOr<std::vector<Region>> VisibleParts(std::vector<Region> regions) {
  if (auto visible = VisibleBySubtraction(regions)) return *std::move(visible);
  return VisibleByMask(std::move(regions));
}

}  // namespace weft::internal::raster
