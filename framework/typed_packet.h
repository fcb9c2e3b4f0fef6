// A Packet whose payload type is known to the compiler, and the types that a port may declare.

#ifndef WEFT_FRAMEWORK_TYPED_PACKET_H_
#define WEFT_FRAMEWORK_TYPED_PACKET_H_

#include <memory>
#include <type_traits>
#include <utility>

#include "weft/framework/packet.h"

namespace weft {

struct AnyType {};
// The port carries timestamp bounds only.
struct NoneType {};
template <typename... T>
struct OneOf {};
// The port carries whatever `kPort`, a port of the same node, does.
template <const auto& kPort>
struct SameType {};

namespace internal {

// Whether T is one payload type, rather than one of the above.
template <typename T>
inline constexpr bool kIsConcrete = !std::is_same_v<T, AnyType> && !std::is_same_v<T, NoneType>;
template <typename... T>
inline constexpr bool kIsConcrete<OneOf<T...>> = false;
template <const auto& kPort>
inline constexpr bool kIsConcrete<SameType<kPort>> = false;

template <typename... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

template <typename First, typename... Rest, typename Visitor>
decltype(auto) VisitOneOf(OneOf<First, Rest...> /*types*/, const Packet& packet, Visitor& visitor) {
  if constexpr (sizeof...(Rest) > 0) {
    if (!packet.Has<First>()) return VisitOneOf(OneOf<Rest...>(), packet, visitor);
  }
  return visitor(packet.Get<First>());
}

// Typed reading for a class that has `const Packet& untyped() const`.
template <typename Self, typename T>
class TypedReader {
 public:
  // These throw StatusError if the packet is empty.
  template <typename U = T>
    requires kIsConcrete<U>
  const U& Get() const {
    return packet().template Get<U>();
  }
  const T& operator*() const { return Get(); }
  const T* operator->() const { return &Get(); }
  // For a OneOf: calls the function that takes the payload's type.
  template <typename... Functions>
  decltype(auto) Visit(Functions... functions) const {
    Overloaded<Functions...> visitor{std::move(functions)...};
    return VisitOneOf(T(), packet(), visitor);
  }

  template <typename U>
  T GetOr(U&& fallback) const {
    return packet().IsEmpty() ? static_cast<T>(std::forward<U>(fallback)) : Get();
  }
  Timestamp timestamp() const { return packet().Timestamp(); }

 private:
  friend Self;
  TypedReader() = default;

  const Packet& packet() const { return static_cast<const Self*>(this)->untyped(); }
};

}  // namespace internal

template <typename T>
class TypedPacket : public Packet, public internal::TypedReader<TypedPacket<T>, T> {
 public:
  TypedPacket() = default;
  // The type is checked when the payload is read.
  TypedPacket(Packet packet) : Packet(std::move(packet)) {}

  using internal::TypedReader<TypedPacket, T>::Get;
  TypedPacket At(class Timestamp timestamp) const { return Packet::At(timestamp); }
  template <typename U>
  TypedPacket<U> As() const {
    return untyped();
  }
  const Packet& untyped() const { return *this; }
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TYPED_PACKET_H_
