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

  // Of a layer's sources, the lowest goes first. By default, the lowest output bound.
  virtual Timestamp SourceProcessOrder(const CalculatorContext* cc) const;
};

// From a source's Process, closes that source. From another node's, closes every source.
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

// The code of a calculator or a subgraph that declares itself.
struct Declarer {
  Declaration (*declare)() = nullptr;
  const char* source_file = "";  // The one that registers it. An Android archive chooses by this.
};

template <typename T>
concept DeclaresItself = requires { &T::GetDeclaration; };

bool AddCalculatorType(std::string_view name, CalculatorType type);
bool AddCalculatorType(std::string_view name, CalculatorType type, Declarer declarer);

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
