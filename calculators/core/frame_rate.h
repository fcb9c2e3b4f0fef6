// What the calculators that change a stream's rate have in common.

#ifndef WEFT_CALCULATORS_CORE_FRAME_RATE_H_
#define WEFT_CALCULATORS_CORE_FRAME_RATE_H_

#include <algorithm>
#include <cstdint>

#include "mediapipe/framework/calculator_options.pb.h"
#include "weft/formats/video_header.h"
#include "weft/framework/node.h"

namespace weft::internal {

inline constexpr SideInput<CalculatorOptions>::Optional kOptionsOverride{
    "OPTIONS",
    "Holds this calculator's options as an extension. The fields that it sets replace those of the "
    "node's options. If it is connected, it must be supplied."};

// The node's options, with those of kOptionsOverride merged on top.
template <typename Options>
Options MergedOptions(CalculatorContext* cc) {
  Options options = cc->Options<Options>();
  if (!kOptionsOverride(cc).IsEmpty()) {
    options.MergeFrom(kOptionsOverride(cc)->GetExtension(Options::ext));
  }
  return options;
}

// The nearest ordinary timestamp.
inline Timestamp ClampedTimestamp(int64_t microseconds) {
  return std::clamp(Timestamp::CreateNoErrorChecking(microseconds), Timestamp::Min(),
                    Timestamp::Max());
}

inline Packet WithFrameRate(VideoHeader header, double frame_rate) {
  header.frame_rate = frame_rate;
  header.frame_rate_numerator = header.frame_rate_denominator = 0;
  return MakePacket<VideoHeader>(header);
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_FRAME_RATE_H_
