// Packets, and the identity of their types.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PACKET_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PACKET_H_

#include <memory>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "mediapipe/framework/port/ret_check.h"
#include "mediapipe/framework/timestamp.h"
#include "weft/framework/packet.h"

namespace mediapipe {

using ::weft::Adopt;
using ::weft::AdoptAsUniquePtr;
using ::weft::GetFromUniquePtr;
using ::weft::kTypeId;
using ::weft::MakePacket;
using ::weft::Packet;
using ::weft::PointToForeign;
using ::weft::TypeId;

// A pointer to the payload that keeps it alive.
template <typename T>
std::shared_ptr<const T> SharedPtrWithPacket(const Packet& packet) {
  return {std::make_shared<Packet>(packet), &packet.Get<T>()};
}

}  // namespace mediapipe

// Weft names a type without being told, and does not serialise packets.
#define MEDIAPIPE_REGISTER_TYPE(...) static_assert(true);

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PACKET_H_
