// Lets one large job of a calculator borrow the idle workers of its graph.

#ifndef WEFT_FRAMEWORK_THREADS_WORKERS_H_
#define WEFT_FRAMEWORK_THREADS_WORKERS_H_

#include <chrono>
#include <cstdint>

#include "absl/functional/function_ref.h"

namespace weft::internal {

using Part = absl::FunctionRef<void(int64_t)>;

// Calls `part` for 0 to count - 1, in any order, and returns when all are done. The calling thread
// works on parts too. It does them all unless it is one of a graph's own workers. `part` must not
// throw.
void ParallelFor(int64_t count, Part part);

// The most threads that ParallelFor could use here, the caller included.
int AvailableWorkers();

// Whether ParallelFor would speed up a job that takes one thread this long.
bool IsWorthSharing(std::chrono::nanoseconds alone);

// The cores that this process may run on.
int AvailableCores();

// A pool of threads, as its members see it.
class Workers {
 public:
  // Makes ParallelFor use this pool on the calling thread, for the rest of that thread's life.
  void Enlist();

  virtual int Size() const = 0;
  // What waking one of them has lately cost the waker.
  virtual std::chrono::nanoseconds WakeTime() const = 0;
  virtual void Share(int64_t count, Part part) = 0;

 protected:
  ~Workers() = default;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_THREADS_WORKERS_H_
