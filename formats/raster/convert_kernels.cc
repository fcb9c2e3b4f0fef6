// A row is widened to float32, scaled, and narrowed again. Vectors do what they can do exactly, and
// leave the rest to element.h.

#include <algorithm>
#include <concepts>
#include <limits>
#include <utility>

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
constexpr bool kExactHalves = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3_DL ||
                              (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64);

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

// The low bits of the sum are those of the rounded integer.
template <typename T>
HWY_INLINE hn::Vec<Ints> Rounded(hn::Vec<Floats> values) {
  const Floats d;
  const auto capped = hn::Min(values, hn::Set(d, std::numeric_limits<T>::max()));
  if constexpr (std::unsigned_integral<T>) {
    values = hn::IfThenElseZero(hn::Gt(values, hn::Zero(d)), capped);  // False for NaN.
  } else {
    values = hn::IfThenZeroElse(hn::IsNaN(values),
                                hn::Max(capped, hn::Set(d, std::numeric_limits<T>::min())));
  }
  return hn::BitCast(Ints(), hn::Add(values, hn::Set(d, 0x1.8p23F)));
}

// Stores as many vectors as it takes to fill one of integers, or else one. `next` gives each.
template <typename T, typename Next>
HWY_INLINE void StoreNext(const Next& next, T* to) {
  const hn::Repartition<uint16_t, Floats> halves;
  const auto next_two = [&]<typename U>(U) HWY_ATTR {
    const auto low = hn::BitCast(halves, Rounded<U>(next()));
    return hn::ConcatEven(halves, hn::BitCast(halves, Rounded<U>(next())), low);
  };
  if constexpr (std::same_as<T, float>) {
    hn::StoreU(next(), Floats(), to);
  } else if constexpr (!std::integral<T>) {
    const hn::Rebind<T, Floats> d;
    hn::StoreU(hn::DemoteTo(d, next()), d, to);
  } else if constexpr (sizeof(T) == 2) {
    hn::StoreU(next_two(T{}), halves, reinterpret_cast<uint16_t*>(to));
  } else {
    const hn::Repartition<uint8_t, Floats> bytes;
    const auto low = hn::BitCast(bytes, next_two(T{}));
    hn::StoreU(hn::ConcatEven(bytes, hn::BitCast(bytes, next_two(T{})), low), bytes,
               reinterpret_cast<uint8_t*>(to));
  }
}

template <int64_t kCount, typename T>
HWY_INLINE void PrefetchLines(const T* first, int64_t ahead) {
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount * sizeof(T); i += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const std::byte*>(first) + ahead + i);
  }
}

// Returns how many elements it did: all, unless they fill no vector. The last vector reaches back.
template <typename From, typename To>
HWY_FLATTEN int64_t ConvertVectors(const From* src, To* dst, int64_t count, RowTerms terms,
                                   Index ahead) {
  const Floats d;
  const int64_t lanes = hn::Lanes(d), step = lanes * (std::integral<To> ? 4 / sizeof(To) : 1);
  if (count < step) return 0;
  const auto run = [=](const auto& scaled) HWY_ATTR {
    const auto convert = [=](int64_t i) HWY_ATTR {
      const auto next = [&]() HWY_ATTR {
        const int64_t at = std::exchange(i, i + lanes);
        return scaled(LoadAsFloats(src + at), at);
      };
      StoreNext(next, dst + i);
    };
    constexpr int64_t kGroup = kCacheLine / std::min(sizeof(From), sizeof(To));
    int64_t i = 0;
    for (; i + kGroup <= count; i += kGroup) {
      PrefetchLines<kGroup>(src + i, ahead.src);
      PrefetchLines<kGroup>(dst + i, ahead.dst);
#pragma GCC unroll 4
      for (int64_t j = 0; j < kGroup; j += step) convert(i + j);
    }
    for (; i < count; i += step) convert(std::min(i, count - step));
  };
  using Values = hn::Vec<Floats>;
  if (terms.scale == nullptr) {
    run([](Values values, int64_t) HWY_ATTR { return values; });
  } else if (terms.per_element) {
    run([=](Values values, int64_t i) HWY_ATTR {
      return hn::Add(hn::Mul(values, hn::LoadU(d, terms.scale + i)), hn::LoadU(d, terms.bias + i));
    });
  } else {
    const float scale = *terms.scale, bias = *terms.bias;
    run([=](Values values, int64_t)
            HWY_ATTR { return hn::Add(hn::Mul(values, hn::Set(d, scale)), hn::Set(d, bias)); });
  }
  return count;
}

// In one step, for the pairs of types that pictures and models have.
bool ConvertDirectly(ElementType from, const std::byte* src, ElementType to, std::byte* dst,
                     int64_t count, RowTerms terms, Index ahead) {
  const auto run = [&]<typename From, typename To>(From, To) {
    return ConvertVectors(reinterpret_cast<const From*>(src), reinterpret_cast<To*>(dst), count,
                          terms, ahead);
  };
  if (from == kFloat32) return WithLanes(to, [&](auto lane) { return run(float{}, lane); }) > 0;
  if (kExactHalves && from == kUInt8 && to == kFloat16) return run(uint8_t{}, hwy::float16_t{}) > 0;
  if (kExactHalves && from == kFloat16 && to == kUInt8) return run(hwy::float16_t{}, uint8_t{}) > 0;
  return false;
}

void Widen(ElementType from, const std::byte* src, float* dst, int64_t count, RowTerms terms,
           Index ahead) {
  const int64_t done = WithLanes(from, [&]<typename T>(T) {
    return ConvertVectors(reinterpret_cast<const T*>(src), dst, count, terms, ahead);
  });
  if (done == count) return;
  ConvertElements(from, src + done * ElementSize(from), kFloat32, dst + done, count - done);
  if (terms.scale == nullptr) return;
  for (int64_t i = done; i < count; ++i) {
    const int64_t term = terms.per_element ? i : 0;
    dst[i] = dst[i] * terms.scale[term] + terms.bias[term];
  }
}

void Narrow(const float* src, ElementType to, std::byte* dst, int64_t count, Index ahead) {
  const int64_t done = WithLanes(to, [&]<typename T>(T) {
    return ConvertVectors(src, reinterpret_cast<T*>(dst), count, {}, ahead);
  });
  if (done == count) return;
  ConvertElements(kFloat32, src + done, to, dst + done * ElementSize(to), count - done);
}

}  // namespace

void Convert(ElementType from, const std::byte* src, ElementType to, std::byte* dst, int64_t count,
             const RowTerms& terms, Index ahead) {
  const bool scaled = terms.scale != nullptr;
  if (to == kFloat32) return Widen(from, src, reinterpret_cast<float*>(dst), count, terms, ahead);
  if (ConvertDirectly(from, src, to, dst, count, terms, ahead)) return;
  if (!scaled && from == kFloat32)
    return Narrow(reinterpret_cast<const float*>(src), to, dst, count, ahead);
  // Wide types would lose bits on the way through float32.
  if (!scaled && ElementSize(from) > 2) return ConvertElements(from, src, to, dst, count);
  HWY_ALIGN float floats[kMaxConvertRow];
  Widen(from, src, floats, count, terms, {.src = ahead.src});
  Narrow(floats, to, dst, count, {.dst = ahead.dst});
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(Convert);

void ConvertRow(ElementType from, const std::byte* src, ElementType to, std::byte* dst,
                int64_t count, const RowTerms& terms, Index ahead) {
  HWY_DYNAMIC_DISPATCH(Convert)(from, src, to, dst, count, terms, ahead);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
