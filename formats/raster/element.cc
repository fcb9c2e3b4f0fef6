#include "weft/formats/raster/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>
#include <utility>

namespace weft::internal::raster {
namespace {

static_assert(std::endian::native == std::endian::little, "Low bytes must come first.");

struct Half {
  uint16_t bits;
};

float FromHalf(Half half) {
  const uint32_t sign = (half.bits & 0x8000U) << 16;
  const uint32_t rest = half.bits & 0x7fffU;
  if (rest >= 0x7c00) return std::bit_cast<float>(sign | 0x7f800000U | rest << 13);
  // Scaling moves the exponent to its new bias, and normalises what was subnormal.
  return std::bit_cast<float>(sign | rest << 13) * 0x1p112F;
}

Half ToHalf(double value) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return {static_cast<uint16_t>(sign | 0x7e00)};
  if (magnitude >= 0x1p16) return {static_cast<uint16_t>(sign | 0x7c00)};
  // Rounding up out of the significand carries into the exponent, as far as infinity.
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
  const int significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return {static_cast<uint16_t>(sign | (((exponent + 14) << 10) + significand))};
}

template <typename To, typename From>
To Convert(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::same_as<From, Half>) {
    return Convert<To>(FromHalf(value));
  } else if constexpr (std::same_as<To, Half>) {
    return ToHalf(static_cast<double>(value));
  } else if constexpr (std::same_as<To, bool> || std::floating_point<To> ||
                       std::same_as<From, bool>) {
    return static_cast<To>(value);
  } else if constexpr (std::floating_point<From>) {
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return static_cast<To>(std::nearbyint(value));
  } else {
    if (std::in_range<To>(value)) return static_cast<To>(value);
    return value > 0 ? Limits::max() : Limits::min();
  }
}

// Calls visit(T{}) with the C++ type that holds `type`.
template <typename Visit>
void WithType(ElementType type, const Visit& visit) {
  using enum ElementType;
  // clang-format off
  switch (type) {
    case kNone:    return;
    case kBool:    return visit(bool{});
    case kChar:
    case kInt8:    return visit(int8_t{});
    case kInt16:   return visit(int16_t{});
    case kInt32:   return visit(int32_t{});
    case kInt64:   return visit(int64_t{});
    case kUInt8:   return visit(uint8_t{});
    case kUInt16:  return visit(uint16_t{});
    case kUInt32:  return visit(uint32_t{});
    case kUInt64:  return visit(uint64_t{});
    case kFloat16: return visit(Half{});
    case kFloat32: return visit(float{});
    case kFloat64: return visit(double{});
  }
  // clang-format on
}

}  // namespace

void ConvertElements(ElementType from, const void* src, ElementType to, void* dst, int64_t count) {
  // A file can hold any byte where it says bool.
  if (from == ElementType::kBool) from = ElementType::kUInt8;
  WithType(from, [&]<typename From>(From value) {
    WithType(to, [&]<typename To>(To result) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(&value, static_cast<const char*>(src) + i * sizeof(From), sizeof(From));
        result = Convert<To>(value);
        std::memcpy(static_cast<char*>(dst) + i * sizeof(To), &result, sizeof(To));
      }
    });
  });
}

uint64_t ToBits(double value, ElementType type) {
  uint64_t bits = 0;
  ConvertElements(ElementType::kFloat64, &value, type, &bits, 1);
  return bits;
}

double FullScale(ElementType type) {
  using enum ElementType;
  const int bits = 8 * ElementSize(type);
  if (type == kUInt8 || type == kUInt16 || type == kUInt32 || type == kUInt64) {
    return std::exp2(bits) - 1;
  }
  const bool is_signed = type == kInt8 || type == kInt16 || type == kInt32 || type == kInt64;
  return is_signed ? std::exp2(bits - 1) - 1 : 1;
}

uint64_t ConvertBits(uint64_t bits, const Pass& pass, int64_t table) {
  const Conversion& conversion = *pass.conversion;
  if (conversion.scale.empty()) {
    uint64_t result = 0;
    ConvertElements(pass.source_type, &bits, pass.type, &result, 1);
    return result;
  }
  float value = 0;
  ConvertElements(pass.source_type, &bits, ElementType::kFloat32, &value, 1);
  return ToBits(value * conversion.scale[table] + conversion.bias[table], pass.type);
}

}  // namespace weft::internal::raster
