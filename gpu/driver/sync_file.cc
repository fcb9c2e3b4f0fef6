#include <poll.h>

#include <cerrno>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/driver/fence.h"

namespace weft::internal {
namespace {

// Nothing orders two of them, so each counts as a queue of its own.
class SyncFileFence final : public Fence {
 public:
  explicit SyncFileFence(Descriptor file) : Fence(NewQueueId()), file_(std::move(file)) {}

  bool Passed() const override { return EventsWithin(0) != 0; }
  absl::Status Wait() const override {
    if (EventsWithin(-1) & POLLIN) return absl::OkStatus();
    return Unavailable() << "descriptor " << file_.get() << " is no fence, or its work has failed";
  }
  const Descriptor* sync_file() const override { return &file_; }

 private:
  int EventsWithin(int milliseconds) const {
    pollfd watched = {.fd = file_.get(), .events = POLLIN};
    while (poll(&watched, 1, milliseconds) < 0 && errno == EINTR) {
    }
    return watched.revents;
  }

  const Descriptor file_;
};

}  // namespace

FencePtr FenceOfSyncFile(Descriptor file) {
  return std::make_shared<SyncFileFence>(std::move(file));
}

}  // namespace weft::internal
