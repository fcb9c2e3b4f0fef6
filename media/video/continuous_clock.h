// One run of time for a file whose clock jumps, as it does where recordings were joined.

#ifndef WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_
#define WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_

#include <cstdint>
#include <map>
#include <optional>

#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// The first track to meet a jump decides how far to shift what follows. The others take the same
// shift when they meet it, so all stay in step. Times are in microseconds.
class ContinuousClock {
 public:
  static constexpr int64_t kLongestStepBack = 500'000;
  static constexpr int64_t kLongestGap = 10'000'000;

  // Call it for each packet, in the file's order. A gap counts as a jump only with `closes_gaps`.
  void Mend(AVPacket& packet, const AVStream& track, bool closes_gaps);

 private:
  struct Track {
    int64_t shift;
    int64_t last_time;  // On the file's clock.
  };

  int64_t ShiftFor(int index, int64_t decoded, int64_t shown, bool closes_gaps);

  std::map<int, Track> tracks_;
  int64_t shift_ = 0;           // Since the latest jump.
  std::optional<int64_t> end_;  // Of the pictures and sound so far, shifted.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_
