// Calculators that declare themselves: each port's tag, type and meaning are written once.
//
//   class ScaleCalculator : public Node {
//    public:
//     static constexpr Input<float> kIn{"VALUE", "The number to scale."};
//     static constexpr SideInput<float>::Optional kGain{"GAIN", "The factor. By default, 2."};
//     static constexpr Output<float> kOut{"VALUE", "The product."};
//     WEFT_NODE_CONTRACT(Summary("Multiplies a number."), kIn, kGain, kOut);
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
#include <utility>
#include <vector>

#include "weft/framework/calculator.h"
#include "weft/framework/declaration.h"
#include "weft/framework/port_access.h"

namespace weft {
namespace internal {

// The collection of that kind in a contract or a context.
template <PortKind kKind, typename Owner>
auto& PortsOf(Owner* cc) {
  if constexpr (kKind == PortKind::kInput) return cc->Inputs();
  if constexpr (kKind == PortKind::kOutput) return cc->Outputs();
  if constexpr (kKind == PortKind::kSideInput) return cc->InputSidePackets();
  if constexpr (kKind == PortKind::kSideOutput) return cc->OutputSidePackets();
}

template <typename T>
void DeclareType(Declaration::Port& port, const T* /*declared*/) {
  if constexpr (std::is_same_v<T, NoneType>) {
    port.types = {TypeId()};
  } else if constexpr (!std::is_same_v<T, AnyType>) {
    port.types = {kTypeId<T>};
  }
}
template <typename... T>
void DeclareType(Declaration::Port& port, const OneOf<T...>* /*declared*/) {
  port.types = {kTypeId<T>...};
}
template <const auto& kPort>
void DeclareType(Declaration::Port& port, const SameType<kPort>* /*declared*/) {
  port.same_type_as = {kPort.kind, kPort.Tag()};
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

  // `meaning` is for `weft describe`.
  constexpr explicit Port(const char* tag, const char* meaning = "")
      : tag_(tag), meaning_(meaning), hash_(HashTag(tag)) {}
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

  Declaration::Port Declared() const {
    Declaration::Port port = {kKind, kArity, tag_, meaning_};
    DeclareType(port, static_cast<const T*>(nullptr));
    return port;
  }
  // Declares the port with other types, for a calculator that is registered once for each of many.
  Declaration::Port Carrying(std::vector<TypeId> types) const {
    return {kKind, kArity, tag_, meaning_, std::move(types)};
  }
  void AddTo(Declaration& declaration) const { declaration.ports.push_back(Declared()); }

 private:
  const char* tag_;
  const char* meaning_;
  uint64_t hash_;
};

template <typename T>
class SideFallbackPort {
 public:
  using Payload = T;
  using Optional = SideFallbackPort;
  static constexpr PortKind kind = PortKind::kInput;

  constexpr explicit SideFallbackPort(const char* tag, const char* meaning = "")
      : stream_(tag, meaning),
        side_(tag, "The same as the input stream, given once in its place.") {}
  constexpr const char* Tag() const { return stream_.Tag(); }

  InputAccess<T> operator()(CalculatorContext* cc) const {
    return stream_(cc).IsConnected() ? stream_(cc) : side_(cc);
  }
  auto operator()(CalculatorContract* cc) const {
    return typename decltype(stream_)::Connections{stream_(cc).Count() + side_(cc).Count()};
  }

  void AddTo(Declaration& declaration) const {
    stream_.AddTo(declaration);
    side_.AddTo(declaration);
    declaration.ports.back().excludes_stream = true;
  }

 private:
  Port<T, PortKind::kInput, Arity::kOptional> stream_;
  Port<T, PortKind::kSideInput, Arity::kOptional> side_;
};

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

class Node : public CalculatorBase {
 public:
  // A subclass may hide this, to check options or to ask for services. It is called after the ports
  // have been given their types.
  static absl::Status UpdateContract(CalculatorContract* /*cc*/) { return absl::OkStatus(); }
};

// The split form: a NodeIntf with WEFT_NODE_INTERFACE holds the name and the ports, and a class
// `Impl : public NodeImpl<Intf, Impl>` implements it and registers itself.
class NodeIntf {};

template <typename Intf, typename Impl>
class NodeImpl : public Intf, public Node {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(Intf::GetDeclaration().ApplyTo(cc));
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

// Lists a Node's ports and, from declaration.h, any of Summary, ReadsOptions, RunsOn, StreamHandler
// and TimestampChange.
#define WEFT_NODE_CONTRACT(...)                                       \
  static ::absl::Status GetContract(::weft::CalculatorContract* cc) { \
    WEFT_RETURN_IF_ERROR(GetDeclaration().ApplyTo(cc));               \
    return UpdateContract(cc);                                        \
  }                                                                   \
  WEFT_INTERNAL_DECLARATION(__VA_ARGS__)

#define WEFT_NODE_INTERFACE(Name, ...)             \
  static constexpr char kCalculatorName[] = #Name; \
  WEFT_INTERNAL_DECLARATION(__VA_ARGS__)

#define WEFT_INTERNAL_DECLARATION(...)                     \
  static ::weft::internal::Declaration GetDeclaration() {  \
    return ::weft::internal::Declaration::Of(__VA_ARGS__); \
  }                                                        \
  static_assert(true)

#endif  // WEFT_FRAMEWORK_NODE_H_
