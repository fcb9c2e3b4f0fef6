// Pictures in, and the packets of a video track out.

#ifndef WEFT_MEDIA_VIDEO_VIDEO_ENCODER_H_
#define WEFT_MEDIA_VIDEO_VIDEO_ENCODER_H_

#include <memory>
#include <string>

#include "weft/formats/image.h"
#include "weft/media/video/filter_graph.h"
#include "weft/models/cores/crowd.h"

namespace weft::internal {

struct VideoCodec {
  // By a four-character code, such as "avc1". "" is the usual codec of that kind of file.
  static absl::StatusOr<VideoCodec> Find(const std::string& code, const AVOutputFormat& kind);

  const char* name() const { return avcodec_get_name(encoder->id); }

  const AVCodec* encoder = nullptr;
  uint32_t tag = 0;        // 0 leaves it to the muxer.
  bool is_prompt = false;  // Whether it must encode each frame without waiting for later ones.
};

// Frames are stored in the order in which they show, tagged as SDR.
class VideoEncoder {
 public:
  using Take = absl::FunctionRef<absl::Status(AvPtr<AVPacket>)>;

  // Adds the video track to `file`. `first` sets its size.
  static absl::StatusOr<VideoEncoder> Open(const VideoCodec& codec, const Image& first,
                                           AVRational time_base, double frames_per_second,
                                           AvOutput& file);

  // `image` is opaque and of 8 bits. One of another size is scaled to fit, between black bars.
  absl::Status Add(const Image& image, int64_t tick, Take take);
  absl::Status Drain(Take take) { return Encode(*codec_, nullptr, take); }

  AVRational time_base() const { return codec_->time_base; }

 private:
  VideoEncoder() = default;

  // Both give the frame that the codec takes. The first is for the usual case, and is far quicker.
  absl::StatusOr<AvPtr<AVFrame>> ConvertDirectly(const Image& image) const;
  absl::StatusOr<AvPtr<AVFrame>> ConvertByFilters(const Image& image);

  AvPtr<AVCodecContext> codec_;
  FrameFilter filter_;
  // The codec keeps a core busy, so models must not count on that one.
  std::unique_ptr<Crowd::Member> core_ = std::make_unique<Crowd::Member>(Crowd::OfProcess());
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_VIDEO_ENCODER_H_
