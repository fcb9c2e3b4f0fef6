// What a typed port gives when it is applied to a context, as in `kIn(cc)`. See node.h.
//
// Each of these is a view, valid during the call. A port that is not connected reads as empty and
// ignores what it is sent.

#ifndef WEFT_FRAMEWORK_PORT_ACCESS_H_
#define WEFT_FRAMEWORK_PORT_ACCESS_H_

#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include "weft/framework/calculator_context.h"
#include "weft/framework/typed_packet.h"

namespace weft {
namespace internal {

inline const Packet kNoPacket;

}  // namespace internal

// An input stream or an input side packet.
template <typename T>
class InputAccess : public internal::TypedReader<InputAccess<T>, T> {
 public:
  InputAccess(CalculatorContext* /*cc*/, InputStream* stream)
      : stream_(stream), packet_(stream != nullptr ? &stream->Value() : nullptr) {}
  InputAccess(CalculatorContext* /*cc*/, const Packet* side_packet) : packet_(side_packet) {}

  bool IsConnected() const { return packet_ != nullptr; }
  bool IsStream() const { return stream_ != nullptr; }
  bool IsEmpty() const { return untyped().IsEmpty(); }
  bool IsDone() const { return !IsStream() || stream_->IsDone(); }
  template <typename U>
  bool Has() const {
    return untyped().template Has<U>();
  }
  explicit operator bool() const { return !IsEmpty(); }
  TypedPacket<> Header() const { return IsStream() ? stream_->Header() : internal::kNoPacket; }

  const Packet& untyped() const { return IsConnected() ? *packet_ : internal::kNoPacket; }
  TypedPacket<T> packet() const { return untyped(); }
  operator Packet() const { return untyped(); }
  TypedPacket<T> At(Timestamp timestamp) const { return untyped().At(timestamp); }
  template <typename U>
  TypedPacket<U> As() const {
    return untyped();
  }
  template <typename U = T>
  absl::StatusOr<std::shared_ptr<const U>> Share() const {
    return untyped().template Share<U>();
  }

  // The packet itself, leaving a stream's input empty. Cheaper than packet(), and lets the next
  // node be the payload's only owner.
  Packet Take() const { return IsStream() ? std::move(stream_->Value()) : Packet(untyped()); }
  // See Packet::Consume.
  template <typename U = T>
  absl::StatusOr<std::unique_ptr<U>> Consume() const {
    if (!IsStream()) return FailedPrecondition() << "only a stream's packets can be consumed";
    return stream_->Value().template Consume<U>();
  }
  // For a OneOf: consumes the payload, and calls the function that takes a unique_ptr to its type.
  template <typename... Functions>
  auto ConsumeAndVisit(Functions... functions) const {
    internal::Overloaded<Functions...> visitor{std::move(functions)...};
    Packet shared = IsStream() ? Packet() : untyped();
    return internal::ConsumeOneOf(T(), IsStream() ? stream_->Value() : shared, visitor);
  }

 private:
  InputStream* stream_ = nullptr;
  const Packet* packet_;
};

template <typename T>
class OutputAccess {
 public:
  OutputAccess(CalculatorContext* cc, OutputStream* stream) : cc_(cc), stream_(stream) {}

  bool IsConnected() const { return stream_ != nullptr; }

  // At the packet's own timestamp.
  void Send(Packet packet) const {
    if (IsConnected()) stream_->AddPacket(std::move(packet));
  }
  // At the input timestamp.
  template <typename U = T>
    requires(!std::is_convertible_v<U, Packet>)
  void Send(U&& value) const {
    Send(std::forward<U>(value), cc_->InputTimestamp());
  }
  template <typename U = T>
    requires(!std::is_convertible_v<U, Packet>)
  void Send(U&& value, Timestamp timestamp) const {
    using Payload = std::conditional_t<internal::kIsConcrete<T>, T, std::remove_cvref_t<U>>;
    if constexpr (std::is_convertible_v<U, Payload>) {
      if (IsConnected()) Send(MakePacket<Payload>(std::forward<U>(value)).At(timestamp));
    } else {
      std::unique_ptr<const T> owned = std::forward<U>(value);
      Send(Adopt(owned.release()).At(timestamp));
    }
  }

  void SetNextTimestampBound(Timestamp bound) const {
    if (IsConnected()) stream_->SetNextTimestampBound(bound);
  }
  Timestamp NextTimestampBound() const {
    return IsConnected() ? stream_->NextTimestampBound() : Timestamp::Unset();
  }
  void SetOffset(TimestampDiff offset) const {
    if (IsConnected()) stream_->SetOffset(offset);
  }
  void SetHeader(const Packet& header) const {
    if (IsConnected()) stream_->SetHeader(header);
  }
  void Close() const {
    if (IsConnected()) stream_->Close();
  }
  bool IsClosed() const { return !IsConnected() || stream_->IsClosed(); }

 private:
  CalculatorContext* cc_;
  OutputStream* stream_;
};

template <typename T>
class SideOutputAccess {
 public:
  SideOutputAccess(CalculatorContext* /*cc*/, OutputSidePacket* output) : output_(output) {}

  bool IsConnected() const { return output_ != nullptr; }
  void Set(const Packet& packet) const {
    if (IsConnected()) output_->Set(packet);
  }
  void Set(T value) const
    requires internal::kIsConcrete<T>
  {
    Set(MakePacket<T>(std::move(value)));
  }

 private:
  OutputSidePacket* output_;
};

// All the ports of one tag, by index.
template <typename Access, typename Item>
class MultipleAccess {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = Access;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Access;

    Access operator*() const { return Access(cc, item); }
    Iterator& operator++() {
      ++item;
      return *this;
    }
    Iterator operator++(int) { return {cc, item++}; }
    bool operator==(const Iterator&) const = default;

    CalculatorContext* cc;
    Item* item;
  };

  MultipleAccess(CalculatorContext* cc, Item* first, int count)
      : cc_(cc), first_(first), count_(count) {}

  int Count() const { return count_; }
  Access operator[](int index) const {
    return Access(cc_, index >= 0 && index < count_ ? first_ + index : nullptr);
  }
  Iterator begin() const { return {cc_, first_}; }
  Iterator end() const { return {cc_, first_ + count_}; }

 private:
  CalculatorContext* cc_;
  Item* first_;
  int count_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PORT_ACCESS_H_
