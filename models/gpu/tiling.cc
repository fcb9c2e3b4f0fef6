#include "weft/models/gpu/tiling.h"

#include <algorithm>
#include <cmath>

#include "weft/models/gpu/operator_text.h"
#include "weft/models/gpu/text.h"

namespace weft::internal::network {
namespace {

using Visit = absl::FunctionRef<void(const Tiling&, const Work&)>;

double Trips(double reads, const Target& target) {
  return std::ceil(reads / target.unrolled_reads);
}

// Calls `visit` with the sizes, up to `most`, that cut `count` into nearly equal pieces.
void ForEachShare(int64_t count, int64_t most, absl::FunctionRef<void(int)> visit) {
  for (int64_t share = std::min(count, most); share > 0; share = share * 2 / 3) {
    share = DivideUp(count, DivideUp(count, share));
    visit(static_cast<int>(share));
  }
}

Work WorkOfConv(const ConvSizes& conv, double epilogue_reads, const Tiling& tiling,
                const Target& target) {
  const double pixels = tiling.pixels.total(), outputs = pixels * tiling.slices.total();
  const double steps = conv.taps * conv.Steps(tiling);
  const double items = DivideUp(tiling.items(), 32) * 32;  // They run in warps.
  const double weights = steps * conv.lanes * tiling.slices.each;
  const double inputs = steps * tiling.pixels.each;
  Work work = {.groups = DivideUp(conv.pixels, tiling.pixels.total()) *
                         DivideUp(conv.slices, tiling.slices.total()),
               .loads = items * weights + outputs * (epilogue_reads + 1),
               .products = items * weights * tiling.pixels.each,
               .fetches = weights * tiling.slices.items * tiling.parts + outputs +
                          pixels * conv.depth * std::sqrt(conv.taps * conv.input_reads),
               .trips = std::ceil(steps / conv.Unrolled(tiling)) + 1,
               .item_loads = weights};
  if (tiling.shares_input) {
    const double turns = std::ceil(pixels * conv.depth / target.group_size);
    work.loads += pixels * conv.depth * conv.input_reads;
    work.shared_loads += items * inputs + pixels * conv.depth;
    work.trips += Trips(turns * conv.input_reads, target);
    work.item_loads += turns * conv.input_reads;
  } else {
    work.loads += items * inputs * conv.input_reads;
    work.item_loads += inputs * conv.input_reads;
  }
  if (tiling.parts > 1) {
    const double turns = std::ceil(outputs / target.group_size);
    work.shared_loads += 2 * outputs * tiling.parts;
    work.trips += turns - 0.5;
    work.item_loads += turns * tiling.parts / 2;
  }
  return work;
}

void ForEachConvTiling(const ConvSizes& conv, double epilogue_reads, const Target& target,
                       Visit visit) {
  constexpr std::pair<int, int> kRegisterTiles[] = {{1, 1}, {2, 1}, {4, 1}, {2, 2}, {4, 2}, {8, 2}};
  Tiling tiling;
  const auto try_it = [&] {
    if (conv.GroupVectors(tiling) > target.group_vectors) return;
    visit(tiling, WorkOfConv(conv, epilogue_reads, tiling, target));
  };
  for (const auto& [pixels, slices] : kRegisterTiles) {
    if (pixels > conv.pixels || slices > conv.slices) continue;
    tiling.pixels.each = pixels;
    tiling.slices.each = slices;
    ForEachShare(DivideUp(conv.slices, slices), 64, [&](int slice_items) {
      tiling.slices.items = slice_items;
      ForEachShare(conv.depth, target.group_size / slice_items, [&](int parts) {
        tiling.parts = parts;
        const int64_t most = std::min<int64_t>(target.group_size / (slice_items * parts),
                                               DivideUp(conv.pixels, pixels));
        for (int64_t items = most; items > most / 4; items /= 2) {
          tiling.pixels.items = static_cast<int>(items);
          tiling.shares_input = false;
          try_it();
          tiling.shares_input = true;
          if (conv.is_pointwise) try_it();
        }
      });
    });
  }
}

}  // namespace

ConvSizes::ConvSizes(const Plan& plan, const Value& conv)
    : pixels(RowsOf(conv.extents)),
      slices(SlicesOf(conv.extents)),
      depth(SlicesOf(plan[conv.inputs[0]].extents)),
      taps(TapsOf(conv.made_by<Conv>()->window)),
      lanes(std::min<int64_t>(plan[conv.inputs[0]].extents.back(), 4)),
      is_pointwise(conv.made_by<Conv>()->window == Window()),
      input_reads(plan.uses[conv.inputs[0]].reads.slice),
      unrolled_reads(plan.target.unrolled_reads) {}

int64_t ConvSizes::Unrolled(const Tiling& tiling) const {
  const double reads =
      lanes * tiling.slices.each + tiling.pixels.each * (tiling.shares_input ? 1 : input_reads);
  return std::max<int64_t>(unrolled_reads / reads, 1);
}

int64_t ConvSizes::SharedInputVectors(const Tiling& tiling) const {
  return tiling.shares_input ? tiling.pixels.total() * shared_stride() : 0;
}

int64_t ConvSizes::GroupVectors(const Tiling& tiling) const {
  const int sums = tiling.pixels.total() * tiling.slices.total() * tiling.parts;
  return SharedInputVectors(tiling) + (tiling.parts > 1 ? sums : 0);
}

void ForEachTiling(const Plan& plan, ValueId value, Visit visit) {
  const Target& target = plan.target;
  const Chain& chain = plan.uses[value].chain;
  const Value& head = plan.HeadOf(value);
  const double epilogue_reads = ReadsOfEpilogue(plan, chain);
  if (IsFullConv(head)) {
    return ForEachConvTiling(ConvSizes(plan, head), epilogue_reads + 1, target, visit);
  }
  const double head_reads = ReadsOfChain(plan, chain).slice - epilogue_reads;
  const int64_t vectors = VectorsOf(head.extents);
  const int64_t terms = head.made_by<Reduce>() ? TermsOf(plan, head) : 1;
  for (int parts = 1; parts <= target.group_size && parts < 2 * terms; parts *= 2) {
    const int64_t outputs = std::min<int64_t>(target.group_size / parts, vectors);
    const double reads = head_reads / parts + epilogue_reads + 1;
    const double loads = outputs * parts * reads;
    visit({.parts = parts},
          {.groups = DivideUp(vectors, outputs),
           .loads = loads,
           .shared_loads = parts > 1 ? 2.0 * outputs * parts : 0,
           .fetches = terms > 1 ? loads * (outputs > 1 ? 1 : 2) : outputs * (std::sqrt(reads) + 1),
           .trips = Trips(reads, target) + (parts > 1 ? 0.5 : 0),
           .item_loads = reads});
  }
}

double Microseconds(const Work& work, const Target& target) {
  constexpr int kResidentItems = 1536;  // That a compute unit switches between while they wait.
  const int64_t groups = DivideUp(work.groups, target.compute_units);
  const int64_t waves = DivideUp(groups * target.group_size, kResidentItems);
  return waves * (0.1 * work.trips + 0.04 * work.item_loads) +
         groups * (1e-4 * work.loads + 6e-5 * work.shared_loads + 2e-5 * work.products +
                   2e-4 * work.fetches);
}

Choice BestTiling(const Plan& plan, ValueId value) {
  Choice best = {.microseconds = INFINITY};
  ForEachTiling(plan, value, [&](const Tiling& tiling, const Work& work) {
    const double microseconds = Microseconds(work, plan.target);
    if (microseconds < best.microseconds) best = {tiling, work, microseconds};
  });
  return best;
}

}  // namespace weft::internal::network
