// The reference-counted allocation behind a Packet. Include packet.h instead.

#ifndef WEFT_FRAMEWORK_PAYLOAD_H_
#define WEFT_FRAMEWORK_PAYLOAD_H_

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weft/framework/type_id.h"

namespace weft::internal {

template <typename T>
inline constexpr bool kIsSequence = std::is_same_v<T, std::string>;
template <typename T>
inline constexpr bool kIsSequence<std::vector<T>> = true;

template <typename T>
concept StatesItsSize = requires(const T& value) {
  { value.bytes() } -> std::integral;
};

template <typename T>
concept IsMessage = requires(const T& value) { value.ByteSizeLong(); };

template <typename T>
size_t BytesOf([[maybe_unused]] const T& value) {
  if constexpr (StatesItsSize<T>) {
    return static_cast<size_t>(value.bytes());
  } else if constexpr (IsMessage<T>) {
    return sizeof(T) + value.ByteSizeLong();
  } else if constexpr (kIsSequence<T>) {
    using Element = typename T::value_type;
    if constexpr (StatesItsSize<Element> || IsMessage<Element> || kIsSequence<Element>) {
      size_t total = 0;
      for (const Element& element : value) total += internal::BytesOf(element);
      return total;
    } else {
      return value.size() * sizeof(Element);  // NOLINT(bugprone-sizeof-expression)
    }
  } else {
    return sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
  }
}

class Payload {
 public:
  enum class Kind : uint8_t { kInline, kAdopted, kForeign };

  Payload(const Payload&) = delete;
  Payload& operator=(const Payload&) = delete;
  virtual ~Payload() = default;

  Kind kind() const { return kind_; }
  TypeId type() const { return type_; }
  const void* data() const { return data_; }
  size_t bytes() const { return bytes_; }
  bool IsConsumable() const { return kind_ != Kind::kForeign && HasOneOwner(); }

  void AddReference() { references_.fetch_add(1, std::memory_order_relaxed); }
  void DropReference() {
    if (HasOneOwner() || references_.fetch_sub(1, std::memory_order_acq_rel) == 1) Destroy();
  }

 protected:
  explicit Payload(Kind kind) : kind_(kind) {}

  template <typename T>
  void PointAt(const T& value) {
    type_ = kTypeId<T>;
    data_ = std::addressof(value);
    bytes_ = internal::BytesOf(value);
  }

 private:
  bool HasOneOwner() const { return references_.load(std::memory_order_acquire) == 1; }
  void Destroy();

  std::atomic<int32_t> references_ = 1;
  Kind kind_;
  TypeId type_;
  const void* data_ = nullptr;
  size_t bytes_ = 0;
};

template <typename T>
struct InlinePayload final : Payload {
  template <typename... Args>
  explicit InlinePayload(Args&&... args)
      : Payload(Kind::kInline), value(std::forward<Args>(args)...) {
    PointAt(value);
  }
  std::remove_cv_t<T> value;
};

template <typename T>
struct AdoptedPayload final : Payload {
  explicit AdoptedPayload(std::unique_ptr<T> adopted)
      : Payload(Kind::kAdopted), value(std::move(adopted)) {
    PointAt(*value);
  }
  std::unique_ptr<T> value;
};

class ForeignPayload final : public Payload {
 public:
  template <typename T>
  ForeignPayload(const T& value, std::function<void()> cleanup)
      : Payload(Kind::kForeign), cleanup_(std::move(cleanup)) {
    PointAt(value);
  }
  ~ForeignPayload() override {
    if (cleanup_) cleanup_();
  }

 private:
  std::function<void()> cleanup_;
};

// Requires a consumable payload of type T.
template <typename T>
std::unique_ptr<T> TakeValue(Payload& payload) {
  if constexpr (std::is_move_constructible_v<T>) {
    if (payload.kind() == Payload::Kind::kInline) {
      return std::make_unique<T>(std::move(static_cast<InlinePayload<T>&>(payload).value));
    }
  }
  return std::move(static_cast<AdoptedPayload<T>&>(payload).value);
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_PAYLOAD_H_
