#include "weft/media/video_writer.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

extern "C" {
#include <libavutil/opt.h>
}

#include "weft/media/ffmpeg.h"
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

// Half-size chroma plays everywhere, but needs even sides.
std::string ToYuvFilters(const AVFrame& frame) {
  const bool odd = frame.width % 2 != 0 || frame.height % 2 != 0;
  return std::string("scale=out_color_matrix=bt601:out_range=tv,format=") +
         (odd ? "yuv444p" : "yuv420p");
}

class VideoWriter final : public PacketWriter {
 public:
  VideoWriter(std::string name, AvPtr<AVIOContext> file, AvPtr<AVFormatContext> format,
              const StreamInfo& source)
      : PacketWriter(std::move(name)),
        source_(source),
        time_base_(ChooseTimeBase(source.ticks_per_second)),
        frames_per_second_(source.frames_per_second),
        file_(std::move(file)),
        format_(std::move(format)) {
    format_->pb = file_.get();
  }

 private:
  absl::Status Append(const Packet& packet) override {
    if (packet.Timestamp().IsSpecialValue()) {
      return InvalidArgument() << "a video has no place for a frame at " << packet.Timestamp();
    }
    WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> frame, FrameFromPacket(packet));
    WEFT_ASSIGN_OR_RETURN(frame, filter_.Apply(ToYuvFilters(*frame), *frame));
    if (codec_ == nullptr) {
      WEFT_RETURN_IF_ERROR(OpenCodec(*frame))
          << "cannot encode video of " << frame->width << "x" << frame->height;
      WEFT_RETURN_IF_ERROR(WriteHeader());
      origin_ = std::min(packet.Timestamp(), Timestamp(0));  // Players hide what comes before 0.
    }
    if (frame->width != codec_->width || frame->height != codec_->height) {
      return InvalidArgument() << "the frame at " << packet.Timestamp() << " is " << frame->width
                               << "x" << frame->height << ", but the video is " << codec_->width
                               << "x" << codec_->height;
    }
    last_time_ = packet.Timestamp();
    last_tick_ = std::max(Ticks((last_time_ - origin_).Value()), last_tick_ + 1);
    frame->pts = last_tick_;
    return Encode(frame.get());
  }

  absl::Status Close() override {
    if (codec_ == nullptr) return FailedPrecondition() << "the stream ended with no frame to write";
    WEFT_RETURN_IF_ERROR(Encode(nullptr));
    WEFT_RETURN_IF_ERROR(WriteHeldPacket(last_tick_ + std::max<int64_t>(LastFrameTicks(), 1)));
    WEFT_RETURN_IF_ERROR(AvStatus(av_write_trailer(format_.get())));
    AVIOContext* file = file_.release();
    return AvStatus(avio_closep(&file));
  }

  absl::Status OpenCodec(const AVFrame& first) {
    const AVCodec* codec = avcodec_find_encoder(format_->oformat->video_codec);
    if (codec == nullptr) return Unimplemented() << "this FFmpeg has no encoder for it";
    codec_ = Own(avcodec_alloc_context3(codec));
    codec_->width = first.width;
    codec_->height = first.height;
    codec_->pix_fmt = static_cast<AVPixelFormat>(first.format);
    // Players that ignore these tags mostly assume the same.
    codec_->colorspace = AVCOL_SPC_SMPTE170M;
    codec_->color_range = AVCOL_RANGE_MPEG;
    codec_->color_primaries = AVCOL_PRI_BT709;
    codec_->color_trc = AVCOL_TRC_BT709;
    codec_->time_base = time_base_;
    codec_->framerate = av_d2q(frames_per_second_, 1'000'000);
    codec_->max_b_frames = 0;  // With frames stored in order, each lasts until the next one.
    codec_->thread_count = 0;
    codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary* options = nullptr;  // For H.264 and VP9. Each ignores the other's.
    av_dict_parse_string(&options, "crf=18 b=0 preset=veryfast cpu-used=4", "=", " ", 0);
    const int opened = avcodec_open2(codec_.get(), codec, &options);
    av_dict_free(&options);
    return AvStatus(opened);
  }

  absl::Status WriteHeader() {
    AVStream* stream = avformat_new_stream(format_.get(), nullptr);
    if (stream == nullptr) return AvStatus(AVERROR(ENOMEM));
    stream->time_base = time_base_;
    stream->avg_frame_rate = codec_->framerate;
    WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_from_context(stream->codecpar, codec_.get())));
    format_->flags |= AVFMT_FLAG_BITEXACT;  // No random identifiers.
    // MP4 would round the start and the duration to milliseconds. Others lack the option.
    av_opt_set_int(format_->priv_data, "movie_timescale", time_base_.den, 0);
    return AvStatus(avformat_write_header(format_.get(), nullptr));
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
    av_packet_rescale_ts(held_.get(), time_base_, format_->streams[0]->time_base);
    return AvStatus(av_write_frame(format_.get(), held_.get()));
  }

  int64_t LastFrameTicks() const {
    if (last_time_.Value() == source_.last_frame_time && source_.last_frame_duration > 0) {
      return Ticks(source_.last_frame_duration);
    }
    return packets() > 1 ? previous_frame_ticks_
                         : std::llround(time_base_.den / frames_per_second_);
  }

  int64_t Ticks(int64_t microseconds) const {
    return av_rescale_q(microseconds, kMicroseconds, time_base_);
  }

  const StreamInfo& source_;
  const AVRational time_base_;
  const double frames_per_second_;
  AvPtr<AVIOContext> file_;
  const AvPtr<AVFormatContext> format_;
  AvPtr<AVCodecContext> codec_;  // Opened by the first frame, which sets the size.
  FrameFilter filter_;
  AvPtr<AVPacket> held_;  // Waits for the next packet, which gives its duration.
  Timestamp origin_;
  Timestamp last_time_;
  int64_t last_tick_ = -1;
  int64_t previous_frame_ticks_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenVideoWriter(const std::string& path,
                                                              Staging& staging,
                                                              const StreamInfo& source) {
  CaptureAvLog();
  const std::string extension = std::filesystem::path(path).extension();
  AVFormatContext* allocated = nullptr;
  WEFT_RETURN_IF_ERROR(
      AvStatus(avformat_alloc_output_context2(&allocated, nullptr, nullptr, extension.c_str())));
  AvPtr<AVFormatContext> format = Own(allocated);
  WEFT_ASSIGN_OR_RETURN(const std::string staged, staging.Stage(path));
  WEFT_ASSIGN_OR_RETURN(AvPtr<AVIOContext> file, OpenAvFile(staged, AVIO_FLAG_WRITE));
  return std::make_unique<VideoWriter>(path, std::move(file), std::move(format), source);
}

}  // namespace weft::internal
