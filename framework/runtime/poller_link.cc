#include "weft/framework/runtime/poller_link.h"

namespace weft {
namespace internal {

void PollerLink::Attach(std::shared_ptr<Run> run) {
  const MutexLock lock(mutex_);
  run->SetPollerLimit(tap_, limit_);
  run_.swap(run);
  changed_.NotifyAll();
}

void PollerLink::Orphan() {
  const MutexLock lock(mutex_);
  orphaned_ = true;
  changed_.NotifyAll();
}

std::shared_ptr<Run> PollerLink::run() {
  const MutexLock lock(mutex_);
  return run_;
}

absl::StatusOr<std::shared_ptr<Run>> PollerLink::AwaitRun(Deadline deadline) {
  const MutexLock lock(mutex_);
  while (run_ == nullptr && !orphaned_ && changed_.WaitUntil(mutex_, deadline.time())) {
  }
  if (run_ != nullptr) return run_;
  return (orphaned_ ? OutOfRange() : DeadlineExceeded()) << "the graph was not started";
}

}  // namespace internal

OutputStreamPoller::OutputStreamPoller(std::shared_ptr<internal::PollerLink> link)
    : link_(std::move(link)) {}
OutputStreamPoller::OutputStreamPoller(OutputStreamPoller&&) noexcept = default;
OutputStreamPoller& OutputStreamPoller::operator=(OutputStreamPoller&&) noexcept = default;
OutputStreamPoller::~OutputStreamPoller() = default;

absl::StatusOr<Packet> OutputStreamPoller::Next(Deadline deadline) {
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<internal::Run> run, link_->AwaitRun(deadline));
  return run->Poll(link_->tap_, deadline);
}

bool OutputStreamPoller::Next(Packet* packet) {
  absl::StatusOr<Packet> next = Next(Deadline());
  if (!next.ok()) return false;
  *packet = *std::move(next);
  return true;
}

int OutputStreamPoller::QueueSize() const {
  const std::shared_ptr<internal::Run> run = link_->run();
  return run != nullptr ? run->PollerQueueSize(link_->tap_) : 0;
}

void OutputStreamPoller::SetMaxQueueSize(int size, WhenFull when_full) {
  {
    const internal::MutexLock lock(link_->mutex_);
    link_->limit_ = {size, when_full};
  }
  if (const auto run = link_->run()) run->SetPollerLimit(link_->tap_, {size, when_full});
}

void OutputStreamPoller::Reset() {
  if (const auto run = link_->run()) run->ResetPoller(link_->tap_);
}

}  // namespace weft
