// A row is widened to float32, scaled, and narrowed again. Vectors do what they can do exactly, and
// leave the rest to element.h.

#include <concepts>
#include <limits>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/element.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/convert_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using enum ElementType;
using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;

// Elsewhere Highway emulates float16, without infinities or rounding.
constexpr bool kExactHalves =
    HWY_TARGET == HWY_AVX2 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64);

// Returns run(T{}) for the lane type of `type`, or 0 if vectors do not handle it.
template <typename Run>
int64_t WithLanes(ElementType type, const Run& run) {
  if (type == kFloat32) return run(float{});
  if (type == kUInt8) return run(uint8_t{});
  if (type == kInt8) return run(int8_t{});
  if (type == kUInt16) return run(uint16_t{});
  if (type == kInt16) return run(int16_t{});
  if (type == kFloat16 && kExactHalves) return run(hwy::float16_t{});
  return 0;
}

template <typename T>
HWY_INLINE hn::Vec<Floats> LoadAsFloats(const T* from) {
  const auto lanes = hn::LoadU(hn::Rebind<T, Floats>(), from);
  if constexpr (std::same_as<T, float>) {
    return lanes;
  } else if constexpr (std::integral<T>) {
    return hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), lanes));
  } else {
    return hn::PromoteTo(Floats(), lanes);
  }
}

template <typename T>
HWY_INLINE void StoreFloats(hn::Vec<Floats> values, T* to) {
  const hn::Rebind<T, Floats> d;
  if constexpr (std::same_as<T, float>) {
    hn::StoreU(values, d, to);
  } else if constexpr (std::integral<T>) {
    values = hn::IfThenZeroElse(hn::IsNaN(values), values);
    values = hn::Max(values, hn::Set(Floats(), std::numeric_limits<T>::min()));
    values = hn::Min(values, hn::Set(Floats(), std::numeric_limits<T>::max()));
    hn::StoreU(hn::DemoteTo(d, hn::NearestInt(values)), d, to);
  } else {
    hn::StoreU(hn::DemoteTo(d, values), d, to);
  }
}

// These two return how many elements they did.
template <typename T>
int64_t WidenVectors(const T* src, float* dst, int64_t count, RowTerms terms) {
  const Floats d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t whole = count - count % lanes;
  if (terms.scale == nullptr) {
    for (int64_t i = 0; i < whole; i += lanes) hn::StoreU(LoadAsFloats(src + i), d, dst + i);
  } else if (terms.per_element) {
    for (int64_t i = 0; i < whole; i += lanes) {
      const auto scaled = hn::Mul(LoadAsFloats(src + i), hn::LoadU(d, terms.scale + i));
      hn::StoreU(hn::Add(scaled, hn::LoadU(d, terms.bias + i)), d, dst + i);
    }
  } else {
    const auto scale = hn::Set(d, *terms.scale);
    const auto bias = hn::Set(d, *terms.bias);
    for (int64_t i = 0; i < whole; i += lanes) {
      hn::StoreU(hn::Add(hn::Mul(LoadAsFloats(src + i), scale), bias), d, dst + i);
    }
  }
  return whole;
}

template <typename T>
int64_t NarrowVectors(const float* src, T* dst, int64_t count) {
  const int64_t lanes = hn::Lanes(Floats());
  const int64_t whole = count - count % lanes;
  for (int64_t i = 0; i < whole; i += lanes) StoreFloats(hn::LoadU(Floats(), src + i), dst + i);
  return whole;
}

void Widen(ElementType from, const std::byte* src, float* dst, int64_t count, RowTerms terms) {
  const int64_t done = WithLanes(from, [&]<typename T>(T) {
    return WidenVectors(reinterpret_cast<const T*>(src), dst, count, terms);
  });
  if (done == count) return;
  ConvertElements(from, src + done * ElementSize(from), kFloat32, dst + done, count - done);
  if (terms.scale == nullptr) return;
  for (int64_t i = done; i < count; ++i) {
    const int64_t term = terms.per_element ? i : 0;
    dst[i] = dst[i] * terms.scale[term] + terms.bias[term];
  }
}

void Narrow(const float* src, ElementType to, std::byte* dst, int64_t count) {
  const int64_t done = WithLanes(
      to, [&]<typename T>(T) { return NarrowVectors(src, reinterpret_cast<T*>(dst), count); });
  if (done == count) return;
  ConvertElements(kFloat32, src + done, to, dst + done * ElementSize(to), count - done);
}

}  // namespace

void Convert(ElementType from, const std::byte* src, ElementType to, std::byte* dst, int64_t count,
             const RowTerms& terms) {
  const bool scaled = terms.scale != nullptr;
  if (to == kFloat32) return Widen(from, src, reinterpret_cast<float*>(dst), count, terms);
  if (!scaled && from == kFloat32)
    return Narrow(reinterpret_cast<const float*>(src), to, dst, count);
  // Wide types would lose bits on the way through float32.
  if (!scaled && ElementSize(from) > 2) return ConvertElements(from, src, to, dst, count);
  HWY_ALIGN float floats[kMaxConvertRow];
  Widen(from, src, floats, count, terms);
  Narrow(floats, to, dst, count);
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(Convert);

void ConvertRow(ElementType from, const std::byte* src, ElementType to, std::byte* dst,
                int64_t count, const RowTerms& terms) {
  HWY_DYNAMIC_DISPATCH(Convert)(from, src, to, dst, count, terms);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
