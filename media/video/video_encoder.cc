#include "weft/media/video/video_encoder.h"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include "absl/strings/str_format.h"
#include "weft/media/video/ffmpeg_versions.h"
#include "weft/media/video/frames.h"
#include "weft/media/video/yuv420.h"

namespace weft::internal {
namespace {

// Half-size chroma plays everywhere, but needs even sides in the codecs that have a choice.
AVPixelFormat ChoosePixelFormat(const AVCodec& codec, const Image& image) {
  const bool odd = image.width() % 2 != 0 || image.height() % 2 != 0;
  if (codec.id == AV_CODEC_ID_MJPEG) return odd ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_YUVJ420P;
  const AVPixelFormat wanted = odd ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
  const AVPixelFormat* formats = PixelFormatsOf(codec);
  if (formats == nullptr) return wanted;
  return avcodec_find_best_pix_fmt_of_list(formats, wanted, /*has_alpha=*/0, nullptr);
}

// Players that ignore the tags assume the same.
void TagColors(AVCodecContext& codec) {
  const bool is_jpeg = codec.codec_id == AV_CODEC_ID_MJPEG;
  codec.colorspace = is_jpeg ? AVCOL_SPC_SMPTE170M : UsualMatrix(codec.width, codec.height);
  codec.color_range = is_jpeg ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  codec.color_primaries = AVCOL_PRI_BT709;
  codec.color_trc = AVCOL_TRC_BT709;
}

void ForbidLookingAhead(AVCodecContext& codec) {
  codec.thread_type = FF_THREAD_SLICE;
  if (codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC) {
    av_opt_set(&codec, "tune", "zerolatency", AV_OPT_SEARCH_CHILDREN);
  } else {
    av_opt_set(&codec, "lag-in-frames", "0", AV_OPT_SEARCH_CHILDREN);
  }
}

// Constant quality: by a rate factor in the codecs after H.264, and by a quantiser in the others.
absl::Status OpenAtHighQuality(AVCodecContext& codec) {
  if (av_opt_set(&codec, "crf", "18", AV_OPT_SEARCH_CHILDREN) < 0) {
    codec.flags |= AV_CODEC_FLAG_QSCALE;
    codec.global_quality = 2 * FF_QP2LAMBDA;
  }
  if (codec.codec_id == AV_CODEC_ID_VP9) codec.bit_rate = 0;  // Or it would be a cap.
  AVDictionary* options = nullptr;                            // Each codec ignores the others'.
  // x264 takes about half the time with a plainer search for motion, and with a fixed quantiser.
  // That overrules the rate factor, for which it would analyse each frame twice.
  av_dict_parse_string(&options,
                       "preset=veryfast cpu-used=4 x265-params=log-level=0:bframes=0 "
                       "x264-params=partitions=i8x8,i4x4:subme=1:me=dia:weightp=0:qp=19:scenecut=0",
                       "=", " ", 0);
  const int opened = avcodec_open2(&codec, nullptr, &options);
  av_dict_free(&options);
  return AvStatus(opened);
}

}  // namespace

absl::StatusOr<VideoCodec> VideoCodec::Find(const std::string& code, const AVOutputFormat& kind) {
  if (code.empty()) {
    if (const AVCodec* usual = avcodec_find_encoder(kind.video_codec)) return VideoCodec{usual};
    return Unimplemented() << "this FFmpeg has no encoder for it";
  }
  const uint32_t tag = code.size() == 4 ? AV_RL32(code.data()) : 0;
  const AVCodecTag* tables[] = {avformat_get_mov_video_tags(), avformat_get_riff_video_tags(),
                                nullptr};
  const AVCodec* encoder = tag == 0 ? nullptr : avcodec_find_encoder(av_codec_get_id(tables, tag));
  if (encoder == nullptr) {
    return InvalidArgument() << "there is no encoder for the codec \"" << code
                             << "\"; try avc1, hvc1, mp4v, MJPG or VP90";
  }
  const bool fits = av_codec_get_id(kind.codec_tag, tag) == encoder->id;
  return VideoCodec{encoder, fits ? tag : 0};
}

absl::StatusOr<VideoEncoder> VideoEncoder::Open(const VideoCodec& codec, const Image& first,
                                                AVRational time_base, double frames_per_second,
                                                AvOutput& file) {
  VideoEncoder encoder;
  AVCodecContext& context = *(encoder.codec_ = file.NewEncoder(*codec.encoder));
  context.width = first.width();
  context.height = first.height();
  context.sample_aspect_ratio = {1, 1};
  context.pix_fmt = ChoosePixelFormat(*codec.encoder, first);
  context.time_base = time_base;
  context.framerate = av_d2q(frames_per_second, 1'000'000);
  context.max_b_frames = 0;
  context.thread_count = 0;
  if (codec.is_prompt) ForbidLookingAhead(context);
  TagColors(context);
  WEFT_RETURN_IF_ERROR(OpenAtHighQuality(context))
      << "cannot encode " << codec.name() << " of " << first.width() << "x" << first.height();

  WEFT_ASSIGN_OR_RETURN(AVStream* const track, file.AddTrack(time_base));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_from_context(track->codecpar, &context)));
  track->codecpar->codec_tag = codec.tag;
  track->avg_frame_rate = context.framerate;
  track->sample_aspect_ratio = context.sample_aspect_ratio;
  return encoder;
}

absl::Status VideoEncoder::Add(const Image& image, int64_t tick, Take take) {
  const bool is_usual = image.format() == PixelFormat::kRgb &&
                        codec_->pix_fmt == AV_PIX_FMT_YUV420P && image.width() == codec_->width &&
                        image.height() == codec_->height &&
                        FitsYuv420(image.width(), image.height());
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> frame,
                        is_usual ? ConvertDirectly(image) : ConvertByFilters(image));
  frame->pts = tick;
  frame->sample_aspect_ratio = codec_->sample_aspect_ratio;
  frame->quality = codec_->global_quality;
  return Encode(*codec_, frame.get(), take);
}

absl::StatusOr<AvPtr<AVFrame>> VideoEncoder::ConvertDirectly(const Image& image) const {
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  frame->width = image.width();
  frame->height = image.height();
  frame->format = codec_->pix_fmt;
  frame->colorspace = codec_->colorspace;
  frame->color_range = codec_->color_range;
  WEFT_RETURN_IF_ERROR(AvStatus(av_frame_get_buffer(frame.get(), 0)));
  WEFT_ASSIGN_OR_RETURN(const auto pixels, image.Read<HostView>());
  RgbToYuv420(pixels.buffer<uint8_t>(), image.width(), image.height(),
              codec_->colorspace == AVCOL_SPC_BT709 ? kBt709Shares : kBt601Shares, frame->data,
              frame->linesize);
  return frame;
}

absl::StatusOr<AvPtr<AVFrame>> VideoEncoder::ConvertByFilters(const Image& image) {
  std::string chain = absl::StrFormat(
      "scale=out_color_matrix=%s:out_range=%s,format=%s", av_color_space_name(codec_->colorspace),
      av_color_range_name(codec_->color_range), av_get_pix_fmt_name(codec_->pix_fmt));
  if (image.width() != codec_->width || image.height() != codec_->height) {
    chain = absl::StrFormat(
        "scale=%1$d:%2$d:force_original_aspect_ratio=decrease,format=rgb24,"
        "pad=%1$d:%2$d:-1:-1,%3$s",
        codec_->width, codec_->height, chain);
  }
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> frame, FrameFromImage(image));
  return filter_.Apply(chain, *frame);
}

}  // namespace weft::internal
