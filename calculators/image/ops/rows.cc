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
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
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
HWY_INLINE void StoreSaturated(Ints values, uint8_t* to) {
  hn::StoreU(hn::DemoteTo(kFewBytes, values), kFewBytes, to);
}
HWY_INLINE Floats Float(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints Int(int32_t value) { return hn::Set(kInts, value); }

HWY_INLINE Floats LumaAt(const Planes& rgb, const std::array<float, 3>& weights, int x) {
  return Load(rgb[0] + x) * Float(weights[0]) + Load(rgb[1] + x) * Float(weights[1]) +
         Load(rgb[2] + x) * Float(weights[2]);
}

// A whole pixel in each lane. Lanes that the picture has no channel for hold anything.
HWY_INLINE Ints PixelsAt(const WarpLine& line, Ints x, Ints y) {
  const Ints inside_x = hn::Clamp(x, Int(0), Int(line.width - 1));
  const Ints inside_y = hn::Clamp(y, Int(0), Int(line.height - 1));
  const Ints offset = inside_y * Int(line.stride) + inside_x * Int(line.channels);
  // The last pixels are read from further back, since nothing may follow them.
  const int last_word = (line.height - 1) * line.stride + line.width * line.channels - 4;
  const Ints start = hn::Min(offset, Int(last_word));
  const Ints words = hn::GatherOffset(kInts, reinterpret_cast<const int32_t*>(line.pixels), start);
  const Ints pixels = hn::BitCast(
      kInts, hn::BitCast(kWords, words) >> hn::BitCast(kWords, hn::ShiftLeft<3>(offset - start)));
  if (line.replicate) return pixels;
  return hn::IfThenElse(hn::And(x == inside_x, y == inside_y), pixels, Int(line.border));
}

HWY_INLINE Ints Channel(Ints pixels, int channel) {
  return hn::ShiftRightSame(pixels, 8 * channel) & Int(255);
}

// In 32nds.
HWY_INLINE Ints Between(Ints a, Ints b, Ints fraction) {
  return hn::ShiftLeft<5>(a) + (b - a) * fraction;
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

void Warp(const WarpLine& shared_line, int width, const Planes& planes) {
  static_assert(WarpLine::kSteps == 1 << 5);
  const WarpLine line = shared_line;  // Stores of bytes could otherwise change it.
  const Floats far = Float(1 << 24);
  for (int i = 0; i < width; i += kLanes) {
    const Floats along = hn::Iota(kFloats, i);
    const Ints x =
        hn::NearestInt(hn::Clamp(along * Float(line.dx) + Float(line.x), hn::Neg(far), far));
    const Ints y =
        hn::NearestInt(hn::Clamp(along * Float(line.dy) + Float(line.y), hn::Neg(far), far));
    if (line.nearest) {
      const Ints pixels = PixelsAt(line, x, y);
      for (int c = 0; c < line.channels; ++c) StoreSaturated(Channel(pixels, c), planes[c] + i);
      continue;
    }
    const Ints left = hn::ShiftRight<5>(x);
    const Ints top = hn::ShiftRight<5>(y);
    const Ints top_left = PixelsAt(line, left, top);
    const Ints top_right = PixelsAt(line, left + Int(1), top);
    const Ints bottom_left = PixelsAt(line, left, top + Int(1));
    const Ints bottom_right = PixelsAt(line, left + Int(1), top + Int(1));
    for (int c = 0; c < line.channels; ++c) {
      const Ints upper = Between(Channel(top_left, c), Channel(top_right, c), x & Int(31));
      const Ints lower = Between(Channel(bottom_left, c), Channel(bottom_right, c), x & Int(31));
      StoreSaturated(hn::ShiftRight<10>(Between(upper, lower, y & Int(31)) + Int(512)),
                     planes[c] + i);
    }
  }
}

void Luma(const Planes& rgb, const std::array<float, 3>& weights, int width, uint8_t* luma) {
  for (int x = 0; x < width; x += kLanes) {
    StoreSaturated(hn::NearestInt(LumaAt(rgb, weights, x)), luma + x);
  }
}

void Blend(const uint8_t* from, const uint8_t* to, const float* weight, int width, uint8_t* out) {
  for (int x = 0; x < width; x += kLanes) {
    const Floats share = Load(weight + x);
    StoreSaturated(
        hn::NearestInt(Load(from + x) * (Float(1) - share)) + hn::NearestInt(Load(to + x) * share),
        out + x);
  }
}

void Dim(const Planes& rgb, const std::array<float, 3>& weights, int width, float* weight) {
  for (int x = 0; x < width; x += kLanes) {
    hn::StoreU(Load(weight + x) * LumaAt(rgb, weights, x) * Float(1.0f / 255), kFloats, weight + x);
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

void Gather(const float* in, const int32_t* index, const float* weight, int taps, int count,
            float* out) {
  for (int x = 0; x < count; x += kLanes) {
    Floats sum = Float(0);
    for (int64_t at = x, tap = 0; tap < taps; ++tap, at += count) {
      sum += hn::GatherIndex(kFloats, in, hn::LoadU(kInts, index + at)) * Load(weight + at);
    }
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
HWY_EXPORT(Warp);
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
void WarpRow(const WarpLine& line, int width, const Planes& planes) {
  HWY_DYNAMIC_DISPATCH(Warp)(line, width, planes);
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
void GatherRow(const float* in, const int32_t* index, const float* weight, int taps, int count,
               float* out) {
  HWY_DYNAMIC_DISPATCH(Gather)(in, index, weight, taps, count, out);
}
void SumRows(const float* a, float a_weight, const float* b, float b_weight, int count,
             float* out) {
  HWY_DYNAMIC_DISPATCH(Sum)(a, a_weight, b, b_weight, count, out);
}
void SigmoidRow(float* row, int count) { HWY_DYNAMIC_DISPATCH(Sigmoid)(row, count); }

}  // namespace weft::internal::image
#endif  // HWY_ONCE
