#include "weft/models/gpu/tiling.h"

#include <algorithm>
#include <cmath>

#include "weft/models/gpu/operator_text.h"
#include "weft/models/gpu/text.h"

namespace weft::internal::network {
namespace {

using Visit = absl::FunctionRef<void(const Choice&)>;

// The constants in this file are microseconds, fitted to random layers and tilings on an NVIDIA
// H200. Other GPUs differ in scale, but wait and work in the same ways. Compilers keep only about
// five loads of an item in flight, so most small layers wait more than they work.
struct Work {
  int64_t groups;
  double waiting;  // Of one group, for memory. Other groups of its compute unit run meanwhile.
  double working;  // Of one group, during which they do not.
  int64_t group_vectors = 0;
  int sums = 1;  // In each item's registers.
};

double Microseconds(const Work& work, const Target& target) {
  constexpr double kRegisters = 65536, kVectors = 14'000;  // Of a compute unit.
  const double resident =
      std::min(std::floor(kRegisters / (target.group_size * (26 + 6 * work.sums))),
               std::floor(kVectors / std::max<int64_t>(work.group_vectors, 1)));
  const double groups = DivideUp(work.groups, target.compute_units);
  const double waiting = work.waiting * std::max(groups / std::max(resident, 1.0), 1.0);
  const double working = groups * (work.working + 6.8e-4 * target.group_size);
  return std::sqrt(waiting * waiting + working * working);
}

// Calls `visit` with the sizes, up to `most`, that cut `count` into nearly equal pieces.
void ForEachShare(int64_t count, int64_t most, absl::FunctionRef<void(int)> visit) {
  for (int64_t share = std::min(count, most); share > 0; share = share * 2 / 3) {
    share = DivideUp(count, DivideUp(count, share));
    visit(static_cast<int>(share));
  }
}

Choice Estimate(const ConvSizes& conv, double epilogue_reads, const Tiling& tiling,
                const Target& target) {
  const double outputs = tiling.pixels.total() * tiling.slices.total();
  const double inputs = tiling.pixels.total() * conv.depth;
  const double steps = conv.taps * conv.Steps(tiling);
  const double weights = steps * conv.lanes * tiling.slices.each;  // For one item.
  const double warps = DivideUp(tiling.items(), 32);
  Work work = {
      .groups = DivideUp(conv.pixels, tiling.pixels.total()) *
                DivideUp(conv.slices, tiling.slices.total()),
      .waiting = 0.33 * steps,
      .working = 1.5e-3 * warps * weights * tiling.pixels.each +
                 6.4e-5 * weights * tiling.slices.items * tiling.parts + 3.2e-4 * inputs +
                 outputs * (1.4e-3 / std::min(tiling.slices.items, 8) + 5e-5 * epilogue_reads),
      .group_vectors = conv.GroupVectors(tiling),
      .sums = tiling.pixels.each * tiling.slices.each};
  double input_reads = steps * tiling.pixels.each * conv.input_reads;
  if (tiling.shares_input) {
    input_reads = std::ceil(inputs / target.group_size) * conv.input_reads;
    work.waiting += 0.18;
    work.working +=
        7.7e-5 * inputs * conv.input_reads + 1.9e-3 * warps * steps * tiling.pixels.each;
  } else {
    work.working += 2.5e-3 * warps * input_reads * (1 - 1 / std::max(conv.input_reads, 1.0));
  }
  double epilogues = work.sums;
  if (tiling.parts > 1) {
    epilogues = std::ceil(outputs / target.group_size);
    work.waiting += 0.011 * epilogues * tiling.parts;
    work.working += outputs * tiling.parts * (tiling.slices.each > 1 ? 3.9e-4 : 1.4e-4);
  }
  work.waiting += 0.042 * input_reads + 0.02 * epilogues * epilogue_reads;
  const double compiling = 0.02 * work.sums;  // A large tile takes longer to compile.
  return {tiling, Microseconds(work, target) + compiling,
          weights + input_reads + epilogues * epilogue_reads};
}

void ForEachConvTiling(const ConvSizes& conv, double epilogue_reads, const Target& target,
                       Visit visit) {
  constexpr std::pair<int, int> kRegisterTiles[] = {{1, 1}, {2, 1}, {4, 1}, {2, 2}, {4, 2}, {8, 2}};
  Tiling tiling;
  const auto try_it = [&] {
    if (conv.GroupVectors(tiling) > target.group_vectors) return;
    visit(Estimate(conv, epilogue_reads, tiling, target));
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

ConvSizes::ConvSizes(const KernelPlan& plan, const Value& conv)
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

void ForEachTiling(const KernelPlan& plan, ValueId value, Visit visit) {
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
    const double waste = parts > 1 && outputs == 1 ? 2 : 1;  // Memory is read in pairs of float4s.
    const Work work = {.groups = DivideUp(vectors, outputs),
                       .waiting = 0.055 * reads + 0.06 * std::log2(parts),
                       .working = 1.1e-4 * outputs * parts * reads * waste};
    visit({{.parts = parts}, Microseconds(work, target), reads});
  }
}

Choice BestTiling(const KernelPlan& plan, ValueId value) {
  Choice best = {.microseconds = INFINITY};
  ForEachTiling(plan, value, [&](const Choice& choice) {
    if (choice.microseconds < best.microseconds) best = choice;
  });
  return best;
}

}  // namespace weft::internal::network
