// The functions that a network applies element by element.

#ifndef WEFT_MODELS_NETWORK_FUNCTIONS_H_
#define WEFT_MODELS_NETWORK_FUNCTIONS_H_

#include <span>

namespace weft::internal::network {

enum class Function {
  // Of one input.
  kIdentity,
  kAbs,
  kCeil,
  kCos,
  kErf,
  kExp,
  kFloor,
  kHardSwish,
  kLog,
  kNegate,
  kRelu,
  kRound,  // To even on a tie.
  kRsqrt,
  kSigmoid,
  kSin,
  kSqrt,
  kTanh,
  // Of two.
  kAdd,
  kDivide,
  kEqual,  // 1 or 0.
  kMax,
  kMin,
  kMultiply,
  kPower,
  kPrelu,  // The second is the slope below zero.
  kSubtract,
  // Of three.
  kClamp,  // The first, but at least the second and then at most the third.
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order suits the table's reader.
struct FunctionDefinition {
  Function function;
  const char* name;
  int inputs;
  float (*plain)(float a, float b, float c);
  const char* kernel;  // Statements that return a float4, given the float4s a, b and c.
};

// In the order of Function.
std::span<const FunctionDefinition> FunctionDefinitions();

inline const FunctionDefinition& DefinitionOf(Function function) {
  return FunctionDefinitions()[static_cast<int>(function)];
}

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_FUNCTIONS_H_
