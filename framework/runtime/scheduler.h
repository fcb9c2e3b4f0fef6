// Decides which thread makes which call, and when a thread is worth waking.

#ifndef WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_
#define WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "weft/framework/deadline.h"
#include "weft/framework/runtime/bell.h"
#include "weft/framework/runtime/dataflow.h"
#include "weft/framework/runtime/profiler.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal {

// One lock guards the whole run. A worker takes it once per call: to commit that call and to pick
// the next, which is usually the node that the first has just fed.
//
// Waking a thread costs more than a trivial call, so a worker in a *quick* call is left to do all
// that is ready. Calls are timed now and then to tell quick nodes from slow ones. In case that
// guess is wrong, one spare worker naps a millisecond at a time, and takes over what is left
// waiting. While it is there, nobody is woken for a call that is shorter than waking is.
class Scheduler final : public CompletionSink {
 public:
  using Lock = std::unique_lock<std::mutex>;

  explicit Scheduler(RunPlan plan);
  ~Scheduler();

  Lock Acquire() { return Lock(mutex_); }

  // All the rest requires the lock, and may release it for a while.

  RunState& run_state() { return run_state_; }
  Dataflow& dataflow() { return dataflow_; }
  Profiler* profiler() { return profiler_.get(); }
  int default_threads() const { return pools_.front().max_threads; }

  void Start(Lock& lock);
  // Must follow each change to the dataflow: wakes whoever has to act on it.
  void React(Lock& lock);
  // The same, but quicker to start a worker. The caller must keep the run alive until it returns.
  void ReactAndUnlock(Lock& lock);

  // Also no callback or payload destructor is running.
  bool IsIdle() const { return dataflow_.IsIdle() && threads_in_chores_ == 0; }
  // A run that has failed goes on to its end.
  bool paused() const { return paused_ && !dataflow_.HasFailed(); }
  void SetPaused(bool paused, Lock& lock);
  // Whether this thread is in one of the run's calls or callbacks, where waiting for it would hang.
  bool IsOwnThread() const;

  struct Waiting {
    // Whichever thread ends a call also asks whether the wait is over, under the lock.
    bool after_every_call = false;
    // The caller has nothing to do but wait for one input's results, so it spins at first.
    bool for_latency = false;
  };
  // Waits until `done` or the deadline, and returns `done()`. That is asked again when the dataflow
  // has news. If the default executor is the application's thread, this is where its calls are
  // made.
  using Condition = absl::FunctionRef<bool()>;
  bool Await(Lock& lock, Deadline deadline, Condition done, Waiting how);
  bool Await(Lock& lock, Deadline deadline, Condition done) {
    return Await(lock, deadline, done, {});
  }
  void WakeWaiters() {
    ++changes_;
    changed_.notify_all();
  }

  // Once the run is over. Joins the workers.
  void Stop(Lock& lock);
  // Runs the application's code with the lock released, as one of the run's own threads.
  void RunUnlocked(Lock& lock, const std::function<void()>& code);

  void Complete(Invocation& call) override;

 private:
  // One ParallelFor.
  struct SharedJob {
    void DoParts() {
      for (int64_t i = next++; i < count; i = next++) part(i);
    }

    const int64_t count;
    const Part part;
    std::atomic<int64_t> next = 0;
    std::atomic<int> helpers = 0;  // Changed under the lock.
    std::condition_variable helped;
  };

  struct Pool final : Workers {
    int Size() const override { return size; }
    std::chrono::nanoseconds WakeTime() const override {
      return wake_time.load(std::memory_order_relaxed);
    }
    void Share(int64_t count, Part part) override { scheduler->Share(*this, count, part); }

    Scheduler* scheduler = nullptr;
    const ExecutorSpec* spec = nullptr;
    ReadySet* ready = nullptr;
    int size = 1;
    int max_threads = 1;    // Until a job is shared, a small graph has fewer than `size`.
    bool is_plain = false;  // Its one thread is the run's only worker, and nothing is timed.
    int waking = 0;         // Threads woken, or tasks posted, that have not yet looked for work.
    int in_quick_calls = 0;
    uint32_t epoch = 0;  // Advanced when the quick calls in progress have turned out to be slow.
    bool has_watchdog = false;
    int naps_in_a_row = 1;  // The watchdog's. More while it finds nothing left waiting.
    int quiet_naps = 0;     // Those in a row in which no call began.
    std::atomic<std::chrono::nanoseconds> wake_time = {};
    Bell watchdog_bell;
    std::deque<Bell> bells;       // One for each thread.
    std::vector<Bell*> sleepers;  // The last to rest is woken first, since its caches are warm.
    std::vector<pthread_t> threads;
    std::vector<SharedJob*> jobs;  // Those that may have parts left.
  };

  // Threads that have been counted on, and have yet to be woken.
  struct Recruits {
    bool Any() const { return !sleepers.empty() || watchdog; }

    absl::InlinedVector<Bell*, 2> sleepers;
    bool watchdog = false;
  };

  bool HasWork(const Pool& pool) const { return !pool.ready->empty() && !paused(); }
  bool CanRunUntimed(const Pool& pool) const {
    return HasWork(pool) && pool.ready->Top().untimed_calls > 0;
  }
  bool MustReact() const {
    return dataflow_.has_news || eager_reactions_ > 0 || !run_state_.discarded.empty();
  }
  bool HasChores() const {
    return !run_state_.discarded.empty() || !tasks_to_post_.empty() ||
           reported_errors_ < dataflow_.errors().size();
  }
  void Work(Pool& pool);
  void RunQuickCalls(Pool& pool, Lock& lock);
  static void EndQuickCall(Pool& pool, RunNode& node, uint32_t epoch);
  void RunTask(Pool& pool);
  void RunCall(Pool& pool, RunNode& node, Lock& lock);
  bool Execute(Invocation& call);
  bool ExecuteInCompany(Pool& pool, Invocation& call, Lock& lock);
  bool ExecuteTimed(Invocation& call, Lock& lock);
  RunNode* Rest(Pool& pool, Bell& own, Lock& lock);
  RunNode* Watch(Pool& pool, Lock& lock);
  void Share(Pool& pool, int64_t count, Part part);
  static void Help(Pool& pool, Lock& lock);
  [[nodiscard]] Recruits Recruit(Pool& pool);
  bool AddWorker(Pool& pool, Recruits& recruits);
  static void Wake(Pool& pool, const Recruits& recruits);
  void Abandon(Pool& pool, const absl::Status& error);
  void ReactExcept(const Pool* own_pool, Lock& lock);
  void Post(Pool& pool);
  void DoChores(Lock& lock);
  bool SpinForChange(Lock& lock, Deadline deadline);
  bool WaitForChange(Lock& lock, Deadline deadline);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint32_t> changes_ = 0;  // What a spinning waiter watches in its place.
  RunState run_state_;
  const std::unique_ptr<Profiler> profiler_;
  Dataflow dataflow_;
  std::deque<Pool> pools_;
  bool paused_ = false;
  bool stopping_ = false;
  int waiters_ = 0;  // For a change.
  std::vector<const Condition*> close_watchers_;
  // Reasons to React after every call: one for each close watcher, and one for other pools.
  int eager_reactions_ = 0;

  // What must be done without the lock, besides destroying discarded packets.
  std::vector<Pool*> tasks_to_post_;
  size_t reported_errors_ = 0;
  int threads_in_chores_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_
