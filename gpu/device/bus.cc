#include "weft/gpu/device/bus.h"

#include <algorithm>
#include <utility>

#include "weft/framework/status.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal {
namespace {

// How far the uploads of a stream may be ahead of its downloads.
constexpr int kMaxUnansweredUploads = 4;

// The task's commands are traced as the caller's, whichever thread runs it.
absl::Status RunIn(Queue& queue, absl::FunctionRef<absl::Status()> task) {
  return queue.Run([task, &tracer = Tracer::Current()] {
    const Tracer::Scope tracing(tracer);
    return task();
  });
}

absl::StatusOr<FencePtr> SubmitUpload(Queue& queue, const PinnedMemory& from, const Buffer& to,
                                      int64_t offset, int64_t bytes, Fencing fencing) {
  const Use uses[] = {{&from, Access::kRead}, {&to, Access::kWrite}};
  return queue.Submit(
      uses, [&] { return queue.Upload(from, to, offset, bytes); },
      {TraceSpan::Kind::kTransfer, "upload", bytes}, fencing);
}

absl::StatusOr<FencePtr> SubmitDownload(Queue& queue, const Buffer& from, int64_t offset,
                                        const PinnedMemory& to, int64_t bytes) {
  const Use uses[] = {{&from, Access::kRead}, {&to, Access::kWrite}};
  return queue.Submit(uses, [&] { return queue.Download(from, offset, to, bytes); },
                      {TraceSpan::Kind::kTransfer, "download", bytes});
}

absl::StatusOr<FencePtr> SubmitExchange(Queue& queue, const Transfer& up, const Transfer& down) {
  const Use uses[] = {{&up.host, Access::kRead},
                      {&up.device, Access::kWrite},
                      {&down.device, Access::kRead},
                      {&down.host, Access::kWrite}};
  return queue.Submit(uses, [&] { return queue.Exchange(up, down); },
                      {TraceSpan::Kind::kTransfer, "upload and download", up.bytes + down.bytes});
}

}  // namespace

HeldDownload::HeldDownload(std::shared_ptr<Queue> queue, std::shared_ptr<Buffer> from,
                           std::shared_ptr<PinnedMemory> to, int64_t bytes)
    : to_(std::move(to)), bytes_(bytes), from_(std::move(from)), queue_(std::move(queue)) {}

absl::Status HeldDownload::Start() {
  const std::shared_ptr<Queue> queue = AwaitedQueue();
  if (queue == nullptr) return absl::OkStatus();
  return RunIn(*queue, [&]() -> absl::Status {
    if (from_ == nullptr) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(SubmitDownload(*queue, *from_, 0, *to_, bytes_).status());
    NoteStarted();
    return absl::OkStatus();
  });
}

std::shared_ptr<Queue> HeldDownload::AwaitedQueue() {
  const MutexLock lock(mutex_);
  return queue_;
}

void HeldDownload::NoteStarted() {
  from_ = nullptr;
  const MutexLock lock(mutex_);
  queue_ = nullptr;
}

absl::StatusOr<std::unique_ptr<Bus>> Bus::Create(Driver& driver,
                                                 const std::shared_ptr<Queue>& kernels) {
  auto bus = std::make_unique<Bus>();
  bus->uploads_ = bus->downloads_ = kernels;
  if (!driver.limits().queues_overlap) return bus;
  WEFT_ASSIGN_OR_RETURN(bus->uploads_, driver.NewQueue());
  WEFT_ASSIGN_OR_RETURN(bus->downloads_, driver.NewQueue());
  return bus;
}

absl::Status Bus::Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                         int64_t bytes) {
  const Fencing fencing = Pairs() ? Fencing::kShared : Fencing::kAtOnce;
  const auto alone = [&] {
    return SubmitUpload(*uploads_, from, to, offset, bytes, fencing).status();
  };
  if (!Pairs() || offset > 0) return alone();
  return RunIn(*uploads_, [&] {
    unanswered_uploads_ = std::min(unanswered_uploads_ + 1, kMaxUnansweredUploads);
    const std::shared_ptr<HeldDownload> held = TakeHeld();
    if (held == nullptr) return alone();
    const absl::StatusOr<FencePtr> fence =
        SubmitExchange(*uploads_, {from, to, bytes}, {*held->to_, *held->from_, held->bytes_});
    // The download's source may have failed, which is for its reader to report.
    if (!fence.ok()) return alone();
    held->NoteStarted();
    last_download_ = *fence;
    return absl::OkStatus();
  });
}

absl::Status Bus::Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                           int64_t bytes) {
  return SubmitDownload(*downloads_, from, offset, to, bytes).status();
}

absl::StatusOr<std::shared_ptr<HeldDownload>> Bus::DownloadSoon(std::shared_ptr<Buffer> from,
                                                                std::shared_ptr<PinnedMemory> to,
                                                                int64_t bytes) {
  std::shared_ptr<HeldDownload> held;
  if (!Pairs()) {
    WEFT_RETURN_IF_ERROR(Download(*from, 0, *to, bytes));
    return held;
  }
  WEFT_RETURN_IF_ERROR(RunIn(*downloads_, [&]() -> absl::Status {
    // It could not run before the earlier one has ended. The next transfer or its reader starts it.
    const FencePtr last = last_download_.lock();
    if (unanswered_uploads_ > 0 && last != nullptr && !last->Poll()) {
      held = std::make_shared<HeldDownload>(downloads_, std::move(from), std::move(to), bytes);
      held_.push_back(held);
    } else {
      // A failure is reported to whoever waits for that download.
      while (const auto earlier = TakeHeld()) earlier->Start().IgnoreError();
      WEFT_ASSIGN_OR_RETURN(last_download_, SubmitDownload(*downloads_, *from, 0, *to, bytes));
    }
    unanswered_uploads_ = std::max(unanswered_uploads_ - 1, 0);
    return absl::OkStatus();
  }));
  return held;
}

std::shared_ptr<HeldDownload> Bus::TakeHeld() {
  while (!held_.empty()) {
    std::shared_ptr<HeldDownload> oldest = held_.front().lock();
    held_.pop_front();
    if (oldest != nullptr && oldest->from_ != nullptr) return oldest;
  }
  return nullptr;
}

}  // namespace weft::internal
