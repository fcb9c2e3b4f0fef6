// Fences as GL's sync objects. EGL's need no context, but on NVIDIA's driver each costs about 20 µs
// of the queue's time, and a wait between contexts 400 µs.

#ifndef WEFT_GPU_DRIVER_GL_GL_FENCE_H_
#define WEFT_GPU_DRIVER_GL_GL_FENCE_H_

#include <GLES3/gl31.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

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

  // Deletion is put off until DeleteDropped, to save waking a thread for each.
  void Drop(GLsync sync);
  // Requires that a context of the group is current.
  void DeleteDropped();

 private:
  absl::StatusOr<std::shared_ptr<EglContext>> TakeWaiter();

  const std::shared_ptr<EglContext> home_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<EglContext>> idle_waiters_;
  std::vector<GLsync> dropped_;
};

class GlFence final : public Fence {
 public:
  GlFence(QueueId queue, std::shared_ptr<GlSyncs> syncs, GLsync sync)
      : Fence(queue), syncs_(std::move(syncs)), sync_(sync) {}
  ~GlFence() override { syncs_->Drop(sync_); }

  bool Passed() const override { return passed_; }
  bool Poll() const override;
  absl::Status Wait() const override;

  // Requires that a context of the group is current.
  void AwaitOnDevice() const { glWaitSync(sync_, 0, GL_TIMEOUT_IGNORED); }

 private:
  const std::shared_ptr<GlSyncs> syncs_;
  const GLsync sync_;
  mutable std::atomic<bool> passed_ = false;
};

// One context's fences. For use while it is current.
class GlTimeline {
 public:
  explicit GlTimeline(std::shared_ptr<GlSyncs> syncs) : syncs_(std::move(syncs)) {}

  const std::shared_ptr<GlSyncs>& syncs() const { return syncs_; }

  // Flushes, and notes which earlier fences have been passed.
  absl::StatusOr<FencePtr> Insert(QueueId queue);

 private:
  const std::shared_ptr<GlSyncs> syncs_;
  std::deque<std::weak_ptr<const GlFence>> pending_;
};

// Waits for the commands of the current context, and occupies it meanwhile.
absl::Status CompleteCommands();

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_FENCE_H_
