// The ends of the edges that a builder::Graph is wired with. See builder.h.

#ifndef WEFT_FRAMEWORK_BUILDER_PORTS_H_
#define WEFT_FRAMEWORK_BUILDER_PORTS_H_

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>

#include "weft/framework/node.h"

namespace weft {
namespace internal {

// One port of a node or of the graph.
struct Terminal {
  std::string name;                  // Of a source. If empty, one is made up.
  const Terminal* source = nullptr;  // Of a destination.
  bool back_edge = false;
};
using Terminals = std::deque<Terminal>;  // Of one tag, by index.
using TerminalsByTag = std::map<std::string, Terminals, std::less<>>;

// Adds the indexes up to `index` that are missing.
Terminal& TerminalAt(Terminals& terminals, int index);
void Connect(const Terminal& source, Terminal& destination);

template <typename T>
using Erased = std::conditional_t<kIsConcrete<T>, T, AnyType>;

template <typename From, typename To>
concept MayFeed =
    std::is_same_v<From, To> || std::is_same_v<From, AnyType> || std::is_same_v<To, AnyType>;

template <typename T, bool kIsSide>
class DestinationHandle {
 public:
  explicit DestinationHandle(Terminals& terminals, int index = 0)
      : terminals_(&terminals), terminal_(&TerminalAt(terminals, index)) {}

  // Another port of the same tag.
  DestinationHandle operator[](int index) const { return DestinationHandle(*terminals_, index); }
  template <typename U>
  DestinationHandle<U, kIsSide> Cast() const {
    return {terminals_, terminal_};
  }
  DestinationHandle AsBackEdge() const
    requires(!kIsSide)
  {
    terminal_->back_edge = true;
    return *this;
  }

 private:
  template <typename, bool>
  friend class DestinationHandle;
  template <typename, bool>
  friend class SourceHandle;

  DestinationHandle(Terminals* terminals, Terminal* terminal)
      : terminals_(terminals), terminal_(terminal) {}

  Terminals* terminals_;
  Terminal* terminal_;
};

template <typename T, bool kIsSide>
class SourceHandle {
 public:
  explicit SourceHandle(Terminals& terminals, int index = 0)
      : terminals_(&terminals), terminal_(&TerminalAt(terminals, index)) {}

  // Another port of the same tag.
  SourceHandle operator[](int index) const { return SourceHandle(*terminals_, index); }
  // Only the compiler's view changes. Initialize checks the types that calculators declare.
  template <typename U>
  SourceHandle<U, kIsSide> Cast() const {
    return {terminals_, terminal_};
  }

  SourceHandle SetName(std::string_view name) const {
    terminal_->name = name;
    return *this;
  }
  const std::string& Name() const { return terminal_->name; }

  // Returns the source, so that `a >> b >> c` feeds both b and c. Throws StatusError if
  // `destination` has a source already.
  template <typename U>
    requires MayFeed<T, U>
  SourceHandle ConnectTo(DestinationHandle<U, kIsSide> destination) const {
    Connect(*terminal_, *destination.terminal_);
    return *this;
  }
  template <typename U>
    requires MayFeed<T, U>
  SourceHandle operator>>(DestinationHandle<U, kIsSide> destination) const {
    return ConnectTo(destination);
  }

  friend bool operator==(const SourceHandle&, const SourceHandle&) = default;

 private:
  template <typename, bool>
  friend class SourceHandle;

  SourceHandle(Terminals* terminals, Terminal* terminal)
      : terminals_(terminals), terminal_(terminal) {}

  Terminals* terminals_;
  Terminal* terminal_;
};

// The ports of a node or, seen from inside, of the graph, whose inputs are therefore sources.
template <bool kIsGraph>
class BuilderPorts {
 public:
  BuilderPorts() = default;
  BuilderPorts(BuilderPorts&&) = default;  // Existing handles stay valid.
  BuilderPorts& operator=(BuilderPorts&&) = default;

  // By tag, or an untagged one by index.
  auto In(std::string_view tag) { return At<PortKind::kInput>(tag); }
  auto Out(std::string_view tag) { return At<PortKind::kOutput>(tag); }
  auto SideIn(std::string_view tag) { return At<PortKind::kSideInput>(tag); }
  auto SideOut(std::string_view tag) { return At<PortKind::kSideOutput>(tag); }
  auto In(int index) { return In("")[index]; }
  auto Out(int index) { return Out("")[index]; }
  auto SideIn(int index) { return SideIn("")[index]; }
  auto SideOut(int index) { return SideOut("")[index]; }

  // By a calculator's typed port, such as `node[Scale::kIn]`.
  template <typename Port>
  auto operator[](const Port& port) {
    return At<Port::kind, Erased<typename Port::Payload>>(port.Tag());
  }

 protected:
  const TerminalsByTag& terminals(PortKind kind) const {
    return terminals_[static_cast<int>(kind)];
  }

 private:
  template <PortKind kKind, typename T = AnyType>
  auto At(std::string_view tag) {
    constexpr bool kIsInput = kKind == PortKind::kInput || kKind == PortKind::kSideInput;
    constexpr bool kIsSide = kKind == PortKind::kSideInput || kKind == PortKind::kSideOutput;
    using Handle = std::conditional_t<kIsInput == kIsGraph, SourceHandle<T, kIsSide>,
                                      DestinationHandle<T, kIsSide>>;
    return Handle(terminals_[static_cast<int>(kKind)][std::string(tag)]);
  }

  TerminalsByTag terminals_[4];
};

}  // namespace internal

namespace builder {

// These handles are cheap to copy, and are valid as long as their Graph is.
template <typename T = AnyType>
using Stream = internal::SourceHandle<T, false>;
template <typename T = AnyType>
using SidePacket = internal::SourceHandle<T, true>;
template <typename T = AnyType>
using Destination = internal::DestinationHandle<T, false>;
template <typename T = AnyType>
using SideDestination = internal::DestinationHandle<T, true>;

}  // namespace builder
}  // namespace weft

#endif  // WEFT_FRAMEWORK_BUILDER_PORTS_H_
