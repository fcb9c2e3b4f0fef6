// GPUs differ in what they do to subnormals, NaNs and ties, and GLSL ES has no 64-bit types. So the
// hardware's floats are used only where every device is exact, and integers do the rest.

#include "weft/gpu/kernel/convert_text.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace weft::internal {
namespace {

constexpr char kWideIntegers[] = R"(
uint2 wide(uint low) { return make_uint2(low, 0u); }
uint2 shift_left(uint2 v, uint n) {
  if (n >= 32u) return make_uint2(0u, n < 64u ? v.x << (n & 31u) : 0u);
  return make_uint2(v.x << n, v.y << n | v.x >> 1u >> (31u - n));
}
uint2 shift_right(uint2 v, uint n) {
  if (n >= 32u) return wide(n < 64u ? v.y >> (n & 31u) : 0u);
  return make_uint2(v.x >> n | v.y << 1u << (31u - n), v.y >> n);
}
uint2 plus(uint2 v, uint n) { return make_uint2(v.x + n, v.y + (v.x + n < n ? 1u : 0u)); }
uint2 low_bits(uint n) { return shift_right(make_uint2(~0u, ~0u), 64u - n); }
uint2 shift_right_to_even(uint2 v, uint n) {
  if (n > 64u) return wide(0u);
  uint2 kept = shift_right(v, n);
  uint2 rest = shift_left(v, 64u - n);
  bool over_half = (rest.y << 1u | rest.x) != 0u;
  return plus(kept, rest.y >> 31u & (over_half ? 1u : kept.x));
}
)";

// A number holds any element exactly, in a uint4: a 64-bit mantissa with its top bit set, that
// bit's power of two, and a sign. An infinity or a NaN keeps its fraction, under the power SPECIAL.
constexpr char kNumbers[] = R"(
#define TOP 0x80000000u
#define SPECIAL 100000
uint4 number(uint2 m, int power, uint negative) {
  if ((m.x | m.y) == 0u) return make_uint4(0u, 0u, to_uint(-SPECIAL), negative);
  uint n = m.y != 0u ? clz(m.y) : 32u + clz(m.x);
  m = shift_left(m, n);
  return make_uint4(m.x, m.y, to_uint(power) - n, negative);
}
bool is_nan(uint4 n) { return to_int(n.z) == SPECIAL && (n.x | n.y << 1u) != 0u; }

uint4 decode_float(uint2 bits, uint exponent_bits, uint fraction_bits) {
  uint all_ones = (1u << exponent_bits) - 1u;
  uint negative = shift_right(bits, exponent_bits + fraction_bits).x;
  uint field = shift_right(bits, fraction_bits).x & all_ones;
  uint2 m = shift_left(bits, 63u - fraction_bits);
  if (field == 0u) return number(m, 1 - to_int(all_ones / 2u), negative);
  return make_uint4(m.x, m.y | TOP, field == all_ones ? to_uint(SPECIAL) : field - all_ones / 2u,
                    negative);
}
uint2 encode_float(uint4 n, uint exponent_bits, uint fraction_bits) {
  uint all_ones = (1u << exponent_bits) - 1u;
  int field = to_int(n.z) + to_int(all_ones / 2u);
  uint2 bits = shift_left(wide(all_ones), fraction_bits);
  if (is_nan(n)) {
    bits |= shift_right(make_uint2(n.x, n.y | TOP >> 1u), 63u - fraction_bits);
  } else if (field < to_int(all_ones)) {
    // The mantissa's top bit, and any carry out of the rounding, add to the exponent.
    bits = shift_right_to_even(n.xy, 63u - fraction_bits + to_uint(max(1 - field, 0))) +
           shift_left(wide(to_uint(max(field - 1, 0))), fraction_bits);
  }
  return bits | shift_left(wide(n.w), exponent_bits + fraction_bits);
}

uint4 decode_integer(uint2 bits, uint width, bool is_signed) {
  uint negative = is_signed ? shift_right(bits, width - 1u).x : 0u;
  return number(negative != 0u ? plus(~bits, 1u) & low_bits(width) : bits, 63, negative);
}
uint2 encode_integer(uint4 n, uint width, bool is_signed) {
  if (is_nan(n) || (n.w != 0u && !is_signed)) return wide(0u);
  uint2 size = is_signed ? plus(low_bits(width - 1u), n.w) : low_bits(width);
  if (to_int(n.z) < 64) {
    uint2 rounded = shift_right_to_even(n.xy, 63u - n.z);
    if (rounded.y < size.y || (rounded.y == size.y && rounded.x < size.x)) size = rounded;
  }
  return n.w != 0u ? plus(~size, 1u) & low_bits(width) : size;
}
)";

// On the bits of float32 values, with gradual underflow.
constexpr char kArithmetic[] = R"(
uint field_of(uint f) { return f >> 23u & 255u; }
uint times_power_of_two(uint f, int power) {
  uint4 n = decode_float(wide(f), 8u, 23u);
  n.z += to_uint(power);
  return encode_float(n, 8u, 23u).x;
}
uint multiply(uint a, uint b) {
  uint product = as_uint(as_float(a) * as_float(b));
  if ((a & ~TOP) == 0u || (b & ~TOP) == 0u) return product;
  if (field_of(a) != 0u && field_of(b) != 0u && field_of(product) > 1u) return product;
  if (field_of(a) == 255u || field_of(b) == 255u) return max(a & ~TOP, b & ~TOP) | ((a ^ b) & TOP);
  uint4 p = decode_float(wide(a), 8u, 23u);
  uint4 q = decode_float(wide(b), 8u, 23u);
  uint2 m = make_uint2(p.y * q.y, mul_hi(p.y, q.y));
  return encode_float(number(m, to_int(p.z + q.z) + 1, p.w ^ q.w), 8u, 23u).x;
}
uint add(uint a, uint b) {
  if (((a | b) & ~TOP) == 0u) return a & b;
  if (max(field_of(a), field_of(b)) > 63u) return as_uint(as_float(a) + as_float(b));
  float sum = as_float(times_power_of_two(a, 64)) + as_float(times_power_of_two(b, 64));
  return times_power_of_two(as_uint(sum), -64);
}
)";

bool IsFloat(ElementType type) {
  using enum ElementType;
  return type == kFloat16 || type == kFloat32 || type == kFloat64;
}

bool IsSigned(ElementType type) {
  using enum ElementType;
  return type == kInt8 || type == kChar || type == kInt16 || type == kInt32 || type == kInt64;
}

int Width(ElementType type) { return 8 * ElementSize(type); }

// The tail of a call to decode_... or encode_...
std::string Codec(ElementType type, const std::string& operand) {
  if (!IsFloat(type)) {
    return absl::Substitute("integer($0, $1u, $2)", operand, Width(type), IsSigned(type));
  }
  const int exponent_bits = Width(type) == 16 ? 5 : Width(type) == 32 ? 8 : 11;
  return absl::Substitute("float($0, $1u, $2u)", operand, exponent_bits,
                          Width(type) - 1 - exponent_bits);
}

// An expression for `operand` converted by way of a number.
std::string Exactly(ElementType from, ElementType to, const std::string& operand) {
  const std::string number = "decode_" + Codec(from, operand);
  if (to == ElementType::kBool) return absl::Substitute("wide($0.y >> 31u)", number);
  return "encode_" + Codec(to, number);
}

// The body of `uint to_float32(uint2 x)`.
std::string ToFloat32(ElementType from) {
  if (from == ElementType::kFloat32) return "return x.x;";
  if (from == ElementType::kFloat16) {
    return R"(uint size = x.x & 0x7fffu;
  float normal = as_float((size << 13u) + 0x38000000u);
  // A subnormal lacks the leading bit, and has the next exponent. This is exact for those.
  uint f = as_uint(min(normal, 2.0f * normal - 6.103515625e-5f));
  if (size >= 0x7c00u) f |= 0x7f800000u;
  return f | (x.x ^ size) << 16u;)";
  }
  if (Width(from) > 16) return "return " + Exactly(from, ElementType::kFloat32, "x") + ".x;";
  if (!IsSigned(from)) return "return as_uint(to_float(x.x));";
  return absl::Substitute("return as_uint(to_float(to_int(x.x << $0u) >> $0));", 32 - Width(from));
}

// The body of `uint2 from_float32(uint f)`.
std::string FromFloat32(ElementType to) {
  if (to == ElementType::kFloat32) return "return wide(f);";
  if (to == ElementType::kFloat16) {
    return R"(uint size = f & ~TOP;
  // Adding this power of two rounds to the last bit of a float16, even of a subnormal one.
  uint limited = min(size, 0x47800000u);
  uint sum = as_uint(as_float(limited) + as_float(max(limited & 0x7f800000u, 0x38800000u) + 0x06800000u));
  uint h = (sum >> 13u) + (sum & 0xfffu) - 0x1f800u;
  if (size > 0x7f800000u) h = 0x7e00u | (size >> 13u & 0x3ffu);
  return wide(h | (f & TOP) >> 16u);)";
  }
  if (Width(to) > 16 || to == ElementType::kBool) {
    return "return " + Exactly(ElementType::kFloat32, to, "wide(f)") + ";";
  }
  const int values = 1 << Width(to);
  // The sum leaves the rounded value in the low bits, sooner than a GPU converts to an integer.
  if (!IsSigned(to)) {
    return absl::Substitute(R"(uint size = f > 0x7f800000u ? 0u : f;  // Negative, or NaN.
  return wide(as_uint(min(as_float(size), $0.0f) + 12582912.0f) & $0u);)",
                            values - 1);
  }
  const int lowest = -values / 2;
  return absl::Substitute(R"(uint sum = as_uint(clamp(as_float(f), $0.0f, $1.0f) + 12582912.0f);
  return wide((f & ~TOP) > 0x7f800000u ? 0u : sum & $2u);)",
                          lowest, lowest + values - 1, values - 1);
}

// Defines NAME_to_float32 and NAME_from_float32.
std::string Halves(const std::string& name, ElementType from, ElementType to) {
  return absl::Substitute(
      "uint $0_to_float32(uint2 x) {\n  $1\n}\nuint2 $0_from_float32(uint f) {\n  $2\n}\n", name,
      ToFloat32(from), FromFloat32(to));
}

// Whether scaling can never meet a subnormal or a NaN, as when pixels are normalised, or else gives
// a small integer, to which their last bits make no difference.
bool StaysNormal(ElementType from, ElementType to, const raster::Conversion& conversion) {
  const auto moderate = [](float x) {
    return x == 0 || (std::abs(x) > 0x1p-60F && std::abs(x) < 0x1p60F);
  };
  const bool gives_levels = !IsFloat(to) && Width(to) <= 16 && to != ElementType::kBool;
  return (!IsFloat(from) || gives_levels) && std::ranges::all_of(conversion.scale, moderate) &&
         std::ranges::all_of(conversion.bias, moderate);
}

// Whether it scales float16 to bytes so that a subnormal gives 0, and 65536 gives what infinity
// does. Neither then needs decoding.
bool MakesPlainBytes(ElementType from, ElementType to, const raster::Conversion& conversion) {
  return from == ElementType::kFloat16 && to == ElementType::kUInt8 &&
         std::ranges::all_of(conversion.scale, [](float x) { return x >= 1 && x <= 4096; }) &&
         std::ranges::all_of(conversion.bias, [](float x) { return x == 0; });
}

}  // namespace

std::string ConversionLibrary() { return absl::StrCat(kWideIntegers, kNumbers); }

std::string PlainConversionText(const std::string& name, ElementType from, ElementType to) {
  const auto returning = [&](const std::string& value) {
    return absl::Substitute("uint2 $0(uint2 x) { return $1; }\n", name, value);
  };
  if (from == to) return returning("x");
  if (Width(from) > 16 && from != ElementType::kFloat32) return returning(Exactly(from, to, "x"));
  return Halves(name, from, to) +
         returning(absl::Substitute("$0_from_float32($0_to_float32(x))", name));
}

std::string ScaledConversionText(ElementType from, ElementType to,
                                 const raster::Conversion& conversion) {
  if (MakesPlainBytes(from, to, conversion)) {
    return R"(
uint2 convert(uint2 x, uint2 scale_and_bias, uint zero) {
  float level = min(as_float((x.x << 13u) + 0x38000000u) * as_float(scale_and_bias.x), 255.0f);
  return wide(x.x > 0x7c00u ? 0u : as_uint(level + 12582912.0f) & 255u);  // 0 if negative or NaN.
}
)";
  }
  if (StaysNormal(from, to, conversion)) {
    return absl::StrCat(Halves("convert", from, to), R"(
uint2 convert(uint2 x, uint2 scale_and_bias, uint zero) {
  uint product = as_uint(as_float(convert_to_float32(x)) * as_float(scale_and_bias.x)) ^ zero;
  return convert_from_float32(as_uint(as_float(product) + as_float(scale_and_bias.y)));
}
)");
  }
  return absl::StrCat(Halves("convert", from, to), kArithmetic, R"(
uint2 convert(uint2 x, uint2 scale_and_bias, uint zero) {
  uint f = convert_to_float32(x);
  uint result = add(multiply(f, scale_and_bias.x) ^ zero, scale_and_bias.y);
  // A NaN passes through, quietened, and a new one is the one that x86 makes.
  if ((result & ~TOP) > 0x7f800000u) result = (f & ~TOP) > 0x7f800000u ? f | 0x400000u : 0xffc00000u;
  return convert_from_float32(result);
}
)");
}

}  // namespace weft::internal
