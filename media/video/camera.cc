#include "weft/media/video/camera.h"

#include <algorithm>
#include <chrono>

extern "C" {
#include <libavdevice/avdevice.h>
}

#include "weft/media/video/decoder.h"
#include "weft/media/video/frame_converter.h"

namespace weft::internal {
namespace {

// Cameras garble a frame now and then, above all as they start.
constexpr int kMostBadFramesInARow = 30;

class CameraReader final : public PacketReader {
 public:
  CameraReader(std::string device, Decoder decoder, Pixels pixels)
      : device_(std::move(device)),
        decoder_(std::move(decoder)),
        converter_(decoder_.track(), pixels, FrameConverter::kMirrored) {
    info_.pictures = true;
    info_.live = true;
    const AVRational rate = decoder_.track().avg_frame_rate;
    if (rate.num > 0 && rate.den > 0) info_.frames_per_second = av_q2d(rate);
  }

  std::string where() const override { return device_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> frame, NextGoodFrame());
    if (!frame) return std::nullopt;
    const Clock::time_point now = Clock::now();
    if (!start_) start_ = now;
    time_ = std::max<int64_t>((now - *start_) / std::chrono::microseconds(1), time_ + 1);
    const Timestamp time(time_);
    WEFT_ASSIGN_OR_RETURN(Image image, converter_.Convert(*frame, destination_));
    return StreamEvent{time, MakePacket<Image>(std::move(image)).At(time)};
  }

  absl::StatusOr<AvPtr<AVFrame>> NextGoodFrame() {
    for (int bad = 0; bad < kMostBadFramesInARow; ++bad) {
      auto frame = decoder_.Next();
      if (!absl::IsDataLoss(frame.status())) return frame;
    }
    return DataLoss() << "the camera's frames cannot be decoded";
  }

  const std::string device_;
  Decoder decoder_;
  FrameConverter converter_;
  std::optional<Clock::time_point> start_;
  int64_t time_ = -1;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenCamera(const std::string& device, Pixels pixels,
                                                         CameraMode mode) {
  avdevice_register_all();
  const char* options = mode == CameraMode::k640x480At30 ? "video_size=640x480 framerate=30" : "";
  WEFT_ASSIGN_OR_RETURN(Container container, Container::OpenDevice("v4l2", device, options),
                        _ << "cannot open the camera " << device);
  WEFT_ASSIGN_OR_RETURN(Decoder decoder,
                        Decoder::Open(std::move(container), Decoder::Kind::kCamera), _ << device);
  return std::make_unique<CameraReader>(device, std::move(decoder), pixels);
}

}  // namespace weft::internal
