// Running a graph's nodes on the application's own threads.

#ifndef WEFT_FRAMEWORK_EXECUTOR_H_
#define WEFT_FRAMEWORK_EXECUTOR_H_

#include <functional>

namespace weft {

// See CalculatorGraph::SetExecutor.
class Executor {
 public:
  virtual ~Executor() = default;

  // Called from any thread. Must run `task` exactly once, and not from within this call.
  virtual void Schedule(std::function<void()> task) = 0;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_EXECUTOR_H_
