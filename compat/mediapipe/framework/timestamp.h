// Timestamps.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TIMESTAMP_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TIMESTAMP_H_

#include <utility>

#include "mediapipe/framework/port/integral_types.h"
#include "mediapipe/framework/port/logging.h"
#include "weft/framework/timestamp.h"

namespace weft {

template <typename State>
State AbslHashValue(State state, Timestamp timestamp) {
  return State::combine(std::move(state), timestamp.Value());
}

}  // namespace weft

namespace mediapipe {

using ::weft::Timestamp;
using ::weft::TimestampDiff;
using TimestampBaseType = int64_t;

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TIMESTAMP_H_
