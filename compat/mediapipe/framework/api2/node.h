// Calculators and subgraphs with typed ports.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_NODE_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_NODE_H_

#include <type_traits>

#include "mediapipe/framework/api2/packet.h"
#include "mediapipe/framework/calculator_framework.h"
#include "weft/framework/node.h"

namespace weft::internal {

// A base class that calls `kRegister` at start-up.
template <bool (*kRegister)() noexcept>
class RegisteredAtStartup {
  static inline const bool kRegistered = kRegister();
  // Naming its address is what instantiates kRegistered.
  using Registration = std::integral_constant<const bool*, &kRegistered>;
};

// Under its kCalculatorName. With void, a macro is left to do it.
template <typename Impl>
bool RegisterImplementation() noexcept {
  if constexpr (std::is_void_v<Impl>) {
    return false;
  } else if constexpr (std::is_base_of_v<Subgraph, Impl>) {
    return weft::RegisterSubgraph<Impl>(Impl::kCalculatorName);
  } else {
    return RegisterPortedCalculator<Impl>(Impl::kCalculatorName);
  }
}

}  // namespace weft::internal

namespace mediapipe::api2 {

using ::weft::Input;
using ::weft::NodeIntf;
using ::weft::Output;
using ::weft::SideInput;
using ::weft::SideOutput;
using ::weft::StreamHandler;
using ::weft::TimestampChange;

// What `kIn(cc)` and the like give.
template <typename T>
using InputShardAccess = weft::InputAccess<T>;
template <typename T>
using InputSidePacketAccess = weft::InputAccess<T>;
template <typename T>
using InputShardOrSideAccess = weft::InputAccess<T>;
template <typename T>
using OutputShardAccess = weft::OutputAccess<T>;
template <typename T>
using OutputSidePacketAccess = weft::SideOutputAccess<T>;

// Unlike weft::Node, it leaves UpdateContract to whichever class of the hierarchy has one.
class Node : public CalculatorBase {};

template <typename Impl>
class RegisteredNode
    : public Node,
      weft::internal::RegisteredAtStartup<weft::internal::RegisterImplementation<Impl>> {};

template <typename Intf, typename Impl = void>
class NodeImpl : public RegisteredNode<Impl>, public Intf {};

template <typename Intf, typename Impl = void>
class SubgraphImpl
    : public Subgraph,
      public Intf,
      weft::internal::RegisteredAtStartup<weft::internal::RegisterImplementation<Impl>> {};

}  // namespace mediapipe::api2

#define MEDIAPIPE_NODE_CONTRACT(...)                                     \
  struct Contract {                                                      \
    static ::absl::Status GetContract(::weft::CalculatorContract* cc) {  \
      return ::weft::internal::Declaration::Of(__VA_ARGS__).ApplyTo(cc); \
    }                                                                    \
  };

#define MEDIAPIPE_NODE_INTERFACE(Name, ...)        \
  static constexpr char kCalculatorName[] = #Name; \
  MEDIAPIPE_NODE_CONTRACT(__VA_ARGS__)

#define MEDIAPIPE_REGISTER_NODE REGISTER_CALCULATOR
#define MEDIAPIPE_NODE_IMPLEMENTATION(Impl) \
  WEFT_INTERNAL_AT_STARTUP(::weft::internal::RegisterImplementation<Impl>());
#define MEDIAPIPE_SUBGRAPH_IMPLEMENTATION MEDIAPIPE_NODE_IMPLEMENTATION

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_API2_NODE_H_
