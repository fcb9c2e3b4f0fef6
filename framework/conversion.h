// Conversions that a graph applies on an edge whose two ends declare different types.
//
//   absl::StatusOr<Meters> FeetToMeters(const Feet& feet);
//   WEFT_REGISTER_CONVERSION(FeetToMeters);

#ifndef WEFT_FRAMEWORK_CONVERSION_H_
#define WEFT_FRAMEWORK_CONVERSION_H_

#include <functional>
#include <utility>

#include "weft/framework/packet.h"

namespace weft::internal {

// Keeps the timestamp.
using Conversion = std::function<absl::StatusOr<Packet>(const Packet&)>;

// Both are thread-safe. FindConversion gives null if there is none.
void RegisterConversion(TypeId from, TypeId to, Conversion conversion);
const Conversion* FindConversion(TypeId from, TypeId to);

template <typename From, typename To>
bool RegisterConversion(absl::StatusOr<To> (*function)(const From&)) noexcept {
  RegisterConversion(kTypeId<From>, kTypeId<To>,
                     [function](const Packet& packet) -> absl::StatusOr<Packet> {
                       WEFT_ASSIGN_OR_RETURN(To value, function(packet.Get<From>()));
                       return MakePacket<To>(std::move(value)).At(packet.Timestamp());
                     });
  return true;
}

}  // namespace weft::internal

// `function` is an absl::StatusOr<To>(const From&). It runs once per packet and consumer, so it
// should be cheap. Conversions are not chained.
#define WEFT_REGISTER_CONVERSION(function) \
  WEFT_INTERNAL_AT_STARTUP(::weft::internal::RegisterConversion(function))

#endif  // WEFT_FRAMEWORK_CONVERSION_H_
