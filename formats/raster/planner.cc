#include "weft/formats/raster/planner.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "weft/formats/raster/fuse.h"
#include "weft/formats/raster/lower.h"
#include "weft/formats/raster/region.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

std::string Label(std::span<const Op> ops, size_t index) {
  const auto name = [](const auto& op) { return std::string(op.kName); };
  return absl::StrCat("op ", index, " (", std::visit(name, ops[index]), ")");
}

void Append(Pass pass, Fusion fusion, std::vector<Pass>& passes) {
  const bool may_fuse = fusion == Fusion::kOn && !passes.empty();
  if (!may_fuse || !Fuse(passes.back(), pass)) passes.push_back(std::move(pass));
}

bool OnlyReshapes(const Pass& pass, std::span<const Operand> inputs) {
  return !pass.conversion && pass.regions.size() == 1 && IsIdentity(pass.regions[0]) &&
         inputs[pass.regions[0].input].shape.num_elements() == pass.shape.num_elements();
}

}  // namespace

absl::Status CheckOps(std::span<const Op> ops, size_t inputs) {
  if (inputs == 0) return InvalidArgument() << "Raster has no input";
  if (ops.empty() && inputs > 1) {
    return InvalidArgument() << "there are " << inputs << " inputs and no op to join them";
  }
  for (size_t i = 0; i < ops.size(); ++i) {
    WEFT_RETURN_IF_ERROR(Check(ops[i], i == 0 ? inputs : 1)) << Label(ops, i);
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> MakePlan(std::span<const Op> ops, std::span<const Operand> inputs,
                              Fusion fusion) {
  WEFT_RETURN_IF_ERROR(CheckOps(ops, inputs.size()));
  Plan plan;
  Operand result = inputs[0];
  for (size_t i = 0; i < ops.size(); ++i) {
    WEFT_ASSIGN_OR_RETURN(Lowered lowered, Lower(ops[i], i == 0 ? inputs : std::span(&result, 1)),
                          _ << Label(ops, i));
    plan.keeps_channels &= lowered.keeps_channels;
    for (Pass& pass : lowered.passes) {
      result = {pass.type, pass.shape};
      Append(std::move(pass), fusion, plan.passes);
    }
  }
  plan.type = result.type;
  plan.shape = result.shape;
  if (plan.passes.size() == 1 && OnlyReshapes(plan.passes[0], inputs)) {
    plan.shared_input = plan.passes[0].regions[0].input;
    plan.passes.clear();
  }
  for (Pass& pass : plan.passes) {
    std::ranges::sort(pass.regions, {}, [](const Region& region) { return region.offset.dst; });
    for (Region& region : pass.regions) Classify(region);
  }
  return plan;
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanCache::Get(std::span<const Operand> inputs) {
  const std::lock_guard lock(mutex_);
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& known) { return std::ranges::equal(known.inputs, inputs); });
  if (entry == entries_.end()) {
    WEFT_ASSIGN_OR_RETURN(Plan plan, MakePlan(ops_, inputs));
    if (entries_.size() == kCapacity) entries_.pop_back();
    entries_.push_back({{inputs.begin(), inputs.end()}, std::make_shared<Plan>(std::move(plan))});
    entry = entries_.end() - 1;
  }
  std::rotate(entries_.begin(), entry, entry + 1);
  return entries_.front().plan;
}

}  // namespace weft::internal::raster
