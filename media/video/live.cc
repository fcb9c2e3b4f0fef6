#include "weft/media/video/live.h"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>

#include "weft/media/io/names.h"
#include "weft/media/video/video_reader.h"

namespace weft::internal {
namespace {

class CameraReader final : public PacketReader {
 public:
  CameraReader(std::string device, Decoder decoder, Pixels pixels, bool is_mirrored)
      : device_(std::move(device)),
        decoder_(std::move(decoder)),
        converter_(decoder_.track(), pixels,
                   is_mirrored ? FrameConverter::kMirrored : FrameConverter::kAsItIs) {
    info_.pictures = true;
    info_.live = info_.cannot_wait = true;
    const AVRational rate = decoder_.track().avg_frame_rate;
    if (rate.num > 0 && rate.den > 0) info_.frames_per_second = av_q2d(rate);
  }

  std::string where() const override { return device_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> frame, decoder_.Next());
    if (!frame) return std::nullopt;
    const Clock::time_point now = Clock::now();
    if (!start_) start_ = now;
    time_ = std::max<int64_t>((now - *start_) / std::chrono::microseconds(1), time_ + 1);
    const Timestamp time(time_);
    WEFT_ASSIGN_OR_RETURN(Image image, converter_.Convert(*frame, destination_));
    return StreamEvent{time, MakePacket<Image>(std::move(image)).At(time)};
  }

  const std::string device_;
  Decoder decoder_;
  FrameConverter converter_;
  std::optional<Clock::time_point> start_;
  int64_t time_ = -1;
};

// It is opened only now, since it loads dozens of other libraries.
absl::Status LoadDeviceDrivers() {
  void* const library =
      dlopen("libavdevice.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), RTLD_LAZY);
  void* const start = library != nullptr ? dlsym(library, "avdevice_register_all") : nullptr;
  if (start == nullptr) return FailedPrecondition() << "a camera needs FFmpeg's " << dlerror();
  reinterpret_cast<void (*)()>(start)();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenCamera(const std::string& device, Pixels pixels,
                                                         CameraOptions options) {
  WEFT_RETURN_IF_ERROR(LoadDeviceDrivers());
  const char* const mode = options.is_small ? "video_size=640x480 framerate=30" : "";
  WEFT_ASSIGN_OR_RETURN(Container container, Container::OpenDevice("v4l2", device, mode));
  WEFT_ASSIGN_OR_RETURN(Decoder decoder, Decoder::Open(std::move(container)));
  return std::make_unique<CameraReader>(device, std::move(decoder), pixels, options.is_mirrored);
}

absl::StatusOr<std::unique_ptr<PacketReader>> OpenUrl(const std::string& url, Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(Container stream, Container::OpenUrl(url));
  const bool is_live = stream.is_live();
  if (stream.has_clock()) {
    return VideoReader::Open(ShownName(url), std::move(stream), pixels, /*from_zero=*/is_live);
  }
  WEFT_ASSIGN_OR_RETURN(Decoder decoder, Decoder::Open(std::move(stream)));
  return std::make_unique<CameraReader>(ShownName(url), std::move(decoder), pixels, false);
}

}  // namespace weft::internal
