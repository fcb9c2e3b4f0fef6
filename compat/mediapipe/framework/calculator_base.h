// Calculators, what they are given, and their registration.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_BASE_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_BASE_H_

#include <memory>
#include <ostream>
#include <string_view>

#include "mediapipe/framework/calculator.pb.h"
#include "mediapipe/framework/graph_service.h"
#include "mediapipe/framework/packet.h"
#include "mediapipe/framework/resources.h"
#include "weft/framework/calculator.h"

namespace weft {

inline std::ostream& operator<<(std::ostream& out, CollectionItemId id) {
  return out << id.value();
}
constexpr CollectionItemId operator-(CollectionItemId a, CollectionItemId b) {
  return a - b.value();
}
constexpr CollectionItemId& operator+=(CollectionItemId& id, int n) { return id = id + n; }
constexpr CollectionItemId& operator-=(CollectionItemId& id, int n) { return id = id - n; }

namespace internal {

// An api2 node has a Contract and perhaps an UpdateContract. Any other has GetContract.
template <typename T>
absl::Status GetPortedContract(CalculatorContract* cc) {
  if constexpr (requires { T::GetContract(cc); }) {
    return T::GetContract(cc);
  } else {
    WEFT_RETURN_IF_ERROR(T::Contract::GetContract(cc));
    if constexpr (requires { T::UpdateContract(cc); }) return T::UpdateContract(cc);
    return absl::OkStatus();
  }
}

template <typename T>
bool RegisterPortedCalculator(std::string_view name) noexcept {
  const auto create = []() -> std::unique_ptr<CalculatorBase> { return std::make_unique<T>(); };
  return AddCalculatorType(name, {GetPortedContract<T>, create});
}

}  // namespace internal
}  // namespace weft

namespace mediapipe {

using ::weft::CalculatorBase;
using ::weft::CalculatorContext;
using ::weft::CalculatorContract;
using ::weft::CollectionItemId;
using ::weft::Counter;
using ::weft::CounterFactory;
using ::weft::InputStream;
using ::weft::InputStreamSet;
using ::weft::OutputSidePacket;
using ::weft::OutputSidePacketSet;
using ::weft::OutputStream;
using ::weft::OutputStreamSet;
using ::weft::PacketSet;
using ::weft::PacketType;
using ::weft::PacketTypeSet;

using InputStreamShard = InputStream;
using InputStreamShardSet = InputStreamSet;
using OutputStreamShard = OutputStream;
using OutputStreamShardSet = OutputStreamSet;

namespace tool {
using ::weft::TagMap;
}

}  // namespace mediapipe

// Sources differ on whether a semicolon follows such a macro, so each brings its own.
#define REGISTER_CALCULATOR(Name) \
  WEFT_INTERNAL_AT_STARTUP(::weft::internal::RegisterPortedCalculator<Name>(#Name));

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_BASE_H_
