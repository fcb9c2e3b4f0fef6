// Decides which thread makes which call.

#ifndef WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_
#define WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_

#include <pthread.h>

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "weft/framework/deadline.h"
#include "weft/framework/mutex.h"
#include "weft/framework/runtime/bell.h"
#include "weft/framework/runtime/dataflow.h"
#include "weft/framework/runtime/profiler.h"
#include "weft/framework/runtime/wake_policy.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal {

// One lock guards the whole run. A worker takes it once per call: to commit that call and to pick
// the next, which is usually the node that the first has just fed. A function that requires the
// lock may release it for a while.
class Scheduler final : public CompletionSink {
  struct Pool;

 public:
  // Threads that have been counted on, and have yet to be woken.
  struct [[nodiscard]] Recruits {
    bool Any() const { return !sleepers.empty() || watchdog; }
    // Best done without the lock: a thread that wakes to find it taken has to be woken again.
    void Wake() const;

    Pool* pool = nullptr;
    absl::InlinedVector<Bell*, 2> sleepers;
    bool watchdog = false;
  };

  explicit Scheduler(RunPlan plan);
  ~Scheduler();

  Mutex& mutex() ABSL_LOCK_RETURNED(mutex_) { return mutex_; }
  const RunPlan& plan() const { return plan_; }
  const Profiler* profiler() const { return profiler_.get(); }
  // Whether this thread is in one of the run's calls or callbacks, where waiting for it would hang.
  bool IsOwnThread() const;

  RunState& run_state() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return run_state_; }
  Dataflow& dataflow() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return dataflow_; }
  int default_threads() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return pools_.front().max_threads;
  }

  void Start() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Must follow each change to the dataflow: wakes whoever has to act on it.
  void React() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { ReactExcept(nullptr); }
  // The same, but it leaves the caller some threads to wake once the lock is released, which starts
  // them sooner. The caller must keep the run alive until then.
  Recruits ReactAndRecruit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // True if the dataflow is idle, and no error callback or payload destructor is running either.
  bool IsIdle() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return dataflow_.IsIdle() && threads_in_chores_ == 0;
  }
  // A run that has failed goes on to its end.
  bool paused() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return paused_ && !dataflow_.HasFailed();
  }
  void SetPaused(bool paused) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  struct Waiting {
    // Whichever thread ends a call also asks whether the wait is over, under the lock.
    bool after_every_call = false;
    // The caller has nothing to do but wait for one input's results, so it spins at first.
    bool for_latency = false;
  };
  // Waits until `done`, and returns false if the deadline or an interruption comes first. `done` is
  // asked again when the dataflow has news. If the default executor is the application's thread,
  // this is where its calls are made.
  using Condition = absl::FunctionRef<bool()>;
  bool Await(Deadline deadline, Condition done, Waiting how) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool Await(Deadline deadline, Condition done) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return Await(deadline, done, {});
  }
  // For an application's thread that is about to wait until `done`, however long that takes. While
  // the run's only call is a quick one, the thread makes it. React must follow.
  void StandIn(Condition done) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void WakeWaiters() {
    ++changes_;
    changed_.NotifyAll();
  }

  // Once the run is over. Joins the workers.
  void Stop() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Runs the application's code with the lock released, as one of the run's own threads.
  void RunUnlocked(absl::FunctionRef<void()> code) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void Complete(Invocation& call) override ABSL_LOCKS_EXCLUDED(mutex_);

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
    CondVar helped;
  };

  // The threads of one executor.
  struct Pool final : Workers {
    int Size() const override { return size; }
    std::chrono::nanoseconds WakeTime() const override { return wake_times.mean(); }
    void Share(int64_t count, Part part) override { scheduler->Share(*this, count, part); }

    // These never change.
    Scheduler* scheduler = nullptr;
    const ExecutorSpec* spec = nullptr;
    ReadySet* ready = nullptr;
    int size = 1;

    // These are thread-safe.
    WakeTimes wake_times;
    Bell watchdog_bell;

    // A small graph uses fewer threads than `size`, until a ParallelFor asks for them all.
    int max_threads ABSL_GUARDED_BY(&Scheduler::mutex_) = 1;
    // It can have only one thread, which is the run's only worker, and nothing is timed.
    bool is_plain ABSL_GUARDED_BY(&Scheduler::mutex_) = false;
    // Threads woken, or tasks posted, that have not yet looked for work.
    int waking ABSL_GUARDED_BY(&Scheduler::mutex_) = 0;
    WakePolicy policy ABSL_GUARDED_BY(&Scheduler::mutex_);
    std::vector<pthread_t> threads ABSL_GUARDED_BY(&Scheduler::mutex_);
    // One for each thread. A bell may be rung without the lock.
    std::deque<Bell> bells ABSL_GUARDED_BY(&Scheduler::mutex_);
    // The last to rest is woken first, since its caches are warm.
    std::vector<Bell*> sleepers ABSL_GUARDED_BY(&Scheduler::mutex_);
    // Those that may have parts left.
    std::vector<SharedJob*> jobs ABSL_GUARDED_BY(&Scheduler::mutex_);
  };

  bool HasWork(const Pool& pool) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !pool.ready->empty() && !paused();
  }
  bool CanRunUntimed(const Pool& pool) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return HasWork(pool) && !pool.ready->Top().call_times.is_due_for_timing();
  }
  bool MustReact() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return dataflow_.has_news || eager_reactions_ > 0 || !run_state_.discarded.empty();
  }
  bool HasChores() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !run_state_.discarded.empty() || !tasks_to_post_.empty() ||
           reported_errors_ < dataflow_.errors().size();
  }

  // Making calls.
  void Work(Pool& pool) ABSL_LOCKS_EXCLUDED(mutex_);
  RunNode* Choose(Pool& pool, Bell& own) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunTask(Pool& pool) ABSL_LOCKS_EXCLUDED(mutex_);
  void RunQuickCalls(Pool& pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunCall(Pool& pool, RunNode& node) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool Execute(Invocation& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool ExecuteInCompany(Pool& pool, Invocation& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool ExecuteTimed(Invocation& call) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // A worker without a call.
  RunNode* Rest(Pool& pool, Bell& own) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  RunNode* Watch(Pool& pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Share(Pool& pool, int64_t count, Part part) ABSL_LOCKS_EXCLUDED(mutex_);
  void Help(Pool& pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Getting other threads to act.
  Recruits Recruit(Pool& pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool AddWorker(Recruits& recruits) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Abandon(Pool& pool, const absl::Status& error) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReactExcept(const Pool* own_pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Post(Pool& pool) ABSL_LOCKS_EXCLUDED(mutex_);
  void DoChores() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  bool SpinForChange(Deadline deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool WaitForChange(Deadline deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool IsInterrupted() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  CondVar changed_;
  std::atomic<uint32_t> changes_ = 0;  // A spinning waiter watches this instead of `changed_`.
  RunState run_state_ ABSL_GUARDED_BY(mutex_);
  const RunPlan& plan_;  // The immutable part of `run_state_`, which needs no lock.
  const std::unique_ptr<Profiler> profiler_;
  Dataflow dataflow_ ABSL_GUARDED_BY(mutex_);
  std::deque<Pool> pools_ ABSL_GUARDED_BY(mutex_);
  bool paused_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  int waiters_ ABSL_GUARDED_BY(mutex_) = 0;  // Threads that wait for WakeWaiters.
  // The conditions of the waits that set Waiting::after_every_call.
  std::vector<const Condition*> eager_conditions_ ABSL_GUARDED_BY(mutex_);
  // Reasons to React after every call: one for each of those, and one if there are several pools.
  int eager_reactions_ ABSL_GUARDED_BY(mutex_) = 0;

  // What must be done without the lock, besides destroying discarded packets.
  std::vector<Pool*> tasks_to_post_ ABSL_GUARDED_BY(mutex_);
  size_t reported_errors_ ABSL_GUARDED_BY(mutex_) = 0;
  int threads_in_chores_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_SCHEDULER_H_
