#include "weft/media/video/video_writer.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>

extern "C" {
#include <libavutil/opt.h>
}

#include "weft/media/io/pixels.h"
#include "weft/media/video/ffmpeg_versions.h"
#include "weft/media/video/side_track_copier.h"
#include "weft/media/video/video_encoder.h"
#include "weft/media/video/video_source.h"

namespace weft::internal {
namespace {

constexpr int kFinestMpeg4Clock = 65535;

// Writes the file in pieces of a second, so that it plays even if it is never completed.
void KeepPlayable(AVFormatContext& file) {
  file.flush_packets = 1;
  file.max_interleave_delta = AV_TIME_BASE;
  // Each kind of file ignores the others' options.
  av_opt_set(file.priv_data, "movflags", "+delay_moov+default_base_moof", 0);
  av_opt_set_int(file.priv_data, "frag_duration", AV_TIME_BASE, 0);
  av_opt_set_int(file.priv_data, "cluster_time_limit", 1000, 0);
}

class VideoWriter final : public PacketWriter {
 public:
  VideoWriter(std::string name, AvOutput output, VideoCodec codec, VideoOptions options)
      : PacketWriter(std::move(name)),
        output_(std::move(output)),
        codec_(codec),
        options_(std::move(options)) {}

  absl::Status Open() {
    if (!options_.sound_path.empty()) {
      WEFT_ASSIGN_OR_RETURN(SideTracks tracks, OpenSideTracks(options_.sound_path));
      if (tracks.tracks.empty()) {
        return InvalidArgument() << options_.sound_path << ": the file has no audio track";
      }
      copier_.emplace(std::move(tracks), options_.keeps_coordinates);
    }
    return FindSource();
  }

 private:
  absl::Status FindSource() {
    if (source_ != nullptr || !options_.source) return absl::OkStatus();
    source_ = options_.source();
    if (source_ == nullptr) return absl::OkStatus();
    const bool wants_sound = options_.keeps_sound && !copier_;
    origin_ = source_->Origin(wants_sound);
    if (!wants_sound) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(std::optional<SideTracks> tracks, source_->OpenSideTracksAt(origin_));
    has_sources_sound_ = tracks.has_value();
    if (tracks) copier_.emplace(*std::move(tracks), options_.keeps_coordinates);
    return absl::OkStatus();
  }

  absl::Status Append(const Packet& packet) override {
    if (packet.Timestamp().IsSpecialValue()) {
      return InvalidArgument() << "a video has no place for a frame at " << packet.Timestamp();
    }
    WEFT_ASSIGN_OR_RETURN(const Image image, PictureFromPacket(packet, Pixels::kOpaque));
    last_time_ = packet.Timestamp().Value();
    if (!encoder_) WEFT_RETURN_IF_ERROR(Begin(image));
    last_tick_ = options_.is_steady ? last_tick_ + 1 : TickFor(last_time_);
    if (!options_.is_steady && TicksByFrame()) WEFT_RETURN_IF_ERROR(CheckNotLate());
    return encoder_->Add(image, last_tick_, std::bind_front(&VideoWriter::Hold, this));
  }

  absl::Status Close() override {
    if (!encoder_) return FailedPrecondition() << "the stream ended with no frame to write";
    WEFT_RETURN_IF_ERROR(encoder_->Drain(std::bind_front(&VideoWriter::Hold, this)));
    WEFT_RETURN_IF_ERROR(WriteHeldPacket(last_tick_ + std::max<int64_t>(LastFrameTicks(), 1)));
    if (copier_) {
      // Sound may outlast the frames. That of a source which was not read through ends with them.
      const bool is_cut = has_sources_sound_ && !source_->last_frame();
      if (!is_cut) WEFT_RETURN_IF_ERROR(copier_->CopyUntil(INT64_MAX));
      WEFT_RETURN_IF_ERROR(copier_->Finish(warnings_));
    }
    return output_.Finish();
  }

  absl::Status Begin(const Image& first) {
    WEFT_RETURN_IF_ERROR(FindSource());
    if (source_ == nullptr) origin_ = OriginFor(last_time_);
    if (last_time_ < origin_) {  // The graph has moved its frames back.
      if (has_sources_sound_) copier_->Delay(origin_ - last_time_);
      origin_ = last_time_;
    }
    WEFT_ASSIGN_OR_RETURN(encoder_,
                          VideoEncoder::Open(codec_, first, ChooseTimeBase(), rate(), output_));
    if (copier_) WEFT_RETURN_IF_ERROR(copier_->AddTo(output_, warnings_));
    return WriteHeader();
  }

  double rate() const {
    return source_ != nullptr ? source_->frames_per_second() : options_.frames_per_second;
  }

  // AVI spends a slot on every tick, and MPEG-1 and -2 know only the rates of television.
  bool TicksByFrame() const {
    return FrameRatesOf(*codec_.encoder) != nullptr ||
           std::string_view(output_.format().oformat->name) == "avi";
  }

  absl::Status CheckNotLate() const {
    constexpr int64_t kMostDelay = 100'000;
    if (last_tick_ <= Ticks(last_time_ - origin_ + kMostDelay) + 1) return absl::OkStatus();
    return InvalidArgument()
           << "frames come faster than the steady " << rate()
           << " a second that this kind of video allows; write H.264 in .mp4 or .mkv";
  }

  // The source's own clock, so that its timestamps come back exactly; if that is coarse, a
  // multiple.
  AVRational ChooseTimeBase() const {
    if (options_.is_steady || TicksByFrame()) return av_inv_q(av_d2q(rate(), kFinestMpeg4Clock));
    int ticks = source_ != nullptr ? std::max(source_->ticks_per_second(), 1) : 90'000;
    while (ticks < 10'000) ticks *= 2;
    if (codec_.encoder->id == AV_CODEC_ID_MPEG4 && ticks > kFinestMpeg4Clock) ticks = 60'000;
    return {1, ticks};
  }

  absl::Status WriteHeader() {
    AVFormatContext& format = output_.format();
    // MP4 would round the start and the duration to milliseconds. Others lack the option.
    if (!options_.is_steady) {
      av_opt_set_int(format.priv_data, "movie_timescale", encoder_->time_base().den, 0);
    }
    int written = avformat_init_output(&format, nullptr);
    // A fragmented MP4 has turned this off, but a broadcast's AAC needs it.
    format.flags |= AVFMT_FLAG_AUTO_BSF;
    if (written >= 0) written = avformat_write_header(&format, nullptr);
    if (written >= 0 || format.pb->error < 0) return AvStatus(written);
    return InvalidArgument() << "this kind of file cannot hold " << codec_.name() << " video"
                             << (format.nb_streams > 1 ? ", or one of the other tracks" : "");
  }

  absl::Status Hold(AvPtr<AVPacket> packet) {
    if (held_) WEFT_RETURN_IF_ERROR(WriteHeldPacket(packet->pts));
    held_ = std::move(packet);
    return absl::OkStatus();
  }

  absl::Status WriteHeldPacket(int64_t end_tick) {
    WEFT_RET_CHECK(held_ != nullptr);
    const AVRational time_base = encoder_->time_base();
    held_->duration = previous_frame_ticks_ = end_tick - held_->pts;
    av_packet_rescale_ts(held_.get(), time_base, file_time_base());
    WEFT_RETURN_IF_ERROR(AvStatus(av_interleaved_write_frame(&output_.format(), held_.get())));
    if (!copier_) return absl::OkStatus();
    return copier_->CopyUntil(av_rescale_q(end_tick, time_base, kMicroseconds));
  }

  int64_t LastFrameTicks() const {
    const auto last = source_ != nullptr ? source_->last_frame() : std::nullopt;
    if (last && last->time == last_time_) return Ticks(last->duration);
    return packets() > 1 ? previous_frame_ticks_ : Ticks(std::llround(1e6 / rate()));
  }

  // Far enough from the last for the file's clock, which may be coarser, to tell them apart.
  int64_t TickFor(int64_t time) const {
    const int64_t step = av_rescale_q_rnd(1, file_time_base(), encoder_->time_base(), AV_ROUND_UP);
    return std::max(last_tick_ < 0 ? 0 : last_tick_ + step, Ticks(av_sat_sub64(time, origin_)));
  }

  int64_t Ticks(int64_t microseconds) const {
    return av_rescale_q(microseconds, kMicroseconds, encoder_->time_base());
  }

  AVRational file_time_base() const { return output_.format().streams[0]->time_base; }

  AvOutput output_;
  const VideoCodec codec_;
  const VideoOptions options_;
  std::shared_ptr<VideoSource> source_;
  std::optional<SideTrackCopier> copier_;
  bool has_sources_sound_ = false;
  std::optional<VideoEncoder> encoder_;  // Opened by the first frame, which sets the size.
  AvPtr<AVPacket> held_;                 // Waits for the next packet, which gives its duration.
  int64_t origin_ = 0;                   // The timestamp of the file's time 0.
  int64_t last_time_ = 0;
  int64_t last_tick_ = -1;
  int64_t previous_frame_ticks_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenVideoWriter(const std::string& path,
                                                              PendingOutputs& pending,
                                                              VideoOptions options) {
  const double rate = options.frames_per_second;
  if (options.is_steady && (av_d2q(rate, kFinestMpeg4Clock).num <= 0 || rate > kFinestMpeg4Clock)) {
    return InvalidArgument() << "a video cannot have " << rate << " frames a second";
  }
  WEFT_ASSIGN_OR_RETURN(const std::string staged, pending.Stage(path));
  WEFT_ASSIGN_OR_RETURN(AvOutput output,
                        AvOutput::Create(staged, std::filesystem::path(path).extension()));
  if (pending.is_recording()) KeepPlayable(output.format());
  WEFT_ASSIGN_OR_RETURN(VideoCodec codec,
                        VideoCodec::Find(options.codec, *output.format().oformat));
  codec.is_prompt = pending.is_recording();
  auto writer = std::make_unique<VideoWriter>(path, std::move(output), codec, std::move(options));
  WEFT_RETURN_IF_ERROR(writer->Open());
  return writer;
}

}  // namespace weft::internal
