// A picture, a video or a camera, as upright images.

#ifndef WEFT_MEDIA_DECODER_H_
#define WEFT_MEDIA_DECODER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "weft/formats/image.h"
#include "weft/media/container.h"
#include "weft/media/frame_filter.h"
#include "weft/media/packet_io.h"

namespace weft::internal {

// A file that is cut or damaged gives DATA_LOSS.
class Decoder {
 public:
  // A camera's frames are mirrored.
  enum class Kind { kPicture, kVideo, kCamera };

  struct Frame {
    Image image;
    int64_t time;      // In the stream's time base, or AV_NOPTS_VALUE.
    int64_t duration;  // Likewise, or 0.
  };

  static absl::StatusOr<Decoder> Open(Container container, Kind kind, Pixels pixels);

  // Nothing at the end of the file. `destination` is as for Tensor::CreateFor.
  absl::StatusOr<std::optional<Frame>> Next(const Placement& destination = {});

  const Container& container() const { return container_; }
  AVStream& stream() const { return *stream_; }

 private:
  Decoder(Container container, Kind kind, Pixels pixels)
      : container_(std::move(container)), kind_(kind), pixels_(pixels) {}

  absl::Status OpenCodec();
  absl::Status SendPacket();
  std::string ColorFilters(const AVFrame& frame) const;
  std::string TurningFilters(const AVFrame& frame) const;

  Container container_;
  Kind kind_;
  Pixels pixels_;
  AVStream* stream_ = nullptr;
  AvPtr<AVCodecContext> codec_;
  FrameFilter filter_;
  int png_orientation_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_DECODER_H_
