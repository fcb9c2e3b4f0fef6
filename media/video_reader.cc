#include "weft/media/video_reader.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "weft/media/decoder.h"

namespace weft::internal {
namespace {

// Over a century. It keeps sums of times far from overflow.
constexpr int64_t kMaxMicroseconds = int64_t{1} << 52;

// A step back of more than this is a new recording, as in files that were joined.
constexpr int64_t kClockRestart = 500'000;

class VideoReader final : public PacketReader {
 public:
  VideoReader(std::string path, Decoder decoder)
      : path_(std::move(path)), decoder_(std::move(decoder)) {
    AVFormatContext& format = decoder_.container().format();
    AVStream& stream = decoder_.stream();
    info_.pictures = true;
    info_.expected_packets = stream.nb_frames;
    info_.ticks_per_second = stream.time_base.den;
    const AVRational rate = av_guess_frame_rate(&format, &stream, nullptr);
    if (rate.num > 0 && rate.den > 0) info_.frames_per_second = av_q2d(rate);
    info_.seconds =
        std::max<int64_t>(Microseconds(stream.duration).value_or(format.duration), 0) / 1e6;
    info_.has_audio = decoder_.container().FindTrack(AVMEDIA_TYPE_AUDIO) != nullptr;
    if (info_.has_audio) info_.warnings.emplace_back(kAudioIsDropped);
    const AVRational aspect = av_guess_sample_aspect_ratio(&format, &stream, nullptr);
    if (aspect.num > 0 && aspect.num != aspect.den) {
      info_.warnings.emplace_back("its pixels are not square, but are taken to be");
    }
    const AVColorTransferCharacteristic transfer = stream.codecpar->color_trc;
    if (transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67) {
      info_.warnings.emplace_back("it is HDR, and is not tone-mapped");
    }
  }

  std::string where() const override { return path_; }

 private:
  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    WEFT_ASSIGN_OR_RETURN(std::optional<Decoder::Frame> frame, decoder_.Next(destination_));
    if (!frame) {
      if (!started_) return DataLoss() << "the video has no frames";
      ShowLastFrameUntilTrackEnds();
      return std::nullopt;
    }
    const int64_t due = info_.last_frame_time + info_.last_frame_duration;
    int64_t time = Microseconds(frame->time).value_or(due - shift_) + shift_;
    if (started_ && time < info_.last_frame_time - kClockRestart) {
      shift_ += due - time;
      time = due;
    }
    if (started_) time = std::max(time, info_.last_frame_time + 1);
    started_ = true;
    const int64_t duration = Microseconds(frame->duration).value_or(0);
    info_.last_frame_time = time;
    info_.last_frame_duration =
        duration > 0 ? duration : std::llround(1e6 / info_.frames_per_second);
    return StreamEvent{Timestamp(time),
                       MakePacket<Image>(std::move(frame->image)).At(Timestamp(time))};
  }

  // Where frames are stored out of order, a frame's own duration is only FFmpeg's guess.
  void ShowLastFrameUntilTrackEnds() {
    const std::optional<int64_t> start = Microseconds(decoder_.stream().start_time);
    const std::optional<int64_t> duration = Microseconds(decoder_.stream().duration);
    if (start && duration && *start + *duration > info_.last_frame_time + 1) {
      info_.last_frame_duration = *start + *duration - info_.last_frame_time;
    }
  }

  std::optional<int64_t> Microseconds(int64_t ticks) const {
    if (ticks == AV_NOPTS_VALUE) return std::nullopt;
    const int64_t time = av_rescale_q(ticks, decoder_.stream().time_base, kMicroseconds);
    if (time < -kMaxMicroseconds || time > kMaxMicroseconds) return std::nullopt;
    return time;
  }

  const std::string path_;
  Decoder decoder_;
  bool started_ = false;
  int64_t shift_ = 0;  // Of the file's clock, by its restarts.
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenVideoReader(const std::string& path,
                                                              Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(Container file, Container::Open(path, Container::Kind::kVideo));
  WEFT_ASSIGN_OR_RETURN(Decoder decoder,
                        Decoder::Open(std::move(file), Decoder::Kind::kVideo, pixels));
  return std::make_unique<VideoReader>(path, std::move(decoder));
}

double MeanFrameRate(const std::string& path, double nominal) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return nominal;
  absl::StatusOr<Container> file = Container::Open(path, Container::Kind::kVideo);
  const AVStream* track = file.ok() ? file->FindTrack(AVMEDIA_TYPE_VIDEO) : nullptr;
  // An MPEG stream's clock may start again.
  if (track == nullptr || (file->format().iformat->flags & AVFMT_TS_DISCONT) != 0) return nominal;

  int64_t frames = 0;
  double start = INFINITY;
  double end = -INFINITY;
  const double tick = av_q2d(track->time_base);
  while (const AvPtr<AVPacket> packet = file->Next(*track).value_or(nullptr)) {
    const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (time == AV_NOPTS_VALUE || (packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
    ++frames;
    start = std::min(start, time * tick);
    end =
        std::max(end, time * tick + (packet->duration > 0 ? packet->duration * tick : 1 / nominal));
  }
  // Rounded timestamps make a steady rate look a little different.
  const bool is_steady = frames == 0 || std::abs((end - start) * nominal - frames) < 0.5;
  return is_steady ? nominal : frames / (end - start);
}

}  // namespace weft::internal
