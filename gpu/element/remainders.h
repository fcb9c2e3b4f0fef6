// Gives `%` in GLSL the meaning that it has in C. GLSL leaves it undefined for negative integers,
// and drivers differ.

#ifndef WEFT_GPU_ELEMENT_REMAINDERS_H_
#define WEFT_GPU_ELEMENT_REMAINDERS_H_

#include <string>
#include <string_view>

namespace weft::internal {

// The macro keeps a constant expression constant, and its `~~` refuses floats, as `%` does. The
// functions are for operands that must be evaluated only once.
inline constexpr char kGlslRemainders[] = R"(
#define weft_remainder(a, b) ((a) - ~~((a) / (b)) * (b))
int weft_remainder_once(int a, int b) { return weft_remainder(a, b); }
uint weft_remainder_once(uint a, uint b) { return a % b; }
int weft_assign_remainder(inout int a, int b) { return a = weft_remainder(a, b); }
uint weft_assign_remainder(inout uint a, uint b) { return a %= b; }
)";

// Turns each `%` and `%=` in some statements into a call of the above, and keeps the lines as they
// are. One that lacks an operand is left for the compiler to report.
std::string RewriteRemainders(std::string_view statements);

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_REMAINDERS_H_
