// A picture or video file, as upright images.

#ifndef WEFT_MEDIA_DECODER_H_
#define WEFT_MEDIA_DECODER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "weft/formats/image.h"
#include "weft/media/ffmpeg.h"
#include "weft/media/frame_filter.h"

namespace weft::internal {

// Reads one file and no other. A file that is cut or damaged gives DATA_LOSS.
class Decoder {
 public:
  enum class Kind { kPicture, kVideo };

  struct Frame {
    Image image;
    int64_t time;      // In the stream's time base, or AV_NOPTS_VALUE.
    int64_t duration;  // Likewise, or 0.
  };

  static absl::StatusOr<Decoder> Open(const std::string& path, Kind kind);

  // Nothing at the end of the file. `destination` is as for Tensor::CreateFor.
  absl::StatusOr<std::optional<Frame>> Next(const Placement& destination = {});

  AVFormatContext& format() const { return *format_; }
  AVStream& stream() const { return *stream_; }

 private:
  explicit Decoder(Kind kind) : kind_(kind) {}

  absl::Status OpenContainer(const std::string& path);
  absl::Status OpenCodec();
  absl::Status SendPacket();
  absl::StatusOr<Image> ToImage(const AVFrame& frame, const Placement& destination);

  Kind kind_;
  AvPtr<AVIOContext> file_;
  AvPtr<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  AvPtr<AVCodecContext> codec_;
  FrameFilter filter_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_DECODER_H_
