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

// A visitor that returns nothing gives a Status, and any other a StatusOr.
template <typename First, typename... Rest, typename Visitor>
auto ConsumeOneOf(OneOf<First, Rest...> /*types*/, Packet& packet, Visitor& visitor) {
  using Returned = std::invoke_result_t<Visitor&, std::unique_ptr<First>>;
  using Result =
      std::conditional_t<std::is_void_v<Returned>, absl::Status, absl::StatusOr<Returned>>;
  if constexpr (sizeof...(Rest) > 0) {
    if (!packet.Has<First>()) return Result(ConsumeOneOf(OneOf<Rest...>(), packet, visitor));
  }
  absl::StatusOr<std::unique_ptr<First>> payload = packet.Consume<First>();
  if (!payload.ok()) return Result(payload.status());
  if constexpr (std::is_void_v<Returned>) {
    visitor(*std::move(payload));
    return Result();
  } else {
    return Result(visitor(*std::move(payload)));
  }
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

template <typename T = AnyType>
class TypedPacket : public Packet, public internal::TypedReader<TypedPacket<T>, T> {
 public:
  TypedPacket() = default;
  // The type is checked when the payload is read.
  TypedPacket(Packet packet) : Packet(std::move(packet)) {}
  // What a typed port holds, as in `TypedPacket<int> held = kIn(cc)`.
  template <typename Access>
    requires requires(const Access& access) { access.IsStream(); }
  TypedPacket(const Access& access) : Packet(access.untyped()) {}

  explicit operator bool() const { return !IsEmpty(); }
  using internal::TypedReader<TypedPacket, T>::Get;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the same, but it keeps the type.
  TypedPacket At(class Timestamp timestamp) const { return Packet::At(timestamp); }
  template <typename U>
  TypedPacket<U> As() const {
    return untyped();
  }
  const Packet& untyped() const { return *this; }

  template <typename U = T>
  absl::StatusOr<std::shared_ptr<const U>> Share() const {
    return Packet::Share<U>();
  }
  template <typename U = T>
  absl::StatusOr<std::unique_ptr<U>> Consume() {
    return Packet::Consume<U>();
  }
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TYPED_PACKET_H_
