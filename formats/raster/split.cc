// Which step of a writer's loops made output index i? Divide i by each stride in turn: the
// quotients are the steps, and must be below the loops' sizes. Here that long division is done on a
// whole box of indices at once, and the box is cut wherever the answer would stop being affine.

#include "weft/formats/raster/split.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "absl/functional/function_ref.h"
#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
int64_t CeilDiv(int64_t a, int64_t b) { return -FloorDiv(-a, b); }

// An Index, with the state of the division.
struct Term {
  Index index;
  int64_t quotient = 0;
  int64_t remainder = 0;

  Term operator+(const Term& other) const {
    return {index + other.index, quotient + other.quotient, remainder + other.remainder};
  }
  Term operator*(int64_t n) const { return {index * n, quotient * n, remainder * n}; }
};

using Field = int64_t Term::*;

// A region of Terms. Every axis has at least two steps.
struct Box {
  struct Axis {
    int64_t size;
    Term stride;
  };

  Range RangeOf(Field field) const {
    Range range{offset.*field, offset.*field};
    for (const Axis& axis : axes) {
      const int64_t reach = (axis.size - 1) * axis.stride.*field;
      (reach < 0 ? range.min : range.max) += reach;
    }
    return range;
  }

  // Steps [begin, end) of an axis.
  Box Part(size_t axis, int64_t begin, int64_t end) const {
    Box part = *this;
    part.offset = offset + axes[axis].stride * begin;
    part.axes[axis].size = end - begin;
    if (end - begin == 1) part.axes.erase(part.axes.begin() + axis);
    return part;
  }

  void ForEachTerm(absl::FunctionRef<void(Term&)> change) {
    change(offset);
    for (Axis& axis : axes) change(axis.stride);
  }

  Term offset;
  absl::InlinedVector<Axis, kMaxRank> axes;
};

using Sink = absl::FunctionRef<void(const Box&)>;

void Discard(const Box&) {}

// The box of `region`, about to divide the indices on one of its sides by the loops of `writer`.
Box ToBox(const Region& region, IndexSide side, const Region& writer) {
  Box box{.offset = {region.offset, 0, region.offset.*side - writer.offset.dst}};
  for (const Loop& loop : region.loops) {
    if (loop.size > 1) box.axes.push_back({loop.size, {loop.stride, 0, loop.stride.*side}});
  }
  return box;
}

// A region with the geometry of `box`, that takes its elements from where `origin` does.
Region ToRegion(const Box& box, const Region& origin) {
  Region region{.input = origin.input, .fill = origin.fill, .offset = box.offset.index};
  for (const Box::Axis& axis : box.axes) region.loops.push_back({axis.size, axis.stride.index});
  MergeLoops(region);
  return region;
}

class Splitter {
 public:
  // With `follow`, each piece inside the writer has the writer's src and table added to its own.
  Splitter(const Region& writer, bool follow, int64_t& budget, Sink inside, Sink outside)
      : writer_(writer), follow_(follow), budget_(budget), inside_(inside), outside_(outside) {}

  // Divides by the writer's loops from `level` on.
  void Split(const Box& box, size_t level = 0) {
    if (level == writer_.loops.size())
      return Clip(box, &Term::remainder, {0, 0}, inside_, outside_);
    const Loop& loop = writer_.loops[level];
    if (!box.RangeOf(&Term::remainder).Meets({0, loop.size * loop.stride.dst - 1})) {
      return outside_(box);
    }
    const auto descend = [&](Box piece) {
      const Index step = follow_ ? Index{loop.stride.src, 0, loop.stride.table} : Index{};
      piece.ForEachTerm([&](Term& term) { term.index = term.index + step * term.quotient; });
      Split(piece, level + 1);
    };
    Divide(box, loop.stride.dst, [&](const Box& piece) {
      Clip(piece, &Term::quotient, {0, loop.size - 1}, descend, outside_);
    });
  }

 private:
  // Cuts `box` into pieces in which the quotient and remainder by `divisor` are both affine.
  void Divide(Box box, int64_t divisor, Sink sink) {
    if (--budget_ < 0) return;
    // An axis whose remainders repeat becomes two: whole periods, and the steps within one.
    for (size_t i = 0; i < box.axes.size(); ++i) {
      const auto [size, stride] = box.axes[i];
      const int64_t period = divisor / std::gcd(divisor, stride.remainder);
      if (period == 1 || size <= period) continue;
      if (size % period != 0) Divide(box.Part(i, size - size % period, size), divisor, sink);
      box.axes[i].size = period;
      if (size / period > 1) box.axes.push_back({size / period, stride * period});
    }
    box.ForEachTerm([&](Term& term) {
      term.quotient = term.remainder / divisor;
      term.remainder %= divisor;
    });
    // The remainders may still add up to a carry, which must be the same throughout a piece.
    const Range sum = box.RangeOf(&Term::remainder);
    for (int64_t carry = FloorDiv(sum.min, divisor); carry * divisor <= sum.max && budget_ >= 0;
         ++carry) {
      Box carried = box;
      carried.offset.quotient += carry;
      carried.offset.remainder -= carry * divisor;
      Clip(carried, &Term::remainder, {0, divisor - 1}, sink, Discard);
    }
  }

  // Cuts `box` into pieces in which `field` is wholly within `limits` or wholly outside them.
  void Clip(const Box& box, Field field, Range limits, Sink within, Sink beyond) {
    if (--budget_ < 0) return;
    const Range range = box.RangeOf(field);
    if (!range.Meets(limits)) return beyond(box);
    if (limits.min <= range.min && range.max <= limits.max) return within(box);

    // Cut across the axis with the longest stride. Steps are counted the way that `field` rises.
    const auto stride_of = [&](const Box::Axis& axis) { return std::abs(axis.stride.*field); };
    const size_t axis = std::ranges::max_element(box.axes, {}, stride_of) - box.axes.begin();
    const int64_t size = box.axes[axis].size;
    const int64_t stride = stride_of(box.axes[axis]);
    const auto part = [&](int64_t begin, int64_t end) {
      return box.axes[axis].stride.*field > 0 ? box.Part(axis, begin, end)
                                              : box.Part(axis, size - end, size - begin);
    };
    const Range first{range.min, range.max - (size - 1) * stride};  // What step 0 spans.
    const auto reaching = [&](int64_t from, int64_t to) {
      return std::clamp<int64_t>(CeilDiv(to - from, stride), 0, size);
    };
    const int64_t meet_begin = reaching(first.max, limits.min);
    const int64_t meet_end = reaching(first.min, limits.max + 1);
    const int64_t within_begin = reaching(first.min, limits.min);
    const int64_t within_end = reaching(first.max, limits.max + 1);
    if (meet_begin > 0) beyond(part(0, meet_begin));
    for (int64_t step = meet_begin, end = 0; step < meet_end && budget_ >= 0; step = end) {
      end = step == within_begin ? std::max(within_end, step + 1) : step + 1;
      Clip(part(step, end), field, limits, within, beyond);
    }
    if (meet_end < size) beyond(part(meet_end, size));
  }

  const Region& writer_;
  const bool follow_;
  int64_t& budget_;
  const Sink inside_;
  const Sink outside_;
};

}  // namespace

bool Compose(const Region& reader, const Region& writer, int64_t& budget,
             std::vector<Region>& pieces) {
  Box box = ToBox(reader, &Index::src, writer);
  box.ForEachTerm([](Term& term) { term.index.src = 0; });
  box.offset.index.src = writer.offset.src;
  box.offset.index.table += writer.offset.table;
  const auto keep = [&](const Box& piece) { pieces.push_back(ToRegion(piece, writer)); };
  Splitter(writer, /*follow=*/true, budget, keep, Discard).Split(box);
  return budget >= 0;
}

bool Subtract(const Region& region, const Region& cutter, int64_t& budget,
              std::vector<Region>& pieces) {
  const size_t before = pieces.size();
  bool overlap = false;
  const auto note = [&](const Box&) { overlap = true; };
  const auto keep = [&](const Box& piece) { pieces.push_back(ToRegion(piece, region)); };
  Splitter(cutter, /*follow=*/false, budget, note, keep).Split(ToBox(region, &Index::dst, cutter));
  if (!overlap) {  // Undo the cuts that it took to find that out.
    pieces.resize(before);
    pieces.push_back(region);
  }
  return --budget >= 0;
}

}  // namespace weft::internal::raster
