#include "weft/framework/runtime/poller_link.h"

namespace weft {
namespace internal {

void PollerLink::Attach(std::shared_ptr<Run> run) {
  const std::lock_guard lock(mutex_);
  run->SetPollerLimit(tap_, limit_);
  run_.swap(run);
  changed_.notify_all();
}

void PollerLink::Orphan() {
  const std::lock_guard lock(mutex_);
  orphaned_ = true;
  changed_.notify_all();
}

std::shared_ptr<Run> PollerLink::run() {
  const std::lock_guard lock(mutex_);
  return run_;
}

}  // namespace internal

OutputStreamPoller::OutputStreamPoller(std::shared_ptr<internal::PollerLink> link)
    : link_(std::move(link)) {}
OutputStreamPoller::OutputStreamPoller(OutputStreamPoller&&) noexcept = default;
OutputStreamPoller& OutputStreamPoller::operator=(OutputStreamPoller&&) noexcept = default;
OutputStreamPoller::~OutputStreamPoller() = default;

absl::StatusOr<Packet> OutputStreamPoller::Next(Deadline deadline) {
  std::unique_lock lock(link_->mutex_);
  link_->changed_.wait_until(lock, deadline.time(),
                             [this] { return link_->run_ != nullptr || link_->orphaned_; });
  if (link_->run_ == nullptr) {
    return (link_->orphaned_ ? OutOfRange() : DeadlineExceeded()) << "the graph was not started";
  }
  const std::shared_ptr<internal::Run> run = link_->run_;
  lock.unlock();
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
    const std::lock_guard lock(link_->mutex_);
    link_->limit_ = {size, when_full};
  }
  if (const auto run = link_->run()) run->SetPollerLimit(link_->tap_, {size, when_full});
}

void OutputStreamPoller::Reset() {
  if (const auto run = link_->run()) run->ResetPoller(link_->tap_);
}

}  // namespace weft
