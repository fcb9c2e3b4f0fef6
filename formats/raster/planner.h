// Turns ops into a plan: lower each to regions, check their bounds, make them cover the output
// exactly, fuse them with the ops before, merge axes, and classify.

#ifndef WEFT_FORMATS_RASTER_PLANNER_H_
#define WEFT_FORMATS_RASTER_PLANNER_H_

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/raster/ops.h"
#include "weft/formats/raster/plan.h"
#include "weft/framework/mutex.h"

namespace weft::internal::raster {

// Finds the faults that show before any shape is known, given that there are at least so many
// inputs. Errors here and below begin "op 2 (slice): ".
absl::Status CheckOps(std::span<const Op> ops, size_t inputs = 1);

enum class Fusion { kOn, kOff };

// `labels`, if any, name the ops in errors instead.
absl::StatusOr<Plan> MakePlan(std::span<const Op> ops, std::span<const Operand> inputs,
                              Fusion fusion = Fusion::kOn,
                              std::span<const std::string> labels = {});

// "op 2 (slice)".
std::string LabelOf(std::span<const Op> ops, size_t index);

// These two take a plan with passes. The first adds ops, which must have passed CheckOps. The
// second is ReadThrough of fuse.h, for the first pass.
absl::Status Extend(Plan& plan, std::span<const Op> ops);
bool ReadThrough(const Pass& view, int input, Plan& plan);

// Remembers the plans of one list of ops for the inputs seen most recently. Thread-safe.
class PlanCache {
 public:
  static constexpr int kCapacity = 16;

  explicit PlanCache(std::vector<Op> ops, std::vector<std::string> labels = {})
      : ops_(std::move(ops)), labels_(std::move(labels)) {}

  // While a plan is remembered, equal inputs get the same object, so it can key other caches.
  absl::StatusOr<std::shared_ptr<const Plan>> Get(std::span<const Operand> inputs);

 private:
  struct Entry {
    std::vector<Operand> inputs;
    std::shared_ptr<const Plan> plan;
  };

  const std::vector<Op> ops_;
  const std::vector<std::string> labels_;
  Mutex mutex_;
  std::vector<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // Most recently used first.
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_PLANNER_H_
