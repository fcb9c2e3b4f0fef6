#include "weft/calculators/image/ops/rows.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "calculators/image/ops/rows.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::image::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kRowSlack> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::Rebind<uint8_t, decltype(kFloats)> kFewBytes;
constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kByteLanes = hn::MaxLanes(kBytes);

using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;

HWY_INLINE Floats Load(const uint8_t* from) {
  return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(kFewBytes, from)));
}
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE Ints Load(const int32_t* from) { return hn::LoadU(kInts, from); }
HWY_INLINE void StoreSaturated(Ints values, uint8_t* to) {
  hn::StoreU(hn::DemoteTo(kFewBytes, values), kFewBytes, to);
}
HWY_INLINE Floats Float(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints Int(int32_t value) { return hn::Set(kInts, value); }

// From 0 to 1, and 0 for NaN.
HWY_INLINE Floats Share(const float* from) {
  return hn::IfThenElseZero(Load(from) > Float(0), hn::Min(Load(from), Float(1)));
}

HWY_INLINE Floats LumaAt(const Planes& rgb, const std::array<float, 3>& weights, int x) {
  return Load(rgb[0] + x) * Float(weights[0]) + Load(rgb[1] + x) * Float(weights[1]) +
         Load(rgb[2] + x) * Float(weights[2]);
}

HWY_INLINE Floats PickEach(const float* in, const int32_t* index) {
  float picked[kLanes];
  HWY_UNROLL(16)
  for (int lane = 0; lane < kLanes; ++lane) picked[lane] = in[index[lane]];
  return Load(picked);
}

// One vector of `in` holds them all.
HWY_INLINE Floats PickNear(const float* in, const int32_t* index) {
  return hn::TableLookupLanes(Load(in + index[0]),
                              hn::IndicesFromVec(kFloats, Load(index) - Int(index[0])));
}

}  // namespace

void Split(const uint8_t* pixels, int channels, int width, const Planes& planes) {
  int x = 0;
  for (; channels >= 3 && x + kByteLanes <= width; x += kByteLanes) {
    hn::Vec<decltype(kBytes)> r, g, b, a;
    if (channels == 3) {
      hn::LoadInterleaved3(kBytes, pixels + 3 * x, r, g, b);
    } else {
      hn::LoadInterleaved4(kBytes, pixels + 4 * x, r, g, b, a);
      hn::StoreU(a, kBytes, planes[3] + x);
    }
    hn::StoreU(r, kBytes, planes[0] + x);
    hn::StoreU(g, kBytes, planes[1] + x);
    hn::StoreU(b, kBytes, planes[2] + x);
  }
  if (channels == 1) return void(std::copy_n(pixels, width, planes[0]));
  for (; x < width; ++x) {
    for (int c = 0; c < channels; ++c) planes[c][x] = pixels[x * channels + c];
  }
}

void Join(const Planes& planes, int channels, int width, uint8_t* pixels) {
  int x = 0;
  for (; channels >= 3 && x + kByteLanes <= width; x += kByteLanes) {
    const auto r = hn::LoadU(kBytes, planes[0] + x);
    const auto g = hn::LoadU(kBytes, planes[1] + x);
    const auto b = hn::LoadU(kBytes, planes[2] + x);
    if (channels == 3) {
      hn::StoreInterleaved3(r, g, b, kBytes, pixels + 3 * x);
    } else {
      hn::StoreInterleaved4(r, g, b, hn::LoadU(kBytes, planes[3] + x), kBytes, pixels + 4 * x);
    }
  }
  if (channels == 1) return void(std::copy_n(planes[0], width, pixels));
  for (; x < width; ++x) {
    for (int c = 0; c < channels; ++c) pixels[x * channels + c] = planes[c][x];
  }
}

void Steady(const float* mask, const float* previous, float ratio, int count, float* out) {
  const auto steady = [&](auto lanes, int at) {
    const auto all = [lanes](float value) { return hn::Set(lanes, value); };
    const auto now = hn::LoadU(lanes, mask + at), x = (now - all(0.5)) * (now - all(0.5));
    auto certainty = all(0);
    for (int i = kCertainty.size() - 1; i >= 0; --i)
      certainty = (certainty + all(kCertainty[i])) * x;
    const auto share = (all(1) - hn::Min(certainty, all(1))) * all(ratio);
    hn::StoreU(now + (hn::LoadU(lanes, previous + at) - now) * share, lanes, out + at);
  };
  int at = 0;
  for (; at + kLanes <= count; at += kLanes) steady(kFloats, at);
  for (; at < count; ++at) steady(hn::CappedTag<float, 1>(), at);
}

void Luma(const Planes& rgb, const std::array<float, 3>& weights, int width, uint8_t* luma) {
  for (int x = 0; x < width; x += kLanes) {
    StoreSaturated(hn::NearestInt(LumaAt(rgb, weights, x)), luma + x);
  }
}

void Blend(const uint8_t* from, const uint8_t* to, const float* weight, int width, uint8_t* out) {
  for (int x = 0; x < width; x += kLanes) {
    const Floats share = Share(weight + x);
    StoreSaturated(
        hn::NearestInt(Load(from + x) * (Float(1) - share)) + hn::NearestInt(Load(to + x) * share),
        out + x);
  }
}

void Dim(const Planes& rgb, const std::array<float, 3>& weights, int width, float* weight) {
  for (int x = 0; x < width; x += kLanes) {
    hn::StoreU(Share(weight + x) * LumaAt(rgb, weights, x) * Float(1.0f / 255), kFloats,
               weight + x);
  }
}

void Sobel(const uint8_t* above, const uint8_t* row, const uint8_t* below, int width,
           uint8_t* out) {
  for (int x = 0; x < width; x += kLanes) {
    const Floats falling = Load(below + x + 2) - Load(above + x);
    const Floats rising = Load(above + x + 2) - Load(below + x);
    const Floats across = falling + rising + Float(2) * (Load(row + x + 2) - Load(row + x));
    const Floats down = falling - rising + Float(2) * (Load(below + x + 1) - Load(above + x + 1));
    StoreSaturated(hn::NearestInt(hn::Sqrt(across * across + down * down)), out + x);
  }
}

void Gather(const float* in, const RowTaps& taps, int count, float* out) {
  const int32_t* const index = taps.index.data();
  const float* const weight = taps.weight.data();
  const int64_t pitch = count + kRowSlack, end = std::ssize(taps.index);
  if (taps.is_stretch) {
    for (int x = 0; x < count; x += kLanes) {
      hn::StoreU(PickNear(in, index + x) * Load(weight + x) +
                     PickNear(in, index + pitch + x) * Load(weight + pitch + x),
                 kFloats, out + x);
    }
    return;
  }
  for (int x = 0; x < count; x += kLanes) {
    Floats sum = Float(0);
    for (int64_t at = x; at < end; at += pitch) sum += PickEach(in, index + at) * Load(weight + at);
    hn::StoreU(sum, kFloats, out + x);
  }
}

void Sum(const float* a, float a_weight, const float* b, float b_weight, int count, float* out) {
  int x = 0;
  for (; x + kLanes <= count; x += kLanes) {
    hn::StoreU(Load(a + x) * Float(a_weight) + Load(b + x) * Float(b_weight), kFloats, out + x);
  }
  for (; x < count; ++x) out[x] = a[x] * a_weight + b[x] * b_weight;
}

void Sigmoid(float* row, int count) {
  for (int x = 0; x < count; x += kLanes) {
    const Floats exponent = hn::Clamp(hn::Neg(Load(row + x)), Float(-80), Float(80));
    hn::StoreU(Float(1) / (Float(1) + hn::Exp(kFloats, exponent)), kFloats, row + x);
  }
}

}  // namespace weft::internal::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::image {

HWY_EXPORT(Split);
HWY_EXPORT(Join);
HWY_EXPORT(Steady);
HWY_EXPORT(Luma);
HWY_EXPORT(Blend);
HWY_EXPORT(Dim);
HWY_EXPORT(Sobel);
HWY_EXPORT(Gather);
HWY_EXPORT(Sum);
HWY_EXPORT(Sigmoid);

void SplitRow(const uint8_t* pixels, int channels, int width, const Planes& planes) {
  HWY_DYNAMIC_DISPATCH(Split)(pixels, channels, width, planes);
}
void JoinRow(const Planes& planes, int channels, int width, uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(Join)(planes, channels, width, pixels);
}
void SteadyRow(const float* mask, const float* previous, float ratio, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(Steady)(mask, previous, ratio, count, out);
}
void LumaRow(const Planes& rgb, const std::array<float, 3>& weights, int width, uint8_t* luma) {
  HWY_DYNAMIC_DISPATCH(Luma)(rgb, weights, width, luma);
}
void BlendRow(const uint8_t* from, const uint8_t* to, const float* weight, int width,
              uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(Blend)(from, to, weight, width, out);
}
void DimRow(const Planes& rgb, const std::array<float, 3>& weights, int width, float* weight) {
  HWY_DYNAMIC_DISPATCH(Dim)(rgb, weights, width, weight);
}
void SobelRow(const uint8_t* above, const uint8_t* row, const uint8_t* below, int width,
              uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(Sobel)(above, row, below, width, out);
}
void GatherRow(const float* in, const RowTaps& taps, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(Gather)(in, taps, count, out);
}
void SumRows(const float* a, float a_weight, const float* b, float b_weight, int count,
             float* out) {
  HWY_DYNAMIC_DISPATCH(Sum)(a, a_weight, b, b_weight, count, out);
}
void SigmoidRow(float* row, int count) { HWY_DYNAMIC_DISPATCH(Sigmoid)(row, count); }

}  // namespace weft::internal::image
#endif  // HWY_ONCE
