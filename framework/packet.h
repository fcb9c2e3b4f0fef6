// The unit of data in a graph: an immutable, shared payload of any type, and a timestamp.
//
//   Packet packet = MakePacket<std::string>("hello").At(Timestamp(10));
//   const std::string& text = packet.Get<std::string>();

#ifndef WEFT_FRAMEWORK_PACKET_H_
#define WEFT_FRAMEWORK_PACKET_H_

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>

#include "weft/framework/payload.h"
#include "weft/framework/status.h"
#include "weft/framework/timestamp.h"
#include "weft/framework/type_id.h"

namespace weft {

// A value of 16 bytes. Copies share the payload and may be used on different threads.
class Packet {
 public:
  Packet() = default;
  // For the factories below. Takes over one reference.
  explicit Packet(internal::Payload* payload) : payload_(payload) {}
  Packet(const Packet& other) : payload_(other.payload_), timestamp_(other.timestamp_) {
    if (payload_ != nullptr) payload_->AddReference();
  }
  Packet(Packet&& other) noexcept
      : payload_(std::exchange(other.payload_, nullptr)),
        timestamp_(std::exchange(other.timestamp_, {})) {}
  Packet& operator=(const Packet& other) {
    if (this != &other) *this = Packet(other);
    return *this;
  }
  Packet& operator=(Packet&& other) noexcept {
    timestamp_ = std::exchange(other.timestamp_, {});
    internal::Payload* old = std::exchange(payload_, std::exchange(other.payload_, nullptr));
    if (old != nullptr) old->DropReference();
    return *this;
  }
  ~Packet() {
    if (payload_ != nullptr) payload_->DropReference();
  }

  // The same payload at another timestamp.
  Packet At(class Timestamp timestamp) const& { return Packet(*this).At(timestamp); }
  Packet At(class Timestamp timestamp) && {
    timestamp_ = timestamp;
    return std::move(*this);
  }

  class Timestamp Timestamp() const { return timestamp_; }
  bool IsEmpty() const { return payload_ == nullptr; }
  TypeId GetTypeId() const { return IsEmpty() ? TypeId() : payload_->type(); }
  // What the payload counts for in a queue's budget: its `bytes()` if it has that member, the sum
  // over the elements of a string or vector, and otherwise its sizeof, to which a protocol buffer
  // adds its serialized size.
  size_t PayloadBytes() const { return IsEmpty() ? 0 : payload_->bytes(); }

  template <typename T>
  bool Has() const {
    return !IsEmpty() && payload_->type() == kTypeId<T>;
  }
  template <typename T>
  absl::Status ValidateAsType() const {
    return Has<T>() ? absl::OkStatus() : TypeError(kTypeId<T>);
  }
  // Throws StatusError unless Has<T>().
  template <typename T>
  const T& Get() const {
    if (!Has<T>()) [[unlikely]] {
      ThrowTypeError(kTypeId<T>);
    }
    return *static_cast<const T*>(payload_->data());
  }
  // Throws StatusError unless ValidateAsProtoMessageLite() is OK.
  const google::protobuf::MessageLite& GetProtoMessageLite() const;
  absl::Status ValidateAsProtoMessageLite() const;

  // A pointer that keeps the payload alive.
  template <typename T>
  absl::StatusOr<std::shared_ptr<const T>> Share() const {
    if (!Has<T>()) return TypeError(kTypeId<T>);
    return std::shared_ptr<const T>(std::make_shared<Packet>(*this), &Get<T>());
  }

  // Takes the payload and leaves the packet empty. Fails with FAILED_PRECONDITION, changing
  // nothing, unless this packet is the payload's only owner.
  template <typename T>
  absl::StatusOr<std::unique_ptr<T>> Consume() {
    if (!Has<T>()) return TypeError(kTypeId<T>);
    if (!payload_->IsConsumable()) return NotConsumableError();
    std::unique_ptr<T> value = internal::TakeValue<T>(*payload_);
    *this = Packet().At(timestamp_);
    return value;
  }
  // Like Consume, but copies a payload that has other owners.
  template <typename T>
  absl::StatusOr<std::unique_ptr<T>> ConsumeOrCopy(bool* was_copied = nullptr) {
    const bool copy = Has<T>() && !payload_->IsConsumable();
    if (was_copied != nullptr) *was_copied = copy;
    if (!copy) return Consume<T>();
    auto value = std::make_unique<T>(Get<T>());
    *this = Packet().At(timestamp_);
    return value;
  }

  std::string DebugTypeName() const;
  std::string DebugString() const;

  // Whether both hold the very same payload. Timestamps are not compared.
  friend bool operator==(const Packet& a, const Packet& b) { return a.payload_ == b.payload_; }

 private:
  const google::protobuf::MessageLite* AsMessage() const;
  absl::Status TypeError(TypeId wanted) const;
  [[noreturn]] void ThrowTypeError(TypeId wanted) const;
  absl::Status NotConsumableError() const;

  internal::Payload* payload_ = nullptr;
  class Timestamp timestamp_;
};

std::ostream& operator<<(std::ostream& out, const Packet& packet);

// A packet that owns `value`, which came from `new`. A null pointer gives an empty packet.
template <typename T>
Packet Adopt(const T* value) {
  if (value == nullptr) return {};
  return Packet(new internal::AdoptedPayload<T>(std::unique_ptr<T>(const_cast<T*>(value))));
}

// A packet holding T(args...), made with one allocation.
template <typename T, typename... Args>
Packet MakePacket(Args&&... args) {
  if constexpr (std::is_move_constructible_v<T>) {
    return Packet(new internal::InlinePayload<T>(std::forward<Args>(args)...));
  } else {
    return Adopt(new T(std::forward<Args>(args)...));  // Consume could not move it out.
  }
}

// A packet that refers to `value` without owning it. `cleanup` runs when the last copy is gone.
template <typename T>
Packet PointToForeign(const T* value, std::function<void()> cleanup = nullptr) {
  if (value == nullptr) return {};
  return Packet(new internal::ForeignPayload(*value, std::move(cleanup)));
}

// A packet whose holders may all change the object, through GetFromUniquePtr.
template <typename T>
Packet AdoptAsUniquePtr(T* value) {
  return MakePacket<std::unique_ptr<T>>(value);
}

template <typename T>
T* GetFromUniquePtr(const Packet& packet) {
  return packet.Get<std::unique_ptr<T>>().get();
}

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PACKET_H_
