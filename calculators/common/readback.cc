#include "weft/calculators/common/readback.h"

#include <utility>

#include "weft/framework/threads/spin.h"
#include "weft/framework/threads/workers.h"
#include "weft/framework/tracing/tracer.h"
#include "weft/gpu/driver/task_thread.h"
#include "weft/gpu/storage/downloads.h"

namespace weft::internal {

Readback::Readback() = default;

Readback::~Readback() = default;

absl::Status Readback::Finish(CalculatorContext* cc, std::span<const Tensor> tensors,
                              std::function<absl::Status()> rest) {
  // It spins only if a worker would still be left for the other nodes.
  const bool may_spin = AvailableWorkers() > AffordableSpinners();
  WEFT_ASSIGN_OR_RETURN(const bool have_arrived, StartDownloads(tensors, may_spin));
  if (have_arrived) return rest();

  std::call_once(started_, [this] { waiter_ = std::make_unique<TaskThread>(); });
  waiter_->Post(
      [this, rest = std::move(rest), tracer = Tracer::Current(), done = cc->Defer()]() mutable {
        const Tracer::Scope tracing(std::move(tracer));
        // What `rest` holds is dropped first, so that the next node can be its only owner.
        const absl::Status status = waiter_->Run(std::exchange(rest, nullptr));
        done(status);
      });
  return absl::OkStatus();
}

}  // namespace weft::internal
