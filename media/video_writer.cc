#include "weft/media/video_writer.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include "absl/strings/str_cat.h"
#include "weft/media/audio.h"
#include "weft/media/frame_filter.h"
#include "weft/media/pixels.h"

namespace weft::internal {
namespace {

// The source's own clock, so that its timestamps come back exactly; if that is coarse, a multiple.
AVRational ChooseTimeBase(int source_ticks_per_second) {
  if (source_ticks_per_second <= 0) return {1, 90'000};
  int ticks = source_ticks_per_second;
  while (ticks < 10'000) ticks *= 2;
  return {1, ticks};
}

// Half-size chroma plays everywhere, but needs even sides in the codecs that have a choice.
AVPixelFormat ChoosePixelFormat(const AVCodec& codec, const AVFrame& frame) {
  const bool odd = frame.width % 2 != 0 || frame.height % 2 != 0;
  if (codec.id == AV_CODEC_ID_MJPEG) return odd ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_YUVJ420P;
  const AVPixelFormat wanted = odd ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
  if (codec.pix_fmts == nullptr) return wanted;
  return avcodec_find_best_pix_fmt_of_list(codec.pix_fmts, wanted, /*has_alpha=*/0, nullptr);
}

struct Settings {
  const AVCodec* codec;
  AVRational time_base;
  double frames_per_second;
  const StreamInfo* source;  // Null if timestamps are ignored, and each frame lasts one tick.
};

class VideoWriter final : public PacketWriter {
 public:
  VideoWriter(std::string name, AvOutput output, const Settings& settings,
              std::optional<AudioTrack> audio = std::nullopt)
      : PacketWriter(std::move(name)),
        output_(std::move(output)),
        settings_(settings),
        audio_(std::move(audio)) {}

 private:
  absl::Status Append(const Packet& packet) override {
    if (packet.Timestamp().IsSpecialValue()) {
      return InvalidArgument() << "a video has no place for a frame at " << packet.Timestamp();
    }
    WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> frame, FrameFromPacket(packet));
    if (codec_ == nullptr) {
      WEFT_RETURN_IF_ERROR(OpenCodec(*frame))
          << "cannot encode " << CodecName() << " of " << frame->width << "x" << frame->height;
      WEFT_RETURN_IF_ERROR(WriteHeader());
      origin_ = std::min(packet.Timestamp(), Timestamp(0));  // Players hide what comes before 0.
    }
    if (frame->width != codec_->width || frame->height != codec_->height) {
      return InvalidArgument() << "the frame at " << packet.Timestamp() << " is " << frame->width
                               << "x" << frame->height << ", but the video is " << codec_->width
                               << "x" << codec_->height;
    }
    WEFT_ASSIGN_OR_RETURN(frame, filter_.Apply(filters_, *frame));
    last_time_ = packet.Timestamp();
    last_tick_ = settings_.source ? TickFor(last_time_) : last_tick_ + 1;
    frame->pts = last_tick_;
    frame->quality = codec_->global_quality;
    return Encode(frame.get());
  }

  absl::Status Close() override {
    if (codec_ == nullptr) return FailedPrecondition() << "the stream ended with no frame to write";
    WEFT_RETURN_IF_ERROR(Encode(nullptr));
    WEFT_RETURN_IF_ERROR(WriteHeldPacket(last_tick_ + std::max<int64_t>(LastFrameTicks(), 1)));
    if (audio_) WEFT_RETURN_IF_ERROR(audio_->CopyUntil(AudioTrack::kEnd));
    return output_.Finish();
  }

  const char* CodecName() const { return avcodec_get_name(settings_.codec->id); }

  absl::Status OpenCodec(const AVFrame& first) {
    codec_ = Own(avcodec_alloc_context3(settings_.codec));
    codec_->width = first.width;
    codec_->height = first.height;
    codec_->pix_fmt = ChoosePixelFormat(*settings_.codec, first);
    // Players that ignore these tags mostly assume the same.
    codec_->colorspace = AVCOL_SPC_SMPTE170M;
    codec_->color_range =
        codec_->codec_id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    codec_->color_primaries = AVCOL_PRI_BT709;
    codec_->color_trc = AVCOL_TRC_BT709;
    filters_ = absl::StrCat(
        "scale=out_color_matrix=bt601:out_range=", av_color_range_name(codec_->color_range),
        ",format=", av_get_pix_fmt_name(codec_->pix_fmt));
    codec_->time_base = settings_.time_base;
    codec_->framerate = av_d2q(settings_.frames_per_second, 1'000'000);
    codec_->max_b_frames = 0;  // With frames stored in order, each lasts until the next one.
    codec_->thread_count = 0;
    if (output_.format().oformat->flags & AVFMT_GLOBALHEADER) {
      codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    // Constant quality: by a rate factor in newer codecs, and by a quantiser in older ones.
    if (av_opt_set(codec_.get(), "crf", "18", AV_OPT_SEARCH_CHILDREN) < 0) {
      codec_->flags |= AV_CODEC_FLAG_QSCALE;
      codec_->global_quality = 2 * FF_QP2LAMBDA;
    }
    if (codec_->codec_id == AV_CODEC_ID_VP9) codec_->bit_rate = 0;  // Or it would be a cap.
    AVDictionary* options = nullptr;  // Each codec ignores the others'.
    av_dict_parse_string(&options, "preset=veryfast cpu-used=4 x265-params=log-level=0:bframes=0",
                         "=", " ", 0);
    const int opened = avcodec_open2(codec_.get(), nullptr, &options);
    av_dict_free(&options);
    return AvStatus(opened);
  }

  absl::Status WriteHeader() {
    AVFormatContext& format = output_.format();
    AVStream* stream = avformat_new_stream(&format, nullptr);
    if (stream == nullptr) return AvStatus(AVERROR(ENOMEM));
    stream->time_base = codec_->time_base;
    stream->avg_frame_rate = codec_->framerate;
    WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_from_context(stream->codecpar, codec_.get())));
    if (audio_) WEFT_RETURN_IF_ERROR(audio_->AddTo(format));
    // MP4 would round the start and the duration to milliseconds. Others lack the option.
    if (settings_.source)
      av_opt_set_int(format.priv_data, "movie_timescale", stream->time_base.den, 0);
    const int written = avformat_write_header(&format, nullptr);
    if (written >= 0 || format.pb->error < 0) return AvStatus(written);
    return InvalidArgument() << "this kind of file cannot hold " << CodecName() << " video"
                             << (audio_ ? absl::StrCat(" with ", audio_->codec_name(), " audio")
                                        : "");
  }

  // Null drains the encoder.
  absl::Status Encode(const AVFrame* frame) {
    WEFT_RETURN_IF_ERROR(AvStatus(avcodec_send_frame(codec_.get(), frame)));
    while (true) {
      AvPtr<AVPacket> packet = Own(av_packet_alloc());
      const int received = avcodec_receive_packet(codec_.get(), packet.get());
      if (received == AVERROR(EAGAIN) || received == AVERROR_EOF) return absl::OkStatus();
      WEFT_RETURN_IF_ERROR(AvStatus(received));
      if (held_) WEFT_RETURN_IF_ERROR(WriteHeldPacket(packet->pts));
      held_ = std::move(packet);
    }
  }

  absl::Status WriteHeldPacket(int64_t end_tick) {
    WEFT_RET_CHECK(held_ != nullptr);
    held_->duration = previous_frame_ticks_ = end_tick - held_->pts;
    if (audio_) {
      WEFT_RETURN_IF_ERROR(
          audio_->CopyUntil(av_rescale_q(end_tick, codec_->time_base, kMicroseconds)));
    }
    av_packet_rescale_ts(held_.get(), codec_->time_base, output_.format().streams[0]->time_base);
    return AvStatus(av_interleaved_write_frame(&output_.format(), held_.get()));
  }

  int64_t LastFrameTicks() const {
    const StreamInfo* source = settings_.source;
    if (source && last_time_.Value() == source->last_frame_time &&
        source->last_frame_duration > 0) {
      return Ticks(source->last_frame_duration);
    }
    return packets() > 1 ? previous_frame_ticks_
                         : Ticks(std::llround(1e6 / settings_.frames_per_second));
  }

  // Far enough from the last for the file's clock, which may be coarser, to tell them apart.
  int64_t TickFor(Timestamp time) const {
    const int64_t step = av_rescale_q_rnd(1, output_.format().streams[0]->time_base,
                                          settings_.time_base, AV_ROUND_UP);
    return std::max(last_tick_ < 0 ? 0 : last_tick_ + step, Ticks((time - origin_).Value()));
  }

  int64_t Ticks(int64_t microseconds) const {
    return av_rescale_q(microseconds, kMicroseconds, settings_.time_base);
  }

  AvOutput output_;
  const Settings settings_;
  std::optional<AudioTrack> audio_;
  AvPtr<AVCodecContext> codec_;  // Opened by the first frame, which sets the size.
  std::string filters_;
  FrameFilter filter_;
  AvPtr<AVPacket> held_;  // Waits for the next packet, which gives its duration.
  Timestamp origin_;
  Timestamp last_time_;
  int64_t last_tick_ = -1;
  int64_t previous_frame_ticks_ = 0;
};

absl::StatusOr<AvOutput> CreateOutput(const std::string& path, OutputStaging& staging) {
  WEFT_ASSIGN_OR_RETURN(const std::string staged, staging.Stage(path));
  return AvOutput::Create(staged, std::filesystem::path(path).extension());
}

absl::StatusOr<const AVCodec*> FindEncoder(const std::string& code) {
  const AVCodecTag* tables[] = {avformat_get_mov_video_tags(), avformat_get_riff_video_tags(),
                                nullptr};
  const AVCodec* codec = code.size() == 4
                             ? avcodec_find_encoder(av_codec_get_id(tables, AV_RL32(code.data())))
                             : nullptr;
  if (codec != nullptr) return codec;
  return InvalidArgument() << "there is no encoder for the codec \"" << code
                           << "\"; try avc1, mp4v, MJPG or VP90";
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenVideoWriter(const std::string& path,
                                                              OutputStaging& staging,
                                                              const StreamInfo& source) {
  WEFT_ASSIGN_OR_RETURN(AvOutput output, CreateOutput(path, staging));
  const AVCodec* codec = avcodec_find_encoder(output.format().oformat->video_codec);
  if (codec == nullptr) return Unimplemented() << "this FFmpeg has no encoder for it";
  const Settings settings = {codec, ChooseTimeBase(source.ticks_per_second),
                             source.frames_per_second, &source};
  return std::make_unique<VideoWriter>(path, std::move(output), settings);
}

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenSteadyVideoWriter(const std::string& path,
                                                                    OutputStaging& staging,
                                                                    const SteadyVideo& video) {
  // FFmpeg's other muxers include playlists, which write further files.
  if (!av_match_ext(path.c_str(), "mp4,m4v,mov,mkv,webm,avi")) {
    return InvalidArgument() << "a video's name must end in one of .mp4 .m4v .mov .mkv .webm .avi";
  }
  constexpr int kFinestClock = 65535;  // MPEG-4's limit.
  const AVRational rate = av_d2q(video.frames_per_second, kFinestClock);
  if (rate.num <= 0 || video.frames_per_second > kFinestClock) {
    return InvalidArgument() << "a video cannot have " << video.frames_per_second
                             << " frames a second";
  }
  WEFT_ASSIGN_OR_RETURN(const AVCodec* codec, FindEncoder(video.codec));
  std::optional<AudioTrack> audio;
  if (!video.audio_path.empty()) {
    WEFT_ASSIGN_OR_RETURN(AudioTrack track, AudioTrack::Open(video.audio_path));
    audio.emplace(std::move(track));
  }
  WEFT_ASSIGN_OR_RETURN(AvOutput output, CreateOutput(path, staging));
  const Settings settings = {codec, av_inv_q(rate), av_q2d(rate), nullptr};
  return std::make_unique<VideoWriter>(path, std::move(output), settings, std::move(audio));
}

}  // namespace weft::internal
