#include "weft/media/window/window_writer.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/media/io/pipes.h"
#include "weft/media/io/pixels.h"
#include "weft/media/window/window.h"

namespace weft::internal {
namespace {

constexpr std::chrono::milliseconds kTick(20);  // How soon a key or Ctrl-C is noticed.

class WindowWriter final : public PacketWriter {
 public:
  explicit WindowWriter(WindowOptions options)
      : PacketWriter("the window"), options_(std::move(options)) {}
  ~WindowWriter() override {
    is_done_ = true;
    thread_.join();
  }

  absl::Status WaitUntilOpen() { return opened_.get_future().get(); }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Append(const Packet& packet) override {
    WEFT_ASSIGN_OR_RETURN(Image frame, PictureFromPacket(packet, Pixels::kRgb));
    if (options_.keeps_pace && packet.Timestamp().IsRangeValue()) KeepPace(packet.Timestamp());
    const MutexLock lock(mutex_);
    frame_ = std::move(frame);
    has_frame_.NotifyOne();
    return status_;
  }

  absl::Status Close() override {
    if (options_.holds_a_lone_picture && packets() == 1) SleepUntil(Clock::time_point::max());
    const MutexLock lock(mutex_);
    return status_;
  }

  void KeepPace(Timestamp time) {
    if (last_ != Timestamp::Unset()) due_ += std::chrono::microseconds((time - last_).Value());
    last_ = time;
    due_ = std::max(due_, Clock::now());  // A late frame does not hurry the next.
    SleepUntil(due_);
  }

  void SleepUntil(Clock::time_point time) const {
    while (!is_done_ && !HasWaitingStopped() && Clock::now() < time) {
      std::this_thread::sleep_until(std::min(time, Clock::now() + kTick));
    }
  }

  void Serve() {
    const absl::StatusOr<std::unique_ptr<Window>> window = Window::Open(options_.title);
    opened_.set_value(window.status());
    while (window.ok() && !is_done_) {
      if (const Image frame = TakeFrame()) {
        const absl::Status shown = (*window)->Show(frame);
        const MutexLock lock(mutex_);
        status_.Update(shown);
      }
      if (!(*window)->HandleEvents() && !is_done_.exchange(true)) options_.on_close();
    }
  }

  // It may be empty.
  Image TakeFrame() {
    const MutexLock lock(mutex_);
    if (!frame_) has_frame_.WaitUntil(mutex_, Clock::now() + kTick);
    return std::exchange(frame_, {});
  }

  const WindowOptions options_;
  Timestamp last_ = Timestamp::Unset();
  Clock::time_point due_;
  std::promise<absl::Status> opened_;
  std::atomic<bool> is_done_ = false;
  Mutex mutex_;
  CondVar has_frame_;
  Image frame_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::thread thread_{[this] { Serve(); }};  // Last, since it uses the rest.
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWindow(WindowOptions options) {
  auto writer = std::make_unique<WindowWriter>(std::move(options));
  WEFT_RETURN_IF_ERROR(writer->WaitUntilOpen());
  return writer;
}

}  // namespace weft::internal
