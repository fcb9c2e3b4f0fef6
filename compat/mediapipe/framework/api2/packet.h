// Packets whose payload type the compiler knows.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_PACKET_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_PACKET_H_

#include <memory>
#include <type_traits>
#include <utility>

#include "mediapipe/framework/packet.h"
#include "weft/framework/typed_packet.h"

namespace mediapipe::api2 {

using ::weft::AnyType;
using ::weft::NoneType;
using ::weft::OneOf;
using ::weft::SameType;

template <typename T = AnyType>
using Packet = weft::TypedPacket<T>;
using PacketBase = Packet<>;

// An argument of one of Weft's types brings weft::MakePacket in too. The constraint breaks the tie.
template <typename T, typename... Args>
  requires std::is_object_v<T>
Packet<T> MakePacket(Args&&... args) {
  return weft::MakePacket<T>(std::forward<Args>(args)...);
}

template <typename T>
Packet<T> PacketAdopting(const T* value) {
  return Adopt(value);
}

template <typename T>
Packet<std::remove_const_t<T>> PacketAdopting(std::unique_ptr<T> value) {
  return Adopt(value.release());
}

template <typename T>
std::shared_ptr<const T> SharedPtrWithPacket(const Packet<T>& packet) {
  return mediapipe::SharedPtrWithPacket<T>(packet);
}

inline mediapipe::Packet ToOldPacket(mediapipe::Packet packet) { return packet; }
inline PacketBase FromOldPacket(mediapipe::Packet packet) { return packet; }

}  // namespace mediapipe::api2

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_PACKET_H_
