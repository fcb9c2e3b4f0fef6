// The code behind a graph's node. node.h adds typed ports.

#ifndef WEFT_FRAMEWORK_CALCULATOR_H_
#define WEFT_FRAMEWORK_CALCULATOR_H_

#include <memory>
#include <string_view>

#include "weft/framework/calculator_context.h"
#include "weft/framework/calculator_contract.h"

namespace weft {

// A subclass also declares its ports, in
//
//   static absl::Status GetContract(CalculatorContract* cc);
//
// Each run makes a new object. Calls on it never overlap, unless max_in_flight allows that, but
// they may come from different threads. An error or an exception from any of them ends the run.
class CalculatorBase {
 public:
  virtual ~CalculatorBase() = default;

  // Called once the input side packets are there and the nodes upstream have opened.
  virtual absl::Status Open(CalculatorContext* /*cc*/) { return absl::OkStatus(); }
  // Called for each set of inputs. A source, which has outputs but no inputs, is called until it
  // returns StatusStop().
  virtual absl::Status Process(CalculatorContext* cc) = 0;
  // Called when the inputs have ended, or else when the run does. Not called if Open failed.
  virtual absl::Status Close(CalculatorContext* /*cc*/) { return absl::OkStatus(); }

  // Among the sources of one source_layer, the one that returns the lowest timestamp is called
  // first. The default is the lowest bound of the node's outputs.
  virtual Timestamp SourceProcessOrder(const CalculatorContext* cc) const;
};

// A source that returns this from Process is closed. If any other node returns it from Process,
// every source is closed.
absl::Status StatusStop();

namespace internal {

struct CalculatorType {
  absl::Status (*get_contract)(CalculatorContract*);
  std::unique_ptr<CalculatorBase> (*create)();
};

template <typename T>
CalculatorType TypeOfCalculator() {
  return {[](CalculatorContract* cc) -> absl::Status { return T::GetContract(cc); },
          []() -> std::unique_ptr<CalculatorBase> { return std::make_unique<T>(); }};
}

struct Declaration;

// How to get the Declaration of a calculator or a subgraph. `declare` is null if it has none.
struct Declarer {
  Declaration (*declare)() = nullptr;
  // The file that registers it. An Android archive links only the files that its graphs need.
  const char* source_file = "";
};

template <typename T>
concept DeclaresItself = requires { &T::GetDeclaration; };

bool AddCalculatorType(std::string_view name, CalculatorType type, Declarer declarer = {});

}  // namespace internal

// Makes T available to graphs under `name`. Always true, so that it can initialise a static.
template <typename T>
bool RegisterCalculator(std::string_view name,
                        const char* source_file = __builtin_FILE()) noexcept {
  const internal::CalculatorType type = internal::TypeOfCalculator<T>();
  if constexpr (internal::DeclaresItself<T>) {
    return internal::AddCalculatorType(name, type, {&T::GetDeclaration, source_file});
  } else {
    return internal::AddCalculatorType(name, type);
  }
}

}  // namespace weft

// The library that uses this must be linked whole (in Bazel, `alwayslink = True`).
#define WEFT_REGISTER_CALCULATOR(Name) \
  WEFT_INTERNAL_AT_STARTUP(::weft::RegisterCalculator<Name>(#Name))

#endif  // WEFT_FRAMEWORK_CALCULATOR_H_
