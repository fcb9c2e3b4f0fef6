// GoogleTest matchers for packets.

#ifndef WEFT_COMPAT_MEDIAPIPE_UTIL_PACKET_TEST_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_UTIL_PACKET_TEST_UTIL_H_

#include "gmock/gmock.h"
#include "mediapipe/framework/packet.h"

namespace mediapipe {

// Each argument is a value or a matcher.
template <typename T, typename Payload>
::testing::Matcher<const Packet&> PacketContains(const Payload& payload) {
  return ::testing::AllOf(::testing::Property("type", &Packet::Has<T>, true),
                          ::testing::Property("payload", &Packet::Get<T>, payload));
}

template <typename T, typename Time, typename Payload>
::testing::Matcher<const Packet&> PacketContainsTimestampAndPayload(const Time& timestamp,
                                                                    const Payload& payload) {
  return ::testing::AllOf(::testing::Property("timestamp", &Packet::Timestamp, timestamp),
                          PacketContains<T>(payload));
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_UTIL_PACKET_TEST_UTIL_H_
