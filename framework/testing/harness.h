// Steps one calculator on the test's own thread, showing its packets and bounds after each step.
//
//   Harness<Gate> gate;
//   WEFT_ASSERT_OK(gate.Send(Gate::kValue, 7, Timestamp(10)));
//   WEFT_ASSERT_OK(gate.Send(Gate::kAllow, false, Timestamp(10)));
//   EXPECT_THAT(gate.Take(Gate::kOut), IsEmpty());
//   EXPECT_EQ(gate.Bound(Gate::kOut), Timestamp(11));
//
// Any registered calculator can be named instead, and its ports given by tag:
//
//   Harness mux("calculator: 'MuxCalculator' input_stream: ['INPUT:a', 'SELECT:s'] ...");
//   WEFT_ASSERT_OK(mux.Send({"INPUT", 0}, MakePacket<int>(7).At(Timestamp(10))));

#ifndef WEFT_FRAMEWORK_TESTING_HARNESS_H_
#define WEFT_FRAMEWORK_TESTING_HARNESS_H_

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/node.h"

namespace weft {

struct PortName {
  PortName(const char* tag, int index = 0) : tag(tag), index(index) {}
  template <typename Port>
    requires requires { Port::kind; }
  PortName(const Port& port, int index = 0) : tag(port.Tag()), index(index) {}

  const char* tag;
  int index;
};

namespace internal {

// Each step makes every call that it has made possible, and returns the run's error so far. A
// deferred call stays open across steps. Misuse, such as an unknown port, throws StatusError.
class HarnessBase {
 public:
  ~HarnessBase();

  // --- Before the first step.

  // Connects the side input, if the node's text has not.
  void SetSide(PortName port, Packet packet);
  void SetHeader(PortName port, Packet header);
  // For services, options and counters.
  CalculatorGraph& graph();

  // --- Steps. Whichever comes first opens the calculator.

  // Calls a source's Process once. For another node, only catches up with Open and deferred calls.
  absl::Status Step();
  absl::Status Send(PortName port, Packet packet);
  template <typename Port, typename T = typename Port::Payload>
  absl::Status Send(const Port& port, T&& value, Timestamp timestamp) {
    using Declared = typename Port::Payload;
    using Payload = std::conditional_t<kIsConcrete<Declared>, Declared, std::remove_cvref_t<T>>;
    return Send(port, MakePacket<Payload>(std::forward<T>(value)).At(timestamp));
  }
  absl::Status SetBound(PortName port, Timestamp bound);
  absl::Status Close(PortName port);
  // Closes every input, or the source, and waits for the run's end.
  absl::Status Finish();

  // --- Results.

  // The packets sent since the last Take.
  std::vector<Packet> Take(PortName port);
  // Done once the stream can carry no more.
  Timestamp Bound(PortName port);
  // Empty unless it has been set.
  Packet Side(PortName port);

 protected:
  struct Declared {
    PortKind kind;
    const char* tag;
  };

  explicit HarnessBase(const std::string& node_text);
  // Makes the node one of `type`, and connects the streams and side outputs among `ports` unless
  // its text lists some of that kind.
  void Adopt(TypeId id, CalculatorType type, const std::vector<Declared>& ports);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace internal

// `node_text` has a node's fields in text format, such as its options. A `Calculator` need not be
// registered; by default, each of its typed streams is connected once, the optional ones too.
template <typename Calculator = void>
class Harness : public internal::HarnessBase {
 public:
  explicit Harness(const std::string& node_text = "") : HarnessBase(node_text) {
    if constexpr (!std::is_void_v<Calculator>) {
      Adopt(kTypeId<Calculator>, internal::TypeOfCalculator<Calculator>(), DeclaredPorts());
    }
  }

 private:
  static std::vector<Declared> DeclaredPorts() {
    std::vector<Declared> ports;
    if constexpr (std::is_base_of_v<Node, Calculator>) {
      for (const internal::Declaration::Port& port : Calculator::GetDeclaration().ports) {
        if (port.tag != std::string_view(kAnyTag)) ports.push_back({port.kind, port.tag});
      }
    }
    return ports;
  }
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TESTING_HARNESS_H_
