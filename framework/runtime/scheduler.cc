#include "weft/framework/runtime/scheduler.h"

#include "weft/framework/runtime/thread.h"

namespace weft::internal {
namespace {

using Clock = std::chrono::steady_clock;
using ExecutorKind = ExecutorSpec::Kind;

// About what it costs the waker to wake a thread. In a virtual machine that may be far more, so it
// is measured too. Beyond the second figure, the waker was more likely just preempted.
constexpr auto kSlowCall = std::chrono::microseconds(5);
constexpr auto kDearestWake = std::chrono::microseconds(150);
// A node is slow until this many calls in a row have been quick.
constexpr int kQuickCallsToTrust = 4;
constexpr int kUntimedCalls = 127;
constexpr auto kNap = std::chrono::milliseconds(1);
constexpr uint64_t kQuickCallsPerNap = kNap / kSlowCall;
// How long an endless loop of quick calls can starve another node.
constexpr int kMostNapsInARow = 16;
// The watchdog stays through a slow call for this long, so as not to need waking after it.
constexpr int kMostQuietNaps = 4;

// The runs whose calls this thread is in. A calculator may run a graph of its own, so they nest.
class OwnThread {
 public:
  explicit OwnThread(const Scheduler* scheduler) : scheduler_(scheduler), outer_(innermost) {
    innermost = this;
  }
  ~OwnThread() { innermost = outer_; }

  static bool Of(const Scheduler* scheduler) {
    const OwnThread* scope = innermost;
    while (scope != nullptr && scope->scheduler_ != scheduler) scope = scope->outer_;
    return scope != nullptr;
  }

 private:
  static inline thread_local const OwnThread* innermost = nullptr;

  const Scheduler* scheduler_;
  const OwnThread* outer_;
};

bool IsSlow(const RunNode& node) { return node.slow_calls > 0; }

// `unless_told` is for a pool whose size nobody has set.
int CountThreads(const RunPlan& plan, const ExecutorSpec& spec, int unless_told) {
  if (spec.kind != ExecutorKind::kThreads) return 1;
  if (spec.name.empty() && plan.options.threads > 0) return plan.options.threads;
  return spec.threads > 0 ? spec.threads : unless_told;
}

int ThreadsForCalls(const RunPlan& plan) {
  const size_t callers = plan.graph->nodes.size() + plan.taps.size();
  const bool calls_overlap = std::ranges::any_of(
      plan.graph->nodes, [](const auto& node) { return node.contract->GetMaxInFlight() > 1; });
  if (calls_overlap) return AvailableCores();
  return static_cast<int>(std::clamp<size_t>(callers, 1, AvailableCores()));
}

}  // namespace

Scheduler::Scheduler(RunPlan plan)
    : run_state_(std::move(plan)),
      profiler_(run_state_.plan.options.profile ? std::make_unique<Profiler>(run_state_) : nullptr),
      dataflow_(run_state_, profiler_.get()) {
  for (const ExecutorSpec& spec : run_state_.plan.graph->executors) {
    ReadySet& ready = run_state_.ready_sets[pools_.size()];
    Pool& pool = pools_.emplace_back();
    pool.spec = &spec;
    pool.ready = &ready;
    pool.scheduler = this;
    pool.size = CountThreads(run_state_.plan, spec, AvailableCores());
    pool.max_threads = CountThreads(run_state_.plan, spec, ThreadsForCalls(run_state_.plan));
  }
  eager_reactions_ = pools_.size() > 1;
  pools_[0].is_plain = pools_.size() == 1 && pools_[0].max_threads == 1 && profiler_ == nullptr;
}

Scheduler::~Scheduler() = default;

void Scheduler::Start(Lock& lock) {
  run_state_.completion_sink = this;
  dataflow_.Start();
  React(lock);
}

void Scheduler::SetPaused(bool paused, Lock& lock) {
  paused_ = paused;
  React(lock);
}

bool Scheduler::IsOwnThread() const { return OwnThread::Of(this); }

void Scheduler::Stop(Lock& lock) {
  stopping_ = true;
  for (Pool& pool : pools_) {
    for (Bell& bell : pool.bells) bell.Ring();
    pool.watchdog_bell.Ring();
  }
  lock.unlock();
  for (const Pool& pool : pools_) {
    for (const pthread_t thread : pool.threads) pthread_join(thread, nullptr);
  }
  lock.lock();
}

void Scheduler::RunUnlocked(Lock& lock, const std::function<void()>& code) {
  const OwnThread scope(this);
  lock.unlock();
  code();
  lock.lock();
}

void Scheduler::Complete(Invocation& call) {
  Lock lock(mutex_);
  if (profiler_ != nullptr) profiler_->NoteCall(call, Clock::now());
  dataflow_.Commit(call);
  React(lock);
}

void Scheduler::Work(Pool& pool) {
  pool.Enlist();
  const OwnThread scope(this);
  Lock lock(mutex_);
  --pool.waking;
  Bell& own = pool.bells.emplace_back();
  while (!stopping_) {
    // Two workers that share quick calls only fight over the lock.
    const bool is_needed = HasWork(pool) && (pool.in_quick_calls == 0 || IsSlow(pool.ready->Top()));
    if (is_needed && pool.has_watchdog && CanRunUntimed(pool)) {
      RunQuickCalls(pool, lock);
    } else if (RunNode* const node = is_needed ? &pool.ready->Pop() : Rest(pool, own, lock)) {
      RunCall(pool, *node, lock);
    }
  }
}

// Under a watchdog, quick calls need nobody else's attention, so a row of them is booked as one.
void Scheduler::RunQuickCalls(Pool& pool, Lock& lock) {
  const uint32_t epoch = pool.epoch;
  ++pool.in_quick_calls;
  RunNode* node = nullptr;
  do {
    node = &pool.ready->Pop();
    --node->untimed_calls;
    if (Invocation* const call = dataflow_.Begin(*node)) {
      if (dataflow_.has_news || eager_reactions_ > 0) [[unlikely]] {
        ReactExcept(&pool, lock);
      }
      if (Execute(*call)) dataflow_.Commit(*call);
    }
  } while (!MustReact() && pool.has_watchdog && epoch == pool.epoch && CanRunUntimed(pool));
  EndQuickCall(pool, *node, epoch);
  if (MustReact()) ReactExcept(&pool, lock);
}

// If the epoch has passed, the watchdog found the call stuck, and has already written it off.
void Scheduler::EndQuickCall(Pool& pool, RunNode& node, uint32_t epoch) {
  if (epoch == pool.epoch) {
    --pool.in_quick_calls;
  } else {
    node.slow_calls = kQuickCallsToTrust;
    node.untimed_calls = 0;
    node.last_call = kNap;
  }
}

// One task of a supplied executor.
void Scheduler::RunTask(Pool& pool) {
  const OwnThread scope(this);
  Lock lock(mutex_);
  --pool.waking;
  if (HasWork(pool)) RunCall(pool, pool.ready->Pop(), lock);
  React(lock);
}

[[gnu::always_inline]] inline void Scheduler::RunCall(Pool& pool, RunNode& node, Lock& lock) {
  if (Invocation* const call = dataflow_.Begin(node)) {
    bool has_ended = false;
    if (pool.is_plain && !dataflow_.has_news) [[likely]] {
      has_ended = Execute(*call);
    } else {
      has_ended = ExecuteInCompany(pool, *call, lock);
    }
    if (has_ended) dataflow_.Commit(*call);
  }
  if (MustReact()) [[unlikely]] {
    ReactExcept(&pool, lock);
  }
}

[[gnu::always_inline]] inline bool Scheduler::Execute(Invocation& call) {
  mutex_.unlock();
  const bool has_ended = call.Execute();
  mutex_.lock();
  return has_ended;
}

// First sees to it that no other thread has to wait for this call.
[[gnu::always_inline]] inline bool Scheduler::ExecuteInCompany(Pool& pool, Invocation& call,
                                                               Lock& lock) {
  RunNode& node = call.node;
  const bool is_shared = pool.max_threads > 1;
  const bool is_quick = is_shared && !IsSlow(node);
  const uint32_t epoch = pool.epoch;
  pool.in_quick_calls += is_quick;
  const bool ends_soon = is_quick || node.last_call < pool.WakeTime();
  if (is_shared && !(ends_soon && pool.has_watchdog)) {
    if (const Recruits recruits = Recruit(pool); recruits.Any()) {
      lock.unlock();
      Wake(pool, recruits);
      lock.lock();
    }
  }
  // Taking the inputs may have made room in a full queue.
  if (dataflow_.has_news || eager_reactions_ > 0) ReactExcept(&pool, lock);

  const bool is_timed = profiler_ != nullptr || (is_shared && node.untimed_calls == 0);
  if (node.untimed_calls > 0) --node.untimed_calls;
  const bool has_ended = is_timed ? ExecuteTimed(call, lock) : Execute(call);
  if (is_quick) EndQuickCall(pool, node, epoch);
  return has_ended;
}

bool Scheduler::ExecuteTimed(Invocation& call, Lock& lock) {
  RunNode& node = call.node;
  call.was_deferred = false;
  lock.unlock();
  const Tracer::Scope tracing(profiler_ != nullptr ? profiler_->TracerFor(node) : Tracer());
  const Clock::time_point started = call.started = Clock::now();
  const bool has_ended = call.Execute();
  const Clock::time_point returned = Clock::now();
  lock.lock();
  node.last_call = returned - started;
  node.slow_calls =
      node.last_call >= kSlowCall ? kQuickCallsToTrust : std::max(node.slow_calls - 1, 0);
  node.untimed_calls = node.slow_calls == 0 && profiler_ == nullptr ? kUntimedCalls : 0;
  if (has_ended && profiler_ != nullptr) profiler_->NoteCall(call, returned);
  return has_ended;
}

// Returns a node only if it is slow or overdue.
RunNode* Scheduler::Rest(Pool& pool, Bell& own, Lock& lock) {
  if (HasWork(pool)) {
    if (RunNode* const node = pool.ready->PopIf(IsSlow)) return node;
  }
  if (!pool.jobs.empty()) {
    Help(pool, lock);
    return nullptr;
  }
  const bool others_work = std::ssize(pool.threads) > std::ssize(pool.sleepers) + pool.waking + 1;
  const bool lingers = others_work && pool.quiet_naps < kMostQuietNaps;
  if ((pool.in_quick_calls > 0 || lingers) && !pool.has_watchdog) return Watch(pool, lock);
  pool.sleepers.push_back(&own);
  lock.unlock();
  own.Wait();
  lock.lock();
  pool.quiet_naps = 0;
  --pool.waking;
  return nullptr;
}

// Taking the lock from a busy worker costs that worker system calls, so the watchdog stays away
// while calls are ending as fast as quick ones do.
RunNode* Scheduler::Watch(Pool& pool, Lock& lock) {
  pool.has_watchdog = true;
  const int most_naps = pool.naps_in_a_row;
  lock.unlock();
  uint64_t mark = 0;
  bool was_called = false;
  for (int naps = 0; naps < most_naps; ++naps) {
    mark = pool.ready->pops();
    was_called = pool.watchdog_bell.WaitFor(kNap);
    if (was_called || pool.ready->pops() - mark < kQuickCallsPerNap) break;
  }
  lock.lock();
  pool.has_watchdog = false;
  pool.quiet_naps = pool.ready->pops() == mark ? pool.quiet_naps + 1 : 0;
  if (was_called || paused()) return nullptr;
  if (pool.ready->pops() == mark) {
    pool.in_quick_calls = 0;
    ++pool.epoch;
  }
  RunNode* const overdue = pool.ready->PopIf(
      [mark](const RunNode& node) { return node.ready_since <= mark || IsSlow(node); });
  pool.naps_in_a_row = overdue != nullptr ? 1 : std::min(2 * most_naps, kMostNapsInARow);
  return overdue;
}

// Without the lock.
void Scheduler::Share(Pool& pool, int64_t count, Part part) {
  SharedJob job{count, part};
  Lock lock(mutex_);
  pool.max_threads = pool.size;
  pool.is_plain = false;
  pool.jobs.push_back(&job);
  Recruits helpers = {.watchdog = pool.has_watchdog};
  for (int64_t found = 1; found < count && !stopping_ && AddWorker(pool, helpers);) ++found;
  lock.unlock();
  Wake(pool, helpers);
  job.DoParts();
  const auto is_alone = [&job] { return job.helpers == 0; };
  // Or else the last helper would have to wake it.
  SpinOnSpareCoreUntil(is_alone, kDearestWake);
  lock.lock();
  std::erase(pool.jobs, &job);
  job.helped.wait(lock, is_alone);
}

void Scheduler::Help(Pool& pool, Lock& lock) {
  SharedJob& job = *pool.jobs.front();
  ++job.helpers;
  lock.unlock();
  job.DoParts();
  lock.lock();
  std::erase(pool.jobs, &job);
  if (--job.helpers == 0) job.helped.notify_one();
}

// Sees to it that some thread will attend to the pool's ready nodes, once the result is woken.
Scheduler::Recruits Scheduler::Recruit(Pool& pool) {
  Recruits recruits;
  switch (pool.spec->kind) {
    case ExecutorKind::kThreads:
      if (pool.waking > 0 || stopping_) break;
      if (pool.in_quick_calls > 0) {
        if (!pool.has_watchdog) AddWorker(pool, recruits);
      } else if (HasWork(pool) && !AddWorker(pool, recruits)) {
        recruits.watchdog = pool.has_watchdog;
      }
      break;
    case ExecutorKind::kApplicationThread:
      if (HasWork(pool)) WakeWaiters();
      break;
    case ExecutorKind::kSupplied:
      for (; !paused() && pool.waking < pool.ready->size(); ++pool.waking) {
        tasks_to_post_.push_back(&pool);
      }
      break;
  }
  return recruits;
}

// Best done without the lock: a thread that wakes to find it taken has to be woken a second time.
void Scheduler::Wake(Pool& pool, const Recruits& recruits) {
  if (!recruits.Any()) return;
  const Clock::time_point start = Clock::now();
  if (recruits.watchdog) pool.watchdog_bell.Ring();
  for (Bell* const bell : recruits.sleepers) bell->Ring();
  const Clock::duration each =
      (Clock::now() - start) / (std::ssize(recruits.sleepers) + recruits.watchdog);
  pool.wake_time.store((3 * pool.WakeTime() + std::min<Clock::duration>(each, kDearestWake)) / 4,
                       std::memory_order_relaxed);
}

// Threads are started when they are first needed.
bool Scheduler::AddWorker(Pool& pool, Recruits& recruits) {
  if (!pool.sleepers.empty()) {
    recruits.sleepers.push_back(pool.sleepers.back());
    pool.sleepers.pop_back();
  } else if (std::ssize(pool.threads) < pool.max_threads) {
    absl::StatusOr<pthread_t> thread = StartThread(*pool.spec, [this, &pool] { Work(pool); });
    if (!thread.ok()) {
      pool.max_threads = static_cast<int>(pool.threads.size());
      if (pool.threads.empty()) Abandon(pool, thread.status());
      return false;
    }
    pool.threads.push_back(*thread);
  } else {
    return false;
  }
  ++pool.waking;
  return true;
}

void Scheduler::Abandon(Pool& pool, const absl::Status& error) {
  dataflow_.Fail(error);
  dataflow_.Cancel();
  pool.max_threads = 1;  // Observers may yet become ready, and are then abandoned likewise.
  while (!pool.ready->empty()) dataflow_.Begin(pool.ready->Pop());
}

void Scheduler::React(Lock& lock) { ReactExcept(nullptr, lock); }

void Scheduler::ReactAndUnlock(Lock& lock) {
  Pool& pool = pools_.front();
  Recruits recruits;
  if (pools_.size() == 1 && !MustReact() && !HasChores() &&
      pool.spec->kind == ExecutorKind::kThreads) {
    recruits = Recruit(pool);
  }
  // It may run the application's code, for which no worker should have to wait.
  if (!recruits.Any()) React(lock);
  lock.unlock();
  Wake(pool, recruits);
}

// A worker is about to look at its own pool anyway.
void Scheduler::ReactExcept(const Pool* own_pool, Lock& lock) {
  for (Pool& pool : pools_) {
    if (&pool != own_pool || pool.spec->kind == ExecutorKind::kSupplied) Wake(pool, Recruit(pool));
  }
  if (std::exchange(dataflow_.has_news, false) ||
      std::ranges::any_of(close_watchers_, [](const Condition* done) { return (*done)(); })) {
    // The run outlives its own threads, so they can do this without the lock.
    const bool releases =
        waiters_ > 0 && own_pool != nullptr && own_pool->spec->kind == ExecutorKind::kThreads;
    if (releases) lock.unlock();
    WakeWaiters();
    if (releases) lock.lock();
  }
  if (HasChores()) DoChores(lock);
}

// Without the lock. A task that the executor refuses runs here, where it finds the run cancelled.
void Scheduler::Post(Pool& pool) {
  try {
    pool.spec->supplied->Schedule([this, &pool] { RunTask(pool); });
  } catch (...) {
    {
      const Lock lock(mutex_);
      dataflow_.Fail(StatusBuilder(CurrentExceptionStatus())
                     << "executor \"" << pool.spec->name << "\" refused a task");
      dataflow_.Cancel();
    }
    RunTask(pool);
  }
}

void Scheduler::DoChores(Lock& lock) {
  std::vector<Packet> discarded = std::exchange(run_state_.discarded, {});
  const std::vector<Pool*> tasks = std::exchange(tasks_to_post_, {});
  const std::vector<absl::Status> errors(dataflow_.errors().begin() + reported_errors_,
                                         dataflow_.errors().end());
  reported_errors_ += errors.size();
  absl::Status thrown;

  ++threads_in_chores_;
  lock.unlock();
  {
    const OwnThread scope(this);
    // One task for each ready node, so none outlives the run.
    for (Pool* pool : tasks) Post(*pool);
    discarded.clear();
    try {
      if (run_state_.plan.error_callback)
        std::ranges::for_each(errors, run_state_.plan.error_callback);
    } catch (...) {
      thrown = StatusBuilder(CurrentExceptionStatus()) << "the error callback failed";
    }
  }
  lock.lock();
  --threads_in_chores_;

  if (run_state_.discarded.capacity() == 0) run_state_.discarded = std::move(discarded);
  if (!thrown.ok()) {
    dataflow_.Fail(thrown);
    reported_errors_ = dataflow_.errors().size();
  }
  if (IsIdle()) WakeWaiters();
}

bool Scheduler::Await(Lock& lock, Deadline deadline, Condition done, Waiting how) {
  if (how.after_every_call) close_watchers_.push_back(&done);
  eager_reactions_ += how.after_every_call;
  if (how.for_latency && pools_.front().spec->kind != ExecutorKind::kApplicationThread) {
    const Deadline soon = std::min(Deadline(kLongestSpin).time(), deadline.time());
    while (!done() && SpinForChange(lock, soon)) {
    }
  }
  while (!done() && WaitForChange(lock, deadline)) {
  }
  std::erase(close_watchers_, &done);
  eager_reactions_ -= how.after_every_call;
  return done();
}

bool Scheduler::SpinForChange(Lock& lock, Deadline deadline) {
  if (deadline.HasPassed()) return false;
  const auto left = std::chrono::ceil<std::chrono::microseconds>(deadline.time() - Clock::now());
  const uint32_t seen = changes_;
  ++waiters_;
  lock.unlock();
  const bool has_changed = SpinOnSpareCoreUntil([&] { return changes_ != seen; }, left);
  lock.lock();
  --waiters_;
  return has_changed;
}

bool Scheduler::WaitForChange(Lock& lock, Deadline deadline) {
  if (deadline.HasPassed()) return false;
  if (Pool& pool = pools_.front();
      pool.spec->kind == ExecutorKind::kApplicationThread && HasWork(pool)) {
    const OwnThread scope(this);
    RunCall(pool, pool.ready->Pop(), lock);
    Wake(pool, Recruit(pool));  // Another thread may be waiting too.
    return true;
  }
  ++waiters_;
  if (deadline.IsNever()) {
    changed_.wait(lock);
  } else {
    changed_.wait_until(lock, deadline.time());
  }
  --waiters_;
  return true;
}

}  // namespace weft::internal
