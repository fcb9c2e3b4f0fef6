#include "weft/media/video/video_source.h"

#include <algorithm>

#include "weft/media/io/names.h"

namespace weft::internal {
namespace {

double StatedRate(const Container& file) {
  const AVRational rate = av_guess_frame_rate(&file.format(), file.video(), nullptr);
  return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 30;
}

}  // namespace

VideoSource::VideoSource(std::string path, const Container& file)
    : path_(std::move(path)),
      listed_(ListSideTracks(file)),
      is_pipe_(file.is_pipe()),
      starts_anywhere_(file.starts_anywhere()),
      may_add_tracks_(file.may_add_tracks()),
      ticks_per_second_(file.video()->time_base.den),
      frames_per_second_(StatedRate(file)) {}

bool VideoSource::HasSideTracks() const {
  if (!listed_.tracks.empty()) return true;
  if (!may_add_tracks_ || is_pipe_) return false;
  const absl::StatusOr<SideTracks> found = OpenSideTracks(path_);
  return found.ok() && !found->tracks.empty();  // The reader reports any damage.
}

int64_t VideoSource::Origin(bool with_sound) const {
  int64_t start = first_frame_;
  for (const SideTrack& track : listed_.tracks) {
    if (!with_sound || !track.is_sound() || !track.start) continue;
    // What comes before a file's 0 only primes the decoder.
    const int64_t heard = starts_anywhere_ ? *track.start : std::max<int64_t>(*track.start, 0);
    start = std::min(start, heard - file_time_at_zero_);
  }
  return starts_anywhere_ ? start : OriginFor(start);
}

std::optional<VideoSource::Frame> VideoSource::last_frame() const {
  const MutexLock lock(mutex_);
  return last_frame_;
}

absl::StatusOr<std::optional<SideTracks>> VideoSource::OpenSideTracksAt(int64_t origin) {
  if (listed_.tracks.empty() && listed_.chapters.empty() && !may_add_tracks_) return std::nullopt;
  WEFT_ASSIGN_OR_RETURN(SideTracks side, is_pipe_ ? ListenToPipe() : OpenSideTracks(path_));
  side.path = ShownName(path_);
  side.origin = origin + file_time_at_zero_;
  return side;
}

absl::StatusOr<SideTracks> VideoSource::ListenToPipe() {
  const MutexLock lock(mutex_);
  if (!backlog_ && !listed_.tracks.empty()) {
    return FailedPrecondition() << "the sound of the pipe " << path_
                                << " is gone by now; read it with --input, or give --no-audio";
  }
  const auto queue = std::make_shared<Queue>();
  if (backlog_) {
    for (const auto& packet : *backlog_) queue->push_back(Own(av_packet_clone(packet.get())));
  }
  queues_.push_back(queue);
  SideTracks side = listed_;
  side.next = [self = shared_from_this(), queue]() -> AvPtr<AVPacket> {
    const MutexLock taking(self->mutex_);
    if (queue->empty()) return nullptr;
    AvPtr<AVPacket> packet = std::move(queue->front());
    queue->pop_front();
    return packet;
  };
  return side;
}

void VideoSource::SetFirstFrame(int64_t file_time, int64_t time) {
  first_frame_ = time;
  file_time_at_zero_ = file_time - time;
}

void VideoSource::SetLastFrame(Frame frame) {
  const MutexLock lock(mutex_);
  last_frame_ = frame;
}

void VideoSource::Offer(const AVPacket& packet) {
  if (!is_pipe_) return;
  const MutexLock lock(mutex_);
  if (backlog_) backlog_->push_back(Own(av_packet_clone(&packet)));
  for (const std::weak_ptr<Queue>& writer : queues_) {
    if (const auto queue = writer.lock()) queue->push_back(Own(av_packet_clone(&packet)));
  }
}

void VideoSource::RefuseLaterWriters() {
  const MutexLock lock(mutex_);
  backlog_.reset();
}

int64_t OriginFor(int64_t start) {
  constexpr int64_t kLongestDelay = 1'000'000;
  return start < 0 || start > kLongestDelay ? start : 0;
}

}  // namespace weft::internal
