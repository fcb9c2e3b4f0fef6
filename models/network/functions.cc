#include "weft/models/network/functions.h"

#include <algorithm>
#include <cmath>

namespace weft::internal::network {
namespace {

// Abramowitz and Stegun, formula 7.1.26, which is within 1.5e-7.
constexpr char kErfKernel[] = R"(float4 t = 1.0f / (1.0f + 0.3275911f * fabs(a));
float4 p = (((1.061405429f * t - 1.453152027f) * t + 1.421413741f) * t - 0.284496736f) * t;
return sign(a) * (1.0f - (p + 0.254829592f) * t * exp(-a * a));)";

// GLSL's pow and log2 are undefined unless the base is positive. The root makes the NaN that a
// fractional power of a negative number is.
constexpr char kPowerKernel[] =
    R"(float4 negative = 1.0f - step(0.0f, a), zero = step(fabs(a), splat4(0.0f));
float4 odd = step(0.5f, fabs(b - 2.0f * rint(0.5f * b))), fractional = sign(fabs(b - rint(b)));
float4 size = exp2(b * (log2(max(fabs(a), 1.2e-38f)) - zero * 1e30f));
return (1.0f - 2.0f * odd * negative) * sqrt(1.0f - 2.0f * fractional * negative) * size;)";

#define PLAIN(result) \
  [](float a, [[maybe_unused]] float b, [[maybe_unused]] float c) -> float { return result; }

using enum Function;

constexpr FunctionDefinition kDefinitions[] = {
    {kIdentity, "copy", 1, PLAIN(a), "return a;"},
    {kAbs, "abs", 1, PLAIN(std::abs(a)), "return fabs(a);"},
    {kCeil, "ceil", 1, PLAIN(std::ceil(a)), "return ceil(a);"},
    {kCos, "cos", 1, PLAIN(std::cos(a)), "return cos(a);"},
    {kErf, "erf", 1, PLAIN(std::erf(a)), kErfKernel},
    {kExp, "exp", 1, PLAIN(std::exp(a)), "return exp(a);"},
    {kFloor, "floor", 1, PLAIN(std::floor(a)), "return floor(a);"},
    {kHardSwish, "hard_swish", 1, PLAIN(std::clamp(a / 6 + 0.5f, 0.0f, 1.0f) * a),
     "return a * clamp(a * (1.0f / 6.0f) + 0.5f, 0.0f, 1.0f);"},
    {kLog, "log", 1, PLAIN(std::log(a)), "return log(a);"},
    {kNegate, "negate", 1, PLAIN(-a), "return -a;"},
    {kRelu, "relu", 1, PLAIN(std::max(a, 0.0f)), "return max(a, 0.0f);"},
    {kRound, "round", 1, PLAIN(std::nearbyint(a)), "return rint(a);"},
    {kRsqrt, "rsqrt", 1, PLAIN(1 / std::sqrt(a)), "return 1.0f / sqrt(a);"},
    // The bound keeps the divisor where every GPU's division is exact enough.
    {kSigmoid, "sigmoid", 1, PLAIN(1 / (1 + std::exp(-a))),
     "return 1.0f / (1.0f + exp(min(-a, 80.0f)));"},
    {kSin, "sin", 1, PLAIN(std::sin(a)), "return sin(a);"},
    {kSqrt, "sqrt", 1, PLAIN(std::sqrt(a)), "return sqrt(a);"},
    // Some drivers overflow on the way to 1.
    {kTanh, "tanh", 1, PLAIN(std::tanh(a)), "return tanh(clamp(a, -10.0f, 10.0f));"},
    {kAdd, "add", 2, PLAIN(a + b), "return a + b;"},
    {kDivide, "divide", 2, PLAIN(a / b), "return a / b;"},
    {kEqual, "equal", 2, PLAIN(a == b), "return step(a, b) * step(b, a);"},
    {kMax, "max", 2, PLAIN(std::max(a, b)), "return max(a, b);"},
    {kMin, "min", 2, PLAIN(std::min(a, b)), "return min(a, b);"},
    {kMultiply, "multiply", 2, PLAIN(a* b), "return a * b;"},
    {kPower, "power", 2, PLAIN(std::pow(a, b)), kPowerKernel},
    {kPrelu, "prelu", 2, PLAIN(a < 0 ? a * b : a), "return mad(min(a, 0.0f), b, max(a, 0.0f));"},
    {kSubtract, "subtract", 2, PLAIN(a - b), "return a - b;"},
    {kClamp, "clamp", 3, PLAIN(std::min(std::max(a, b), c)), "return min(max(a, b), c);"},
};

#undef PLAIN

static_assert(std::ranges::is_sorted(kDefinitions, {}, &FunctionDefinition::function) &&
              std::size(kDefinitions) == static_cast<size_t>(kClamp) + 1);

}  // namespace

std::span<const FunctionDefinition> FunctionDefinitions() { return kDefinitions; }

}  // namespace weft::internal::network
