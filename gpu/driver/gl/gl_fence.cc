#include "weft/gpu/driver/gl/gl_fence.h"

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

absl::StatusOr<GLsync> NewSync() {
  const GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (sync == nullptr) return Unavailable() << "glFenceSync failed";
  glFlush();
  return sync;
}

absl::Status WaitHere(GLsync sync) {
  constexpr GLuint64 kSecond = 1'000'000'000;
  GLenum result = GL_TIMEOUT_EXPIRED;
  while (result == GL_TIMEOUT_EXPIRED) result = glClientWaitSync(sync, 0, kSecond);
  if (result == GL_WAIT_FAILED) return Unavailable() << "glClientWaitSync failed";
  return absl::OkStatus();
}

void Delete(const std::vector<GLsync>& syncs) {
  for (const GLsync sync : syncs) glDeleteSync(sync);
}

}  // namespace

GlSyncs::~GlSyncs() {
  home_->Post([dropped = std::move(dropped_)] { Delete(dropped); });
}

absl::Status GlSyncs::Wait(GLsync sync) {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<EglContext> waiter, TakeWaiter());
  absl::Status status = waiter->Run([sync] { return WaitHere(sync); });
  const std::lock_guard lock(mutex_);
  idle_waiters_.push_back(std::move(waiter));
  return status;
}

absl::StatusOr<std::shared_ptr<EglContext>> GlSyncs::TakeWaiter() {
  std::unique_lock lock(mutex_);
  if (idle_waiters_.empty()) {
    lock.unlock();
    return EglContext::Create(home_->display(), home_->handle());
  }
  std::shared_ptr<EglContext> waiter = std::move(idle_waiters_.back());
  idle_waiters_.pop_back();
  return waiter;
}

void GlSyncs::Drop(GLsync sync) {
  const std::lock_guard lock(mutex_);
  dropped_.push_back(sync);
}

void GlSyncs::DeleteDropped() {
  std::unique_lock lock(mutex_);
  const std::vector<GLsync> dropped = std::exchange(dropped_, {});
  lock.unlock();
  Delete(dropped);
}

absl::Status GlFence::Wait() const {
  if (!passed_) WEFT_RETURN_IF_ERROR(syncs_->Wait(sync_));
  passed_ = true;
  return absl::OkStatus();
}

bool GlFence::Poll() const {
  if (passed_) return true;
  GLint status = GL_UNSIGNALED;
  glGetSynciv(sync_, GL_SYNC_STATUS, 1, nullptr, &status);
  if (status == GL_SIGNALED) passed_ = true;
  return passed_;
}

absl::StatusOr<FencePtr> GlTimeline::Insert(QueueId queue) {
  WEFT_ASSIGN_OR_RETURN(const GLsync sync, NewSync());
  auto fence = std::make_shared<const GlFence>(queue, syncs_, sync);
  for (; !pending_.empty(); pending_.pop_front()) {
    const std::shared_ptr<const GlFence> oldest = pending_.front().lock();
    if (oldest != nullptr && !oldest->Poll()) break;
  }
  pending_.push_back(fence);
  syncs_->DeleteDropped();
  return fence;
}

absl::Status CompleteCommands() {
  WEFT_ASSIGN_OR_RETURN(const GLsync sync, NewSync());
  absl::Status status = WaitHere(sync);
  glDeleteSync(sync);
  return status;
}

}  // namespace weft::internal
