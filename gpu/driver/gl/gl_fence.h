// Fences as GL's sync objects. EGL's need no context, but on NVIDIA's driver each costs about 20 µs
// of the queue's time, and a wait between contexts 400 µs.

#ifndef WEFT_GPU_DRIVER_GL_GL_FENCE_H_
#define WEFT_GPU_DRIVER_GL_GL_FENCE_H_

#include <GLES3/gl31.h>

#include <atomic>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/gpu/driver/fence.h"
#include "weft/gpu/driver/gl/egl_context.h"

namespace weft::internal {

// Waits for and deletes a share group's sync objects, for threads that have no context.
// Thread-safe.
class GlSyncs {
 public:
  explicit GlSyncs(std::shared_ptr<EglContext> home) : home_(std::move(home)) {}
  ~GlSyncs();

  // In a context that does nothing else meanwhile. There are as many as ever waited at once.
  absl::Status Wait(GLsync sync);

  // Makes the first such context. Many waits need none, so it would otherwise delay some later
  // frame.
  absl::Status PrepareToWait();

  // Deletion is put off until DeleteDropped, to save waking a thread for each.
  void Drop(GLsync sync);
  // Requires that a context of the group is current.
  void DeleteDropped();

 private:
  absl::StatusOr<std::shared_ptr<EglContext>> TakeWaiter();

  const std::shared_ptr<EglContext> home_;
  Mutex mutex_;
  std::vector<std::shared_ptr<EglContext>> idle_waiters_ ABSL_GUARDED_BY(mutex_);
  std::vector<GLsync> dropped_ ABSL_GUARDED_BY(mutex_);
};

// It starts as a promise, and is placed after the commands that its context has been given by then.
class GlFence final : public Fence {
 public:
  // `context` is null for the application's.
  GlFence(QueueId queue, std::shared_ptr<GlSyncs> syncs, std::weak_ptr<EglContext> context)
      : Fence(queue), syncs_(std::move(syncs)), context_(std::move(context)) {}
  ~GlFence() override;

  bool Passed() const override { return passed_; }
  bool Poll() const override;
  absl::Status Wait() const override;

  bool is_placed() const { return sync_ != nullptr; }
  // Flushes. Requires that its own context is current.
  absl::Status PlaceHere() const;
  // Requires that a context of the group is current.
  absl::Status AwaitOnDevice() const;

 private:
  // From any thread.
  absl::Status Place() const;

  const std::shared_ptr<GlSyncs> syncs_;
  const std::weak_ptr<EglContext> context_;
  mutable std::atomic<GLsync> sync_ = nullptr;
  mutable std::atomic<bool> passed_ = false;
};

// One context's fences. Insert and Promise require that it is current.
class GlTimeline {
 public:
  // `context` is null for the application's.
  GlTimeline(QueueId queue, std::shared_ptr<GlSyncs> syncs, std::shared_ptr<EglContext> context)
      : queue_(queue), syncs_(std::move(syncs)), context_(std::move(context)) {}
  GlTimeline(const GlTimeline&) = delete;
  GlTimeline& operator=(const GlTimeline&) = delete;
  ~GlTimeline();

  const std::shared_ptr<GlSyncs>& syncs() const { return syncs_; }

  absl::StatusOr<FencePtr> Insert();
  // The fence is placed when someone waits for it, when the context runs out of tasks, or after a
  // few more promises. Not for the application's context.
  absl::StatusOr<FencePtr> Promise();

 private:
  // The fence that is to be placed next.
  const std::shared_ptr<const GlFence>& Next();
  // The thread's pastime. It keeps the promise, and stays awake while more work is likely.
  void Watch(absl::FunctionRef<bool()> has_task);
  // Returns whether any more fences have been passed.
  bool NotePassed();

  const QueueId queue_;
  const std::shared_ptr<GlSyncs> syncs_;
  const std::shared_ptr<EglContext> context_;
  std::deque<std::weak_ptr<const GlFence>> pending_;  // Oldest first.
  std::shared_ptr<const GlFence> next_;
  int promises_ = 0;  // Of `next_`.
  bool is_watching_ = false;
};

// Waits for the commands of the current context, and occupies it meanwhile.
absl::Status CompleteCommands();

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_FENCE_H_
