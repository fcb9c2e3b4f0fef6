// An executor for CalculatorGraph::SetExecutor.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_THREAD_POOL_EXECUTOR_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_THREAD_POOL_EXECUTOR_H_

#include <functional>
#include <utility>

#include "mediapipe/framework/calculator_graph.h"
#include "mediapipe/framework/port/threadpool.h"
#include "mediapipe/framework/thread_pool_executor.pb.h"

namespace mediapipe {

class ThreadPoolExecutor : public Executor {
 public:
  explicit ThreadPoolExecutor(int num_threads) : pool_(num_threads) { pool_.StartWorkers(); }

  void Schedule(std::function<void()> task) override { pool_.Schedule(std::move(task)); }
  int num_threads() const { return pool_.num_threads(); }

 private:
  ThreadPool pool_;
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_THREAD_POOL_EXECUTOR_H_
