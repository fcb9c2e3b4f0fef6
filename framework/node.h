// Calculators with typed ports: each port's tag and type are written once.
//
//   class ScaleCalculator : public Node {
//    public:
//     static constexpr Input<float> kIn{"VALUE"};
//     static constexpr SideInput<float>::Optional kGain{"GAIN"};
//     static constexpr Output<float> kOut{"VALUE"};
//     WEFT_NODE_CONTRACT(kIn, kGain, kOut);
//
//     absl::Status Process(CalculatorContext* cc) override {
//       kOut(cc).Send(*kIn(cc) * kGain(cc).GetOr(2));
//       return absl::OkStatus();
//     }
//   };
//   WEFT_REGISTER_CALCULATOR(ScaleCalculator);

#ifndef WEFT_FRAMEWORK_NODE_H_
#define WEFT_FRAMEWORK_NODE_H_

#include <string_view>

#include "weft/framework/calculator.h"
#include "weft/framework/port_access.h"

namespace weft {
namespace internal {

enum class PortKind { kInput, kOutput, kSideInput, kSideOutput };
enum class Arity { kOne, kOptional, kMultiple };

// The collection of that kind in a contract or a context.
template <PortKind kKind, typename Owner>
auto& PortsOf(Owner* cc) {
  if constexpr (kKind == PortKind::kInput) return cc->Inputs();
  if constexpr (kKind == PortKind::kOutput) return cc->Outputs();
  if constexpr (kKind == PortKind::kSideInput) return cc->InputSidePackets();
  if constexpr (kKind == PortKind::kSideOutput) return cc->OutputSidePackets();
}

template <typename T>
void DeclareType(CalculatorContract* /*cc*/, PacketType& type, const T* /*declared*/) {
  if constexpr (std::is_same_v<T, AnyType>) {
    type.SetAny();
  } else if constexpr (std::is_same_v<T, NoneType>) {
    type.SetNone();
  } else {
    type.Set<T>();
  }
}
template <typename... T>
void DeclareType(CalculatorContract* /*cc*/, PacketType& type, const OneOf<T...>* /*declared*/) {
  type.SetOneOf<T...>();
}
template <const auto& kPort>
void DeclareType(CalculatorContract* cc, PacketType& type, const SameType<kPort>* /*declared*/) {
  auto& ports = PortsOf<kPort.kind>(cc);
  if (ports.HasTag(kPort.Tag())) {
    type.SetSameAs(&ports.Tag(kPort.Tag()));
  } else {
    type.SetAny();
  }
}

template <typename T>
class SideFallbackPort;

template <typename T, PortKind kKind, Arity kArity = Arity::kOne>
class Port {
 public:
  using Payload = T;
  static constexpr PortKind kind = kKind;

  // May be left unconnected.
  using Optional = Port<T, kKind, kArity == Arity::kOne ? Arity::kOptional : kArity>;
  // Any number of ports, TAG:0 to TAG:n-1.
  using Multiple = Port<T, kKind, Arity::kMultiple>;
  // An input that is either a stream or a side packet, or neither.
  using SideFallback = SideFallbackPort<T>;

  constexpr explicit Port(const char* tag) : tag_(tag), hash_(HashTag(tag)) {}
  constexpr const char* Tag() const { return tag_; }

  // In Open, Process and Close: see port_access.h.
  auto operator()(CalculatorContext* cc) const {
    using Access = std::conditional_t<
        kKind == PortKind::kOutput, OutputAccess<T>,
        std::conditional_t<kKind == PortKind::kSideOutput, SideOutputAccess<T>, InputAccess<T>>>;
    auto& ports = PortsOf<kKind>(cc);
    const PortRange range = FindPortsByHash(*ports.TagMap(), hash_);
    auto* const first = range.count > 0 ? ports.begin() + range.begin : nullptr;
    if constexpr (kArity == Arity::kMultiple) {
      return MultipleAccess<Access, std::remove_pointer_t<decltype(first)>>(cc, first, range.count);
    } else {
      return Access(cc, first);
    }
  }

  // In UpdateContract.
  struct Connections {
    bool IsConnected() const { return count > 0; }
    int Count() const { return count; }
    int count;
  };
  Connections operator()(CalculatorContract* cc) const {
    return {PortsOf<kKind>(cc).NumEntries(tag_)};
  }

  absl::Status Declare(CalculatorContract* cc) const {
    const int count = kArity == Arity::kMultiple ? (*this)(cc).Count() : 1;
    for (int index = 0; index < count; ++index) {
      PacketType& type = PortsOf<kKind>(cc).Get(tag_, index);
      DeclareType(cc, type, static_cast<const T*>(nullptr));
      if (kArity == Arity::kOptional) type.Optional();
    }
    return absl::OkStatus();
  }

 private:
  const char* tag_;
  uint64_t hash_;
};

template <typename T>
class SideFallbackPort {
 public:
  using Payload = T;
  using Optional = SideFallbackPort;
  static constexpr PortKind kind = PortKind::kInput;

  constexpr explicit SideFallbackPort(const char* tag) : stream_(tag), side_(tag) {}
  constexpr const char* Tag() const { return stream_.Tag(); }

  InputAccess<T> operator()(CalculatorContext* cc) const {
    return stream_(cc).IsConnected() ? stream_(cc) : side_(cc);
  }
  auto operator()(CalculatorContract* cc) const {
    return typename decltype(stream_)::Connections{stream_(cc).Count() + side_(cc).Count()};
  }

  absl::Status Declare(CalculatorContract* cc) const {
    if (stream_(cc).IsConnected() && side_(cc).IsConnected()) {
      return InvalidArgument() << Tag() << " may be a stream or a side packet, but not both";
    }
    WEFT_RETURN_IF_ERROR(stream_.Declare(cc));
    return side_.Declare(cc);
  }

 private:
  Port<T, PortKind::kInput, Arity::kOptional> stream_;
  Port<T, PortKind::kSideInput, Arity::kOptional> side_;
};

template <typename... Items>
absl::Status DeclareAll(CalculatorContract* cc, const Items&... items) {
  cc->SetTimestampOffset(0);
  absl::Status status;
  (status.Update(items.Declare(cc)), ...);
  return status;
}

inline auto Declarer(CalculatorContract* cc) {
  return [cc](const auto&... items) { return DeclareAll(cc, items...); };
}

}  // namespace internal

// T is a payload type, AnyType, NoneType, OneOf<...> or SameType<kOtherPort>. Each has the
// variants ::Optional and ::Multiple, and Input also has ::SideFallback.
template <typename T>
using Input = internal::Port<T, internal::PortKind::kInput>;
template <typename T>
using Output = internal::Port<T, internal::PortKind::kOutput>;
template <typename T>
using SideInput = internal::Port<T, internal::PortKind::kSideInput>;
template <typename T>
using SideOutput = internal::Port<T, internal::PortKind::kSideOutput>;

// In WEFT_NODE_CONTRACT: CalculatorContract::SetInputStreamHandler.
struct StreamHandler {
  constexpr explicit StreamHandler(const char* name) : name(name) {}
  absl::Status Declare(CalculatorContract* cc) const {
    cc->SetInputStreamHandler(name);
    return absl::OkStatus();
  }
  const char* name;
};

// In WEFT_NODE_CONTRACT: CalculatorContract::SetTimestampOffset. The default is Offset(0).
struct TimestampChange {
  static constexpr TimestampChange Offset(TimestampDiff offset) { return {offset}; }
  static constexpr TimestampChange Arbitrary() { return {TimestampDiff::Unset()}; }
  absl::Status Declare(CalculatorContract* cc) const {
    cc->SetTimestampOffset(offset);
    return absl::OkStatus();
  }
  TimestampDiff offset;
};

class Node : public CalculatorBase {
 public:
  // A subclass may hide this, to check options or to ask for services. The ports are declared.
  static absl::Status UpdateContract(CalculatorContract* /*cc*/) { return absl::OkStatus(); }
};

// The split form: a NodeIntf with WEFT_NODE_INTERFACE holds the name and the ports, and a class
// `Impl : public NodeImpl<Intf, Impl>` implements it and registers itself.
class NodeIntf {};

template <typename Intf, typename Impl>
class NodeImpl : public Intf, public Node {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(Intf::ApplyToContract(internal::Declarer(cc)));
    return Impl::UpdateContract(cc);
  }

 private:
  static inline const bool kRegistered = RegisterCalculator<Impl>(Intf::kCalculatorName);
  // Naming its address is what instantiates kRegistered.
  using Registration = std::integral_constant<const bool*, &kRegistered>;

  friend Impl;
  NodeImpl() = default;
};

}  // namespace weft

// Lists a Node's ports, and optionally a StreamHandler and a TimestampChange.
#define WEFT_NODE_CONTRACT(...)                                            \
  static ::absl::Status GetContract(::weft::CalculatorContract* cc) {      \
    WEFT_RETURN_IF_ERROR(ApplyToContract(::weft::internal::Declarer(cc))); \
    return UpdateContract(cc);                                             \
  }                                                                        \
  WEFT_INTERNAL_CONTRACT(__VA_ARGS__)

#define WEFT_NODE_INTERFACE(Name, ...)             \
  static constexpr char kCalculatorName[] = #Name; \
  WEFT_INTERNAL_CONTRACT(__VA_ARGS__)

#define WEFT_INTERNAL_CONTRACT(...)                          \
  template <typename Function>                               \
  static ::absl::Status ApplyToContract(Function function) { \
    return function(__VA_ARGS__);                            \
  }                                                          \
  static_assert(true)

#endif  // WEFT_FRAMEWORK_NODE_H_
