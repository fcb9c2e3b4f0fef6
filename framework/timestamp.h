// A packet's position in its stream.

#ifndef WEFT_FRAMEWORK_TIMESTAMP_H_
#define WEFT_FRAMEWORK_TIMESTAMP_H_

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string>
#include <utility>

namespace weft {

// A distance between timestamps, in microseconds.
class TimestampDiff {
 public:
  constexpr TimestampDiff() = default;
  constexpr TimestampDiff(int64_t microseconds) : value_(microseconds) {}
  static TimestampDiff FromSeconds(double seconds);
  // "No offset", for CalculatorContract::SetTimestampOffset.
  static constexpr TimestampDiff Unset() { return std::numeric_limits<int64_t>::min(); }

  constexpr int64_t Value() const { return value_; }
  constexpr int64_t Microseconds() const { return value_; }
  constexpr double Seconds() const { return static_cast<double>(value_) / 1e6; }
  std::string DebugString() const;

  friend constexpr auto operator<=>(TimestampDiff, TimestampDiff) = default;
  constexpr TimestampDiff operator-() const { return -value_; }
  constexpr TimestampDiff operator+(TimestampDiff other) const { return value_ + other.value_; }
  constexpr TimestampDiff operator-(TimestampDiff other) const { return value_ - other.value_; }

 private:
  int64_t value_ = 0;
};

// Microseconds, with a few special values at both ends. In order:
//
//   Unset  Unstarted  PreStream  Min ... Max  PostStream  OneOverPostStream  Done
//
// Packets carry Min to Max. A stream's only packet may instead be at PreStream or PostStream.
class Timestamp {
 public:
  static constexpr double kTimestampUnitsPerSecond = 1e6;

  constexpr Timestamp() = default;
  // Throws StatusError if `microseconds` is the number of a special value.
  constexpr explicit Timestamp(int64_t microseconds) : value_(microseconds) {
    if (IsSpecialValue()) ThrowSpecial("cannot be made from its number");
  }
  static Timestamp FromSeconds(double seconds);
  static constexpr Timestamp CreateNoErrorChecking(int64_t value) {
    Timestamp result;
    result.value_ = value;
    return result;
  }

  static constexpr Timestamp Unset() { return CreateNoErrorChecking(kLowest); }
  static constexpr Timestamp Unstarted() { return CreateNoErrorChecking(kLowest + 1); }
  static constexpr Timestamp PreStream() { return CreateNoErrorChecking(kLowest + 2); }
  static constexpr Timestamp Min() { return CreateNoErrorChecking(kLowest + 3); }
  static constexpr Timestamp Max() { return CreateNoErrorChecking(kHighest - 3); }
  static constexpr Timestamp PostStream() { return CreateNoErrorChecking(kHighest - 2); }
  static constexpr Timestamp OneOverPostStream() { return CreateNoErrorChecking(kHighest - 1); }
  static constexpr Timestamp Done() { return CreateNoErrorChecking(kHighest); }

  constexpr int64_t Value() const { return value_; }
  constexpr int64_t Microseconds() const { return value_; }
  constexpr double Seconds() const { return static_cast<double>(value_) / 1e6; }
  std::string DebugString() const;

  constexpr bool IsSpecialValue() const { return value_ <= Min().value_ || value_ >= Max().value_; }
  constexpr bool IsRangeValue() const { return value_ >= Min().value_ && value_ <= Max().value_; }
  constexpr bool IsAllowedInStream() const {
    return value_ >= PreStream().value_ && value_ <= PostStream().value_;
  }

  // The bound that a packet at this timestamp leaves behind.
  constexpr Timestamp NextAllowedInStream() const {
    if (value_ >= Min().value_ && value_ < Max().value_) return CreateNoErrorChecking(value_ + 1);
    return value_ < PreStream().value_ ? Min() : OneOverPostStream();
  }
  // Whether another packet may follow one at this timestamp.
  constexpr bool HasNextAllowedInStream() const { return NextAllowedInStream() <= Max(); }
  // The latest timestamp that this bound has settled.
  constexpr Timestamp PreviousAllowedInStream() const {
    if (value_ > Min().value_ && value_ <= Max().value_) return CreateNoErrorChecking(value_ - 1);
    return value_ > PostStream().value_ ? Max() : Unstarted();
  }

  friend constexpr auto operator<=>(Timestamp, Timestamp) = default;

  // Arithmetic saturates at Min and Max, and throws StatusError on a value outside them.
  constexpr Timestamp operator+(TimestampDiff offset) const {
    if (!IsRangeValue()) ThrowSpecial("cannot be used in arithmetic");
    int64_t sum = 0;
    if (__builtin_add_overflow(value_, offset.Value(), &sum)) return offset < 0 ? Min() : Max();
    return sum < Min().value_ ? Min() : sum > Max().value_ ? Max() : CreateNoErrorChecking(sum);
  }
  constexpr Timestamp operator-(TimestampDiff offset) const { return *this + -offset; }
  TimestampDiff operator-(Timestamp other) const;
  constexpr Timestamp& operator+=(TimestampDiff offset) { return *this = *this + offset; }
  constexpr Timestamp& operator-=(TimestampDiff offset) { return *this = *this - offset; }
  constexpr Timestamp& operator++() { return *this += 1; }
  constexpr Timestamp& operator--() { return *this -= 1; }
  constexpr Timestamp operator++(int) { return std::exchange(*this, *this + 1); }
  constexpr Timestamp operator--(int) { return std::exchange(*this, *this - 1); }

 private:
  static constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

  [[noreturn]] void ThrowSpecial(const char* problem) const;

  int64_t value_ = kLowest;
};

constexpr Timestamp operator+(TimestampDiff offset, Timestamp timestamp) {
  return timestamp + offset;
}

std::ostream& operator<<(std::ostream& out, Timestamp timestamp);
std::ostream& operator<<(std::ostream& out, TimestampDiff difference);

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TIMESTAMP_H_
