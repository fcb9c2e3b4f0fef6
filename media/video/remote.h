// The wait for a camera or a server, which may fall silent or go away.

#ifndef WEFT_MEDIA_VIDEO_REMOTE_H_
#define WEFT_MEDIA_VIDEO_REMOTE_H_

#include <chrono>
#include <string>

#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

class Remote {
 public:
  static constexpr std::chrono::seconds kPatience{10};

  Remote() = default;
  Remote(const Remote&) = delete;

  // A context whose waits end when the patience does.
  AvPtr<AVFormatContext> NewFormat();
  // For HTTP. The connection lasts as long as this object.
  absl::StatusOr<AVIOContext*> Connect(const std::string& url);

  // The patience counts from the latest call.
  void Renew() { end_ = Clock::now() + kPatience; }
  // From now on StopWaitingForPipes has no effect, so that a part is not taken for the whole.
  void SetFinite() { is_finite_ = true; }
  bool is_finite() const { return is_finite_; }

  // Whether to wait no longer. The next two then say why.
  bool GivesUp();
  bool stopped() const { return stopped_; }
  // Of a call that has given `result`.
  absl::Status StatusOf(int result) const;

 private:
  using Clock = std::chrono::steady_clock;

  AVIOInterruptCB Interruption();

  AvPtr<AVIOContext> connection_;
  Clock::time_point end_ = Clock::now() + kPatience;
  bool is_finite_ = false;
  bool stopped_ = false;
  bool timed_out_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_REMOTE_H_
