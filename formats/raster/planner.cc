#include "weft/formats/raster/planner.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "weft/formats/raster/fuse.h"
#include "weft/formats/raster/lower.h"
#include "weft/formats/raster/plan_text.h"
#include "weft/formats/raster/region.h"
#include "weft/framework/status.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal::raster {
namespace {

// Plan::type and shape become those of the op's result.
absl::Status Append(const Op& op, std::span<const Operand> inputs, Fusion fusion, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(Lowered lowered, Lower(op, inputs));
  plan.keeps_channels &= lowered.keeps_channels;
  for (Pass& pass : lowered.passes) {
    plan.type = pass.type;
    plan.shape = pass.shape;
    plan.keeps_values &= !pass.conversion;
    const bool may_fuse = fusion == Fusion::kOn && !plan.passes.empty();
    if (!may_fuse || !Fuse(plan.passes.back(), pass)) plan.passes.push_back(std::move(pass));
  }
  return absl::OkStatus();
}

void SortAndClassify(Pass& pass) {
  std::ranges::sort(pass.regions, {}, [](const Region& region) { return region.offset.dst; });
  for (Region& region : pass.regions) Classify(region);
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
    WEFT_RETURN_IF_ERROR(Check(ops[i], i == 0 ? inputs : 1)) << LabelOf(ops, i);
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> MakePlan(std::span<const Op> ops, std::span<const Operand> inputs,
                              Fusion fusion, std::span<const std::string> labels) {
  WEFT_RETURN_IF_ERROR(CheckOps(ops, inputs.size()));
  Plan plan = {inputs[0].type, inputs[0].shape};
  for (size_t i = 0; i < ops.size(); ++i) {
    const Operand result = {plan.type, plan.shape};
    WEFT_RETURN_IF_ERROR(Append(ops[i], i == 0 ? inputs : std::span(&result, 1), fusion, plan))
        << (labels.empty() ? LabelOf(ops, i) : labels[i]);
  }
  if (plan.passes.size() == 1 && OnlyReshapes(plan.passes[0], inputs)) {
    plan.shared_input = plan.passes[0].regions[0].input;
    plan.passes.clear();
  }
  std::ranges::for_each(plan.passes, SortAndClassify);
  return plan;
}

std::string LabelOf(std::span<const Op> ops, size_t index) {
  const auto name = [](const auto& op) { return std::string(op.kName); };
  return absl::StrCat("op ", index, " (", std::visit(name, ops[index]), ")");
}

absl::Status Extend(Plan& plan, std::span<const Op> ops) {
  for (const Op& op : ops) {
    const Operand result = {plan.type, plan.shape};
    WEFT_RETURN_IF_ERROR(Append(op, {&result, 1}, Fusion::kOn, plan));
  }
  std::ranges::for_each(plan.passes, SortAndClassify);
  return absl::OkStatus();
}

bool ReadThrough(const Pass& view, int input, Plan& plan) {
  if (!ReadThrough(view, input, plan.passes.front())) return false;
  SortAndClassify(plan.passes.front());
  return true;
}

absl::StatusOr<std::shared_ptr<const Plan>> PlanCache::Get(std::span<const Operand> inputs) {
  const MutexLock lock(mutex_);
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& known) { return std::ranges::equal(known.inputs, inputs); });
  if (entry == entries_.end()) {
    const auto start = Tracer::Clock::now();
    WEFT_ASSIGN_OR_RETURN(Plan plan, MakePlan(ops_, inputs, Fusion::kOn, labels_));
    if (const Tracer& tracer = Tracer::Current())
      tracer.Record(TraceSpan::Kind::kPlan, Describe(plan), start);
    if (entries_.size() == kCapacity) entries_.pop_back();
    entries_.push_back({{inputs.begin(), inputs.end()}, std::make_shared<Plan>(std::move(plan))});
    entry = entries_.end() - 1;
  }
  std::rotate(entries_.begin(), entry, entry + 1);
  return entries_.front().plan;
}

}  // namespace weft::internal::raster
