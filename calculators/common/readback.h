// For calculators that read on the host what a GPU may still be computing.

#ifndef WEFT_CALCULATORS_COMMON_READBACK_H_
#define WEFT_CALCULATORS_COMMON_READBACK_H_

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "weft/formats/tensor.h"
#include "weft/framework/calculator_context.h"

namespace weft::internal {

class TaskThread;

// A calculator keeps one. Thread-safe.
class Readback {
 public:
  Readback();
  ~Readback();

  // Ends a Process call with `rest`, which reads `tensors` on the host and sends the outputs. If it
  // would have to wait for a device, the call is deferred and `rest` runs on another thread.
  //
  // Deferring costs two wake-ups. So where both workers and cores are to spare, the caller first
  // spins for up to a millisecond.
  absl::Status Finish(CalculatorContext* cc, std::span<const Tensor> tensors,
                      std::function<absl::Status()> rest);

 private:
  std::once_flag started_;
  std::unique_ptr<TaskThread> waiter_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_READBACK_H_
