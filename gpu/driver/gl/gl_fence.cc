#include "weft/gpu/driver/gl/gl_fence.h"

#include <algorithm>
#include <chrono>

#include "weft/framework/status.h"
#include "weft/framework/threads/spin.h"

namespace weft::internal {
namespace {

// Some drivers start no command before its fence, and a waiter waits for all who share it.
constexpr int kMostPromises = 16;
constexpr std::chrono::microseconds kLongestPromise(50);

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
  const MutexLock lock(mutex_);
  idle_waiters_.push_back(std::move(waiter));
  return status;
}

absl::Status GlSyncs::PrepareToWait() {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<EglContext> waiter, TakeWaiter());
  const MutexLock lock(mutex_);
  idle_waiters_.push_back(std::move(waiter));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<EglContext>> GlSyncs::TakeWaiter() {
  if (const MutexLock lock(mutex_); !idle_waiters_.empty()) {
    std::shared_ptr<EglContext> waiter = std::move(idle_waiters_.back());
    idle_waiters_.pop_back();
    return waiter;
  }
  return EglContext::Create(home_->display(), home_->handle());
}

void GlSyncs::Drop(GLsync sync) {
  const MutexLock lock(mutex_);
  dropped_.push_back(sync);
}

void GlSyncs::DeleteDropped() {
  std::vector<GLsync> dropped;
  {
    const MutexLock lock(mutex_);
    dropped.swap(dropped_);
  }
  Delete(dropped);
}

GlFence::~GlFence() {
  if (is_placed()) syncs_->Drop(sync_);
}

bool GlFence::Poll() const {
  if (passed_ || !is_placed()) return passed_;
  GLint status = GL_UNSIGNALED;
  glGetSynciv(sync_, GL_SYNC_STATUS, 1, nullptr, &status);
  if (status == GL_SIGNALED) passed_ = true;
  return passed_;
}

absl::Status GlFence::Wait() const {
  if (passed_) return absl::OkStatus();
  WEFT_RETURN_IF_ERROR(Place());
  if (const std::shared_ptr<EglContext> context = context_.lock()) {
    // While its thread is awake, that polls for us.
    SpinUntil([&] { return passed_ || context->thread().IsAsleep(); }, context->patience());
  }
  if (!passed_) WEFT_RETURN_IF_ERROR(syncs_->Wait(sync_));
  passed_ = true;
  return absl::OkStatus();
}

absl::Status GlFence::PlaceHere() const {
  if (is_placed()) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(sync_, NewSync());
  return absl::OkStatus();
}

absl::Status GlFence::AwaitOnDevice() const {
  WEFT_RETURN_IF_ERROR(Place());
  glWaitSync(sync_, 0, GL_TIMEOUT_IGNORED);
  return absl::OkStatus();
}

absl::Status GlFence::Place() const {
  if (is_placed()) return absl::OkStatus();
  if (const std::shared_ptr<EglContext> context = context_.lock()) {
    return context->Run([this] { return PlaceHere(); });
  }
  return is_placed() ? absl::OkStatus() : absl::UnavailableError("glFenceSync failed");
}

GlTimeline::~GlTimeline() {
  if (!is_watching_) return;
  const auto finish = [this] {
    context_->thread().SetPastime(nullptr);
    return next_ != nullptr ? next_->PlaceHere() : absl::OkStatus();
  };
  context_->Run(finish).IgnoreError();  // Whoever waits for that fence reports it.
}

absl::StatusOr<FencePtr> GlTimeline::Insert() {
  WEFT_RETURN_IF_ERROR(Next()->PlaceHere());
  return std::exchange(next_, nullptr);
}

absl::StatusOr<FencePtr> GlTimeline::Promise() {
  if (!std::exchange(is_watching_, true)) {
    context_->thread().SetPastime([this](absl::FunctionRef<bool()> has_task) { Watch(has_task); });
  }
  const FencePtr fence = Next();
  return ++promises_ < kMostPromises ? fence : Insert();
}

const std::shared_ptr<const GlFence>& GlTimeline::Next() {
  if (next_ != nullptr && !next_->is_placed()) return next_;
  NotePassed();
  syncs_->DeleteDropped();
  next_ = std::make_shared<const GlFence>(queue_, syncs_, context_);
  promises_ = 0;
  pending_.push_back(next_);
  return next_;
}

void GlTimeline::Watch(absl::FunctionRef<bool()> has_task) {
  const std::chrono::microseconds patience = context_->patience();
  if (next_ != nullptr) {
    const auto polling = [&] {
      NotePassed();
      return has_task();
    };
    if (SpinUntil(polling, std::min(patience, kLongestPromise))) return;
    // A failure is reported to whoever waits for the fence, and tries again.
    std::exchange(next_, nullptr)->PlaceHere().IgnoreError();
  }
  // The host answers finished work with more, so each fence renews the patience.
  while (SpinUntil([&] { return NotePassed() || has_task(); }, patience) && !has_task()) {
  }
}

bool GlTimeline::NotePassed() {
  const size_t before = pending_.size();
  for (; !pending_.empty(); pending_.pop_front()) {
    const std::shared_ptr<const GlFence> oldest = pending_.front().lock();
    if (oldest != nullptr && !oldest->Poll()) break;
  }
  return pending_.size() < before;
}

absl::Status CompleteCommands() {
  WEFT_ASSIGN_OR_RETURN(const GLsync sync, NewSync());
  absl::Status status = WaitHere(sync);
  glDeleteSync(sync);
  return status;
}

}  // namespace weft::internal
