#include "weft/media/video/video_reader.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "absl/strings/str_format.h"
#include "weft/media/video/ffmpeg_versions.h"

namespace weft::internal {

absl::StatusOr<std::unique_ptr<VideoReader>> VideoReader::Open(const std::string& path,
                                                               Pixels pixels, bool from_zero) {
  WEFT_ASSIGN_OR_RETURN(Container file, Container::Open(path, Container::Kind::kVideo));
  return Open(path, std::move(file), pixels, from_zero);
}

absl::StatusOr<std::unique_ptr<VideoReader>> VideoReader::Open(const std::string& path,
                                                               Container file, Pixels pixels,
                                                               bool from_zero) {
  WEFT_ASSIGN_OR_RETURN(Decoder decoder, Decoder::Open(std::move(file)));
  auto reader = std::make_unique<VideoReader>(path, std::move(decoder), pixels);
  WEFT_RETURN_IF_ERROR(reader->ReadFirstFrame(from_zero));
  return reader;
}

VideoReader::VideoReader(const std::string& path, Decoder decoder, Pixels pixels)
    : decoder_(std::move(decoder)),
      converter_(decoder_.track(), pixels),
      source_(std::make_shared<VideoSource>(path, decoder_.container())) {
  decoder_.ObserveOtherTracks([this](const AVPacket& packet) {
    const AVStream& track = *decoder_.container().format().streams[packet.stream_index];
    if (IsSideTrack(track)) source_->Offer(packet);
  });
  const int64_t duration =
      TimeOf(decoder_.track().duration).value_or(decoder_.container().format().duration);
  info_ = {.pictures = true,
           .live = decoder_.container().is_live(),
           .cannot_wait = decoder_.container().is_live(),
           .expected_packets = decoder_.track().nb_frames,
           .seconds = std::max<int64_t>(duration, 0) / 1e6,
           .frames_per_second = source_->frames_per_second()};
}

absl::Status VideoReader::ReadFirstFrame(bool from_zero) {
  WEFT_ASSIGN_OR_RETURN(first_, decoder_.Next());
  if (first_ == nullptr) return DataLoss() << "the video has no frame that can be decoded";
  if (decoder_.skipped_frames() > 0) {
    warnings_.push_back(
        absl::StrFormat("it begins between keyframes, so its first %d frame(s) cannot be decoded",
                        decoder_.skipped_frames()));
  }
  const int64_t time = TimeOf(first_->best_effort_timestamp).value_or(0);
  zero_ = from_zero ? time : 0;
  source_->SetFirstFrame(time, time - zero_);
  latest_ = {.time = time - zero_ - 1, .duration = 1};
  return absl::OkStatus();
}

absl::StatusOr<std::optional<StreamEvent>> VideoReader::Read() {
  AvPtr<AVFrame> frame = std::move(first_);
  if (frame == nullptr) {
    source_->RefuseLaterWriters();
    WEFT_ASSIGN_OR_RETURN(frame, decoder_.Next());
  }
  if (frame == nullptr) {
    End();
    return std::nullopt;
  }
  Advance(*frame);
  WEFT_ASSIGN_OR_RETURN(Image image, converter_.Convert(*frame, destination_));
  const Timestamp time(latest_.time);
  return StreamEvent{time, MakePacket<Image>(std::move(image)).At(time)};
}

void VideoReader::Advance(const AVFrame& frame) {
  const std::optional<int64_t> stated = TimeOf(frame.best_effort_timestamp);
  const int64_t time = stated ? *stated - zero_ : latest_.time + latest_.duration;
  if (time <= latest_.time && !std::exchange(has_moved_a_frame_, true)) {
    warnings_.push_back(absl::StrFormat(
        "its timestamps repeat or go back, first at %.3f s; such a frame is put just after the "
        "one before",
        time / 1e6));
  }
  const int64_t duration = TimeOf(DurationOf(frame)).value_or(0);
  latest_ = {.time = std::max(time, latest_.time + 1),
             .duration = duration > 0 ? duration : std::llround(1e6 / info_.frames_per_second)};
}

// Where frames are stored out of order, a frame's own duration is only FFmpeg's guess. So the last
// one shows until the track ends, unless that too is a guess, from a clock that may jump.
void VideoReader::End() {
  const std::optional<int64_t> start = TimeOf(decoder_.track().start_time);
  const std::optional<int64_t> duration = TimeOf(decoder_.track().duration);
  if (start && duration && !decoder_.container().starts_anywhere()) {
    const int64_t left = *start + *duration - zero_ - latest_.time;
    if (left > 1) latest_.duration = left;
  }
  source_->SetLastFrame(latest_);
}

std::optional<int64_t> VideoReader::TimeOf(int64_t ticks) const {
  return Microseconds(ticks, decoder_.track().time_base);
}

double MeanFrameRate(const std::string& path, double nominal) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return nominal;
  absl::StatusOr<Container> file = Container::Open(path, Container::Kind::kVideo);
  const AVStream* track = file.ok() ? file->video() : nullptr;
  if (track == nullptr || file->starts_anywhere()) return nominal;

  int64_t frames = 0;
  double start = INFINITY;
  double end = -INFINITY;
  const double tick = av_q2d(track->time_base);
  while (const AvPtr<AVPacket> packet = file->Next().value_or(nullptr)) {
    if (packet->stream_index != track->index) continue;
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
