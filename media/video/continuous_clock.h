// One run of time for a file whose clock jumps, as it does where recordings were joined.

#ifndef WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_
#define WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_

#include <cstdint>
#include <map>
#include <optional>

#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// When the leading track jumps, it decides how far to shift what follows. The others take the same
// shift at their own jump, so all stay in step. Times are in microseconds.
class ContinuousClock {
 public:
  static constexpr int64_t kLongestStepBack = 500'000;
  static constexpr int64_t kLongestGap = 10'000'000;

  // A gap counts as a jump only with `closes_gaps`.
  explicit ContinuousClock(bool closes_gaps = false) : closes_gaps_(closes_gaps) {}

  // Call it for each packet, in the file's order.
  void Mend(AVPacket& packet, const AVStream& track, bool leads);

 private:
  struct Track {
    int64_t shift;
    int64_t last_time;  // On the file's clock.
    int64_t end;        // Of its last packet, shifted.
    // It has jumped alone. Its packets follow one another until the leader's shift fits again.
    bool is_adrift = false;
  };

  int64_t ShiftFor(Track& track, int64_t decoded, int64_t shown, bool leads);
  bool Leaps(int64_t time) const { return closes_gaps_ && end_ && time > *end_ + kLongestGap; }

  bool closes_gaps_;
  std::map<int, Track> tracks_;
  int64_t shift_ = 0;           // The leader's.
  std::optional<int64_t> end_;  // Of the pictures and sound so far, shifted.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_CONTINUOUS_CLOCK_H_
