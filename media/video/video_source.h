// What a video that is written takes over from one that is read: its clock and its sound.

#ifndef WEFT_MEDIA_VIDEO_VIDEO_SOURCE_H_
#define WEFT_MEDIA_VIDEO_VIDEO_SOURCE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/media/video/side_tracks.h"

namespace weft::internal {

// Filled by one reader, and used by any number of writers. Thread-safe. Times are the timestamps of
// the reader's packets, unless they are said to be the file's.
class VideoSource : public std::enable_shared_from_this<VideoSource> {
 public:
  struct Frame {
    int64_t time = 0;
    int64_t duration = 0;
  };

  VideoSource(std::string path, const Container& file);
  // For an animated picture, which has only a clock.
  VideoSource(std::string path, int ticks_per_second, double frames_per_second)
      : path_(std::move(path)),
        ticks_per_second_(ticks_per_second),
        frames_per_second_(frames_per_second) {}

  const std::string& path() const { return path_; }
  int ticks_per_second() const { return ticks_per_second_; }
  // What the file states, which for an uneven rate is usually the highest.
  double frames_per_second() const { return frames_per_second_; }
  // It may have to read the file through.
  bool HasSideTracks() const;

  // The time at which an output begins.
  int64_t Origin(bool with_sound) const;

  // Known once the file has been read to its end.
  std::optional<Frame> last_frame() const;

  // For an output that begins at `origin`. Nothing if there is nothing to copy. A pipe's must be
  // opened before its second frame is read.
  absl::StatusOr<std::optional<SideTracks>> OpenSideTracksAt(int64_t origin);

  // --- For the reader.

  // Before the source is shared. A frame at `file_time` is given the timestamp `time`.
  void SetFirstFrame(int64_t file_time, int64_t time);
  void SetLastFrame(Frame frame);
  // A pipe cannot be read again, so its packets are queued for each writer.
  void Offer(const AVPacket& packet);
  void RefuseLaterWriters();

 private:
  using Queue = std::deque<AvPtr<AVPacket>>;

  absl::StatusOr<SideTracks> ListenToPipe();

  const std::string path_;
  const SideTracks listed_;  // By the start of the file.
  const bool is_pipe_ = false;
  const bool starts_anywhere_ = false;
  const bool may_add_tracks_ = false;
  const int ticks_per_second_;
  const double frames_per_second_;
  int64_t first_frame_ = 0;
  int64_t file_time_at_zero_ = 0;

  mutable Mutex mutex_;
  std::optional<Frame> last_frame_ ABSL_GUARDED_BY(mutex_);
  std::optional<Queue> backlog_ ABSL_GUARDED_BY(mutex_){std::in_place};  // For writers to come.
  // The mutex guards what is in each queue too.
  std::vector<std::weak_ptr<Queue>> queues_ ABSL_GUARDED_BY(mutex_);
};

// The time at which an output begins, if what it shows begins at `start`. A short delay is kept. A
// long one is a clock that did not start at 0, and players hide what comes before 0.
int64_t OriginFor(int64_t start);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_VIDEO_SOURCE_H_
