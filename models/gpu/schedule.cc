#include "weft/models/gpu/schedule.h"

#include <algorithm>
#include <set>
#include <utility>

#include "weft/framework/status.h"
#include "weft/models/gpu/fuse.h"
#include "weft/models/gpu/text.h"
#include "weft/models/gpu/tiling.h"

namespace weft::internal::network {
namespace {

constexpr size_t kMostValues = 20'000;

void CollectFused(const KernelPlan& plan, ValueId id, std::set<ValueId>& fused) {
  for (const ValueId member : plan.uses[id].chain) {
    if (!fused.insert(member).second) continue;
    for (const ValueId input : plan[member].inputs) {
      if (!plan.uses[input].is_stored) CollectFused(plan, input, fused);
    }
  }
}

std::set<ValueId> SourcesOf(const KernelPlan& plan, const std::set<ValueId>& fused) {
  std::set<ValueId> sources;
  for (const ValueId member : fused) {
    for (const ValueId input : plan[member].inputs) {
      if (!plan[input].is_constant() && !fused.contains(input)) sources.insert(input);
    }
  }
  return sources;
}

// Each runs as early as it can, so a side branch shares the dispatches of the trunk.
absl::Status MakeStages(KernelPlan& plan) {
  std::vector<int> levels(plan.uses.size(), -1);
  for (ValueId id = 0; id < std::ssize(levels); ++id) {
    if (plan.uses[id].chain.empty() || !plan.uses[id].is_stored) continue;
    const Choice choice = BestTiling(plan, id);
    if (choice.item_reads > plan.target.loop_turns) {
      return ResourceExhausted() << "its " << NameOf(*plan.HeadOf(id).operation)
                                 << " needs a longer loop than this driver can run";
    }
    std::set<ValueId> fused;
    CollectFused(plan, id, fused);
    std::set<ValueId> sources = SourcesOf(plan, fused);
    levels[id] = 0;
    for (const ValueId source : sources) levels[id] = std::max(levels[id], levels[source] + 1);
    plan.stages.push_back({id, choice.tiling, std::move(fused), std::move(sources), levels[id]});
  }
  std::ranges::sort(plan.stages, {},
                    [](const Stage& stage) { return std::pair(stage.level, stage.value); });
  return absl::OkStatus();
}

// Each value takes the first gap among those that are still needed at its level.
void PlanArena(KernelPlan& plan) {
  constexpr int64_t kAlignment = 8;  // A cache line.
  std::vector<int> last_read(plan.uses.size());
  for (const Stage& stage : plan.stages) {
    for (const ValueId source : stage.sources) last_read[source] = stage.level;
  }
  struct Block {
    int64_t begin;
    int64_t end;
    int last_read;
  };
  std::vector<Block> blocks;  // In order.
  for (const Stage& stage : plan.stages) {
    KernelPlan::Use& use = plan.uses[stage.value];
    if (use.is_result) continue;
    std::erase_if(blocks, [&](const Block& block) { return block.last_read < stage.level; });
    const int64_t size = DivideUp(VectorsOf(plan[stage.value].extents), kAlignment) * kAlignment;
    auto next = blocks.begin();
    while (next != blocks.end() && next->begin - use.offset < size) use.offset = (next++)->end;
    blocks.insert(next, {use.offset, use.offset + size, last_read[stage.value]});
    plan.arena_vectors = std::max(plan.arena_vectors, use.offset + size);
  }
}

}  // namespace

absl::Status Schedule(KernelPlan& plan) {
  WEFT_RETURN_IF_ERROR(MakeStages(plan));
  PlanArena(plan);
  int64_t bytes = std::max(16 * plan.arena_vectors, 4 * plan.result_floats);
  for (const ValueId input : plan.network.inputs) {
    bytes = std::max(bytes, 4 * Product(plan[input].extents));
  }
  if (bytes > plan.target.buffer_bytes) {
    return ResourceExhausted() << "it needs a buffer of " << bytes
                               << " bytes, and the GPU's limit is " << plan.target.buffer_bytes;
  }
  return absl::OkStatus();
}

absl::StatusOr<KernelPlan> MakePlan(Network network, const Target& target) {
  if (network.outputs.empty()) return InvalidArgument() << "it has no outputs";
  if (network.values.size() + network.outputs.size() > kMostValues) {
    return ResourceExhausted() << "it has more than " << kMostValues << " tensors";
  }
  KernelPlan plan = Fuse(std::move(network), target);
  WEFT_RETURN_IF_ERROR(Schedule(plan));
  return plan;
}

}  // namespace weft::internal::network
