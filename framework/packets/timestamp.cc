#include "weft/framework/timestamp.h"

#include <cmath>
#include <ostream>

#include "weft/framework/status.h"

namespace weft {

TimestampDiff TimestampDiff::FromSeconds(double seconds) { return std::llround(seconds * 1e6); }

std::string TimestampDiff::DebugString() const { return std::to_string(value_); }

Timestamp Timestamp::FromSeconds(double seconds) { return Timestamp(std::llround(seconds * 1e6)); }

std::string Timestamp::DebugString() const {
  if (!IsSpecialValue()) return std::to_string(value_);
  constexpr const char* kLow[] = {"Unset", "Unstarted", "PreStream", "Min"};
  constexpr const char* kHigh[] = {"Done", "OneOverPostStream", "PostStream", "Max"};
  const char* name = value_ < 0 ? kLow[value_ - kLowest] : kHigh[kHighest - value_];
  return std::string("Timestamp::") + name + "()";
}

TimestampDiff Timestamp::operator-(Timestamp other) const {
  for (const Timestamp operand : {*this, other}) {
    if (!operand.IsRangeValue()) operand.ThrowSpecial("cannot be used in arithmetic");
  }
  int64_t difference = 0;
  if (!__builtin_sub_overflow(value_, other.value_, &difference)) return difference;
  return *this < other ? -kHighest : kHighest;
}

void Timestamp::ThrowSpecial(const char* problem) const {
  throw StatusError(InvalidArgument() << *this << " " << problem);
}

std::ostream& operator<<(std::ostream& out, Timestamp timestamp) {
  return out << timestamp.DebugString();
}

std::ostream& operator<<(std::ostream& out, TimestampDiff difference) {
  return out << difference.Value();
}

}  // namespace weft
