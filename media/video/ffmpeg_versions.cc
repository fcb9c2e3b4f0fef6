#include "weft/media/video/ffmpeg_versions.h"

#include "absl/strings/str_format.h"

namespace weft::internal {

const uint8_t* SideDataOf(const AVStream& track, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVCodecParameters& codec = *track.codecpar;
  const AVPacketSideData* found =
      av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, type);
  return found != nullptr ? found->data : nullptr;
#else
  return av_stream_get_side_data(&track, type, nullptr);
#endif
}

int64_t DurationOf(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 30, 100)
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

bool IsInterlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)

namespace {

const void* Supported(const AVCodec& encoder, AVCodecConfig kind) {
  const void* list = nullptr;
  avcodec_get_supported_config(nullptr, &encoder, kind, 0, &list, nullptr);
  return list;
}

}  // namespace

const AVPixelFormat* PixelFormatsOf(const AVCodec& encoder) {
  return static_cast<const AVPixelFormat*>(Supported(encoder, AV_CODEC_CONFIG_PIX_FORMAT));
}

const AVSampleFormat* SampleFormatsOf(const AVCodec& encoder) {
  return static_cast<const AVSampleFormat*>(Supported(encoder, AV_CODEC_CONFIG_SAMPLE_FORMAT));
}

const AVRational* FrameRatesOf(const AVCodec& encoder) {
  return static_cast<const AVRational*>(Supported(encoder, AV_CODEC_CONFIG_FRAME_RATE));
}

#else

const AVPixelFormat* PixelFormatsOf(const AVCodec& encoder) { return encoder.pix_fmts; }
const AVSampleFormat* SampleFormatsOf(const AVCodec& encoder) { return encoder.sample_fmts; }
const AVRational* FrameRatesOf(const AVCodec& encoder) { return encoder.supported_framerates; }

#endif

int64_t EarliestTimeIn(const AVStream& track) {
  const AVCodecParameters& codec = *track.codecpar;
  if (avformat_version() < AV_VERSION_INT(60, 0, 0) || codec.initial_padding <= 0) return 0;
  return -av_rescale_q(codec.initial_padding, {1, codec.sample_rate}, track.time_base);
}

std::string ColorOptionsOf(const AVFrame& frame) {
  if (avfilter_version() < AV_VERSION_INT(9, 16, 100)) return "";
  return absl::StrFormat(":colorspace=%d:range=%d", frame.colorspace, frame.color_range);
}

}  // namespace weft::internal
