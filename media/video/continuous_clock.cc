#include "weft/media/video/continuous_clock.h"

#include <algorithm>

namespace weft::internal {

void ContinuousClock::Mend(AVPacket& packet, const AVStream& track, bool leads) {
  const std::optional<int64_t> decoded = Microseconds(packet.dts, track.time_base);
  const auto known = tracks_.find(track.index);
  int64_t shift = known != tracks_.end() ? known->second.shift : shift_;
  // Subtitles come too seldom to tell a jump by.
  if (decoded && (leads || track.codecpar->codec_type == AVMEDIA_TYPE_AUDIO)) {
    const int64_t shown = Microseconds(packet.pts, track.time_base).value_or(*decoded);
    const Track fresh = {shift_, *decoded, end_.value_or(shown)};
    Track& state = tracks_.try_emplace(track.index, fresh).first->second;
    shift = ShiftFor(state, *decoded, shown, leads);
    const int64_t duration = Microseconds(packet.duration, track.time_base).value_or(0);
    state.end = std::clamp(shown + shift + duration, -kMaxMicroseconds, kMaxMicroseconds);
    if (!state.is_adrift) end_ = std::max(end_.value_or(state.end), state.end);
  }
  const int64_t ticks = av_rescale_q(shift, kMicroseconds, track.time_base);
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time != AV_NOPTS_VALUE) *time = av_sat_add64(*time, ticks);
  }
}

int64_t ContinuousClock::ShiftFor(Track& track, int64_t decoded, int64_t shown, bool leads) {
  const bool jumps = decoded < track.last_time - kLongestStepBack || Leaps(decoded + track.shift);
  track.last_time = decoded;
  if (!jumps && !track.is_adrift) return track.shift;
  if (leads) return track.shift = shift_ = *end_ - shown;
  track.is_adrift = shown + shift_ < track.end - kLongestStepBack || Leaps(shown + shift_);
  return track.shift = track.is_adrift ? track.end - shown : shift_;
}

}  // namespace weft::internal
