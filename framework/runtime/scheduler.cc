#include "weft/framework/runtime/scheduler.h"

#include "weft/framework/runtime/thread.h"

namespace weft::internal {
namespace {

using Clock = std::chrono::steady_clock;
using ExecutorKind = ExecutorSpec::Kind;

constexpr std::chrono::milliseconds kInterruptionPeriod(50);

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

bool IsSlow(const RunNode& node) { return node.call_times.is_slow(); }

// `fallback` is for a pool whose size nobody has set.
int CountThreads(const RunPlan& plan, const ExecutorSpec& spec, int fallback) {
  if (spec.kind != ExecutorKind::kThreads) return 1;
  if (spec.name.empty() && plan.options.threads > 0) return plan.options.threads;
  return spec.threads > 0 ? spec.threads : fallback;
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
      plan_(run_state_.plan),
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
  pools_[0].is_plain = pools_.size() == 1 && pools_[0].size == 1 && profiler_ == nullptr;
}

Scheduler::~Scheduler() = default;

void Scheduler::Start() {
  run_state_.completion_sink = this;
  dataflow_.Start();
  React();
}

void Scheduler::SetPaused(bool paused) {
  paused_ = paused;
  React();
}

bool Scheduler::IsOwnThread() const { return OwnThread::Of(this); }

void Scheduler::Stop() {
  stopping_ = true;
  std::vector<pthread_t> threads;
  for (Pool& pool : pools_) {
    for (Bell& bell : pool.bells) bell.Ring();
    pool.watchdog_bell.Ring();
    threads.insert(threads.end(), pool.threads.begin(), pool.threads.end());
  }
  const MutexUnlock unlock(mutex_);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

void Scheduler::RunUnlocked(absl::FunctionRef<void()> code) {
  const OwnThread scope(this);
  const MutexUnlock unlock(mutex_);
  code();
}

void Scheduler::Complete(Invocation& call) {
  const MutexLock lock(mutex_);
  if (profiler_ != nullptr) profiler_->NoteCall(call, Clock::now());
  dataflow_.Commit(call);
  React();
}

void Scheduler::Work(Pool& pool) {
  pool.Enlist();
  const OwnThread scope(this);
  const MutexLock lock(mutex_);
  --pool.waking;
  Bell& own = pool.bells.emplace_back();
  while (!stopping_) {
    RunNode* const node = pool.is_plain && HasWork(pool) ? &pool.ready->Pop() : Choose(pool, own);
    if (node != nullptr) RunCall(pool, *node);
  }
}

// The node that a worker should run next. Null if it has run some itself, or has rested.
RunNode* Scheduler::Choose(Pool& pool, Bell& own) {
  if (!HasWork(pool) || !pool.policy.IsWorthAFreeWorker(pool.ready->Top().call_times)) {
    return Rest(pool, own);
  }
  if (!pool.policy.has_watchdog() || !CanRunUntimed(pool)) return &pool.ready->Pop();
  RunQuickCalls(pool);
  return nullptr;
}

// One task of a supplied executor.
void Scheduler::RunTask(Pool& pool) {
  const OwnThread scope(this);
  const MutexLock lock(mutex_);
  --pool.waking;
  if (HasWork(pool)) RunCall(pool, pool.ready->Pop());
  React();
}

// Under a watchdog, quick calls need nobody else's attention, so a row of them is booked as one.
void Scheduler::RunQuickCalls(Pool& pool) {
  const WakePolicy::QuickCall row = pool.policy.BeginQuickCall();
  RunNode* node = nullptr;
  do {
    node = &pool.ready->Pop();
    node->call_times.NoteUntimedCall();
    if (Invocation* const call = dataflow_.Begin(*node)) {
      if (dataflow_.has_news || eager_reactions_ > 0) [[unlikely]] {
        ReactExcept(&pool);
      }
      if (Execute(*call)) dataflow_.Commit(*call);
    }
  } while (!MustReact() && pool.policy.IsWatched(row) && CanRunUntimed(pool));
  pool.policy.EndQuickCall(row, node->call_times);
  if (MustReact()) ReactExcept(&pool);
}

[[gnu::always_inline]] inline void Scheduler::RunCall(Pool& pool, RunNode& node) {
  if (Invocation* const call = dataflow_.Begin(node)) {
    bool has_ended = false;
    if (pool.is_plain && !dataflow_.has_news) [[likely]] {
      has_ended = Execute(*call);
    } else {
      has_ended = ExecuteInCompany(pool, *call);
    }
    if (has_ended) dataflow_.Commit(*call);
  }
  if (MustReact()) [[unlikely]] {
    ReactExcept(&pool);
  }
}

[[gnu::always_inline]] inline bool Scheduler::Execute(Invocation& call) {
  mutex_.Unlock();  // The call throws nothing, and a MutexUnlock here costs every hop.
  const bool has_ended = call.Execute();
  mutex_.Lock();
  return has_ended;
}

// First sees to it that no other thread has to wait for this call.
[[gnu::always_inline]] inline bool Scheduler::ExecuteInCompany(Pool& pool, Invocation& call) {
  CallTimes& times = call.node.call_times;
  const bool is_shared = pool.max_threads > 1;
  const bool is_quick = is_shared && !times.is_slow();
  const auto quick_call = is_quick ? pool.policy.BeginQuickCall() : WakePolicy::QuickCall();
  if (is_shared && !pool.policy.OthersCanWaitFor(times, pool.wake_times)) {
    if (const Recruits recruits = Recruit(pool); recruits.Any()) {
      const MutexUnlock unlock(mutex_);
      recruits.Wake();
    }
  }
  // Taking the inputs may have made room in a full queue.
  if (dataflow_.has_news || eager_reactions_ > 0) ReactExcept(&pool);

  const bool is_timed = profiler_ != nullptr || (pool.size > 1 && times.is_due_for_timing());
  if (!times.is_due_for_timing()) times.NoteUntimedCall();
  const bool has_ended = is_timed ? ExecuteTimed(call) : Execute(call);
  if (is_quick) pool.policy.EndQuickCall(quick_call, times);
  return has_ended;
}

bool Scheduler::ExecuteTimed(Invocation& call) {
  RunNode& node = call.node;
  call.was_deferred = false;
  Clock::time_point started, returned;
  bool has_ended = false;
  {
    const MutexUnlock unlock(mutex_);
    const Tracer::Scope tracing(profiler_ != nullptr ? profiler_->TracerFor(node) : Tracer());
    started = call.started = Clock::now();
    has_ended = call.Execute();
    returned = Clock::now();
  }
  node.call_times.NoteTimedCall(returned - started);
  if (profiler_ != nullptr) {
    node.call_times.TimeNextCall();
    if (has_ended) profiler_->NoteCall(call, returned);
  }
  return has_ended;
}

// Returns a node only if it is slow or overdue.
RunNode* Scheduler::Rest(Pool& pool, Bell& own) {
  if (HasWork(pool)) {
    if (RunNode* const node = pool.ready->PopIf(IsSlow)) return node;
  }
  if (!pool.jobs.empty()) {
    Help(pool);
    return nullptr;
  }
  const bool others_work = std::ssize(pool.threads) > std::ssize(pool.sleepers) + pool.waking + 1;
  if (pool.policy.ShouldWatch(others_work)) return Watch(pool);
  pool.sleepers.push_back(&own);
  {
    const MutexUnlock unlock(mutex_);
    own.Wait();
  }
  pool.policy.NoteSleeperWoken();
  --pool.waking;
  return nullptr;
}

RunNode* Scheduler::Watch(Pool& pool) {
  const int most_naps = pool.policy.BeginWatch();
  uint64_t mark = 0;
  bool was_called = false;
  {
    const MutexUnlock unlock(mutex_);
    for (int naps = 0; naps < most_naps; ++naps) {
      mark = pool.ready->pops();
      was_called = pool.watchdog_bell.WaitFor(kNap);
      if (was_called || !WakePolicy::MayNapAgain(pool.ready->pops() - mark)) break;
    }
  }
  const uint64_t calls_in_nap = pool.ready->pops() - mark;
  pool.policy.EndWatch(calls_in_nap);
  if (was_called || paused()) return nullptr;
  if (calls_in_nap == 0) pool.policy.WriteOffQuickCalls();
  RunNode* const overdue = pool.ready->PopIf(
      [mark](const RunNode& node) { return node.ready_since <= mark || IsSlow(node); });
  pool.policy.NoteSearch(overdue != nullptr);
  return overdue;
}

void Scheduler::Share(Pool& pool, int64_t count, Part part) {
  SharedJob job{count, part};
  Recruits helpers = {&pool};
  {
    const MutexLock lock(mutex_);
    pool.max_threads = pool.size;
    pool.jobs.push_back(&job);
    helpers.watchdog = pool.policy.has_watchdog();
    for (int64_t found = 1; found < count && !stopping_ && AddWorker(helpers);) ++found;
  }
  helpers.Wake();
  job.DoParts();
  const auto is_alone = [&job] { return job.helpers == 0; };
  // Or else the last helper would have to wake it.
  SpinOnSpareCoreUntil(is_alone, kDearestWake);
  const MutexLock lock(mutex_);
  std::erase(pool.jobs, &job);
  while (!is_alone()) job.helped.Wait(mutex_);
}

void Scheduler::Help(Pool& pool) {
  SharedJob& job = *pool.jobs.front();
  ++job.helpers;
  {
    const MutexUnlock unlock(mutex_);
    job.DoParts();
  }
  std::erase(pool.jobs, &job);
  if (--job.helpers == 0) job.helped.NotifyOne();
}

// Sees to it that some thread will attend to the pool's ready nodes, once the result is woken.
Scheduler::Recruits Scheduler::Recruit(Pool& pool) {
  Recruits recruits = {&pool};
  switch (pool.spec->kind) {
    case ExecutorKind::kThreads:
      if (pool.waking > 0 || stopping_) break;
      if (pool.policy.NeedsAnotherThread(HasWork(pool)) && !AddWorker(recruits)) {
        recruits.watchdog = pool.policy.has_watchdog();  // It is the last that is free.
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

void Scheduler::Recruits::Wake() const {
  if (!Any()) return;
  const Clock::time_point start = Clock::now();
  if (watchdog) pool->watchdog_bell.Ring();
  for (Bell* const bell : sleepers) bell->Ring();
  pool->wake_times.Note((Clock::now() - start) / (std::ssize(sleepers) + watchdog));
}

// Threads are started when they are first needed.
bool Scheduler::AddWorker(Recruits& recruits) {
  Pool& pool = *recruits.pool;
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

Scheduler::Recruits Scheduler::ReactAndRecruit() {
  Pool& pool = pools_.front();
  const bool only_needs_a_worker = pools_.size() == 1 && !MustReact() && !HasChores() &&
                                   pool.spec->kind == ExecutorKind::kThreads;
  Recruits recruits = only_needs_a_worker ? Recruit(pool) : Recruits();
  // It may run the application's code, for which no worker should have to wait.
  if (!recruits.Any()) React();
  return recruits;
}

// A worker is about to look at its own pool anyway.
void Scheduler::ReactExcept(const Pool* own_pool) {
  for (Pool& pool : pools_) {
    if (&pool != own_pool || pool.spec->kind == ExecutorKind::kSupplied) Recruit(pool).Wake();
  }
  if (std::exchange(dataflow_.has_news, false) ||
      std::ranges::any_of(eager_conditions_, [](const Condition* done) { return (*done)(); })) {
    // The run outlives its own threads, so they can do this without the lock.
    if (waiters_ > 0 && own_pool != nullptr && own_pool->spec->kind == ExecutorKind::kThreads) {
      const MutexUnlock unlock(mutex_);
      WakeWaiters();
    } else {
      WakeWaiters();
    }
  }
  if (HasChores()) DoChores();
}

// A task that the executor refuses runs here, where it finds the run cancelled.
void Scheduler::Post(Pool& pool) {
  try {
    pool.spec->supplied->Schedule([this, &pool] { RunTask(pool); });
  } catch (...) {
    {
      const MutexLock lock(mutex_);
      dataflow_.Fail(StatusBuilder(CurrentExceptionStatus())
                     << "executor \"" << pool.spec->name << "\" refused a task");
      dataflow_.Cancel();
    }
    RunTask(pool);
  }
}

void Scheduler::DoChores() {
  std::vector<Packet> discarded = std::exchange(run_state_.discarded, {});
  const std::vector<Pool*> tasks = std::exchange(tasks_to_post_, {});
  const std::vector<absl::Status> errors(dataflow_.errors().begin() + reported_errors_,
                                         dataflow_.errors().end());
  reported_errors_ += errors.size();
  absl::Status thrown;

  ++threads_in_chores_;
  {
    const OwnThread scope(this);
    const MutexUnlock unlock(mutex_);
    // One task for each ready node, so none outlives the run.
    for (Pool* pool : tasks) Post(*pool);
    discarded.clear();
    try {
      if (plan_.error_callback) std::ranges::for_each(errors, plan_.error_callback);
    } catch (...) {
      thrown = StatusBuilder(CurrentExceptionStatus()) << "the error callback failed";
    }
  }
  --threads_in_chores_;

  if (run_state_.discarded.capacity() == 0) run_state_.discarded = std::move(discarded);
  if (!thrown.ok()) {
    dataflow_.Fail(thrown);
    reported_errors_ = dataflow_.errors().size();
  }
  if (IsIdle()) WakeWaiters();
}

bool Scheduler::Await(Deadline deadline, Condition done, Waiting how) {
  if (how.after_every_call) eager_conditions_.push_back(&done);
  eager_reactions_ += how.after_every_call;
  if (how.for_latency && pools_.front().spec->kind != ExecutorKind::kApplicationThread) {
    const Deadline soon = std::min(Deadline(kLongestSpin).time(), deadline.time());
    while (!done() && SpinForChange(soon)) {
    }
  }
  bool is_done = done();
  while (!is_done) {
    const Deadline pause = plan_.options.is_interrupted
                               ? std::min(Deadline(kInterruptionPeriod).time(), deadline.time())
                               : deadline;
    while (!is_done && WaitForChange(pause)) is_done = done();
    if (is_done || deadline.HasPassed() || IsInterrupted()) break;
    is_done = done();
  }
  std::erase(eager_conditions_, &done);
  eager_reactions_ -= how.after_every_call;
  return is_done;
}

bool Scheduler::IsInterrupted() {
  const MutexUnlock unlock(mutex_);
  return plan_.options.is_interrupted();
}

// The thread would have to wait for such a call anyway, and no other node is kept waiting if the
// call turns out to be slow. A pool of one thread, or of special ones, keeps its calls.
void Scheduler::StandIn(Condition done) {
  Pool& pool = pools_.front();
  if (pool.size == 1 || pool.spec->stack_size != 0 || pool.spec->nice_level != 0) return;
  const OwnThread scope(this);
  for (size_t calls = 0; calls < run_state_.nodes.size(); ++calls) {  // A loop may be endless.
    if (!HasWork(pool) || !dataflow_.HasOneCall() || done()) return;
    const RunNode& next = pool.ready->Top();
    if (IsSlow(next) || next.role == RunNode::Role::kObserver) return;
    Invocation* const call = dataflow_.Begin(pool.ready->Pop());
    if (call == nullptr) continue;
    React();  // Taking the inputs may have made room in a full queue.
    if (ExecuteTimed(*call)) dataflow_.Commit(*call);
  }
}

bool Scheduler::SpinForChange(Deadline deadline) {
  if (deadline.HasPassed()) return false;
  const auto left = std::chrono::ceil<std::chrono::microseconds>(deadline.time() - Clock::now());
  const uint32_t seen = changes_;
  bool has_changed = false;
  ++waiters_;
  {
    const MutexUnlock unlock(mutex_);
    has_changed = SpinOnSpareCoreUntil([&] { return changes_ != seen; }, left);
  }
  --waiters_;
  return has_changed;
}

bool Scheduler::WaitForChange(Deadline deadline) {
  if (deadline.HasPassed()) return false;
  if (Pool& pool = pools_.front();
      pool.spec->kind == ExecutorKind::kApplicationThread && HasWork(pool)) {
    const OwnThread scope(this);
    RunCall(pool, pool.ready->Pop());
    Recruit(pool).Wake();  // Another thread may be waiting too.
    return true;
  }
  ++waiters_;
  if (deadline.IsNever()) {
    changed_.Wait(mutex_);
  } else {
    changed_.WaitUntil(mutex_, deadline.time());
  }
  --waiters_;
  return true;
}

}  // namespace weft::internal
