#include "weft/media/video/continuous_clock.h"

#include <algorithm>
#include <cstdlib>

namespace weft::internal {

void ContinuousClock::Mend(AVPacket& packet, const AVStream& track, bool closes_gaps) {
  const AVMediaType type = track.codecpar->codec_type;
  const std::optional<int64_t> decoded = Microseconds(packet.dts, track.time_base);
  const auto known = tracks_.find(track.index);
  // Subtitles come too seldom to tell a jump by.
  int64_t shift = known != tracks_.end() ? known->second.shift : shift_;
  if (decoded && (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO)) {
    const int64_t shown = Microseconds(packet.pts, track.time_base).value_or(*decoded);
    shift = ShiftFor(track.index, *decoded, shown, closes_gaps);
    const int64_t end = shown + shift + Microseconds(packet.duration, track.time_base).value_or(0);
    end_ = std::clamp(std::max(end_.value_or(end), end), -kMaxMicroseconds, kMaxMicroseconds);
  }
  const int64_t ticks = av_rescale_q(shift, kMicroseconds, track.time_base);
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time != AV_NOPTS_VALUE) *time = av_sat_add64(*time, ticks);
  }
}

int64_t ContinuousClock::ShiftFor(int index, int64_t decoded, int64_t shown, bool closes_gaps) {
  Track& track = tracks_.try_emplace(index, Track{shift_, decoded}).first->second;
  const bool steps_back = decoded < track.last_time - kLongestStepBack;
  const bool leaps = closes_gaps && end_ && decoded + track.shift > *end_ + kLongestGap;
  track.last_time = decoded;
  if (!steps_back && !leaps) return track.shift;
  const bool is_known_jump =
      track.shift != shift_ && std::llabs(decoded + shift_ - *end_) < kLongestGap;
  if (!is_known_jump) shift_ = *end_ - shown;
  return track.shift = shift_;
}

}  // namespace weft::internal
