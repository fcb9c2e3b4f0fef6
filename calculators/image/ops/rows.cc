#include "weft/calculators/image/ops/rows.h"

#include <algorithm>
#include <bit>
#include <cstring>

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

// A whole pixel. Bytes that the picture has no channel for hold anything.
HWY_INLINE int32_t WordAt(const uint8_t* pixel) {
  int32_t word;
  std::memcpy(&word, pixel, sizeof word);
  return word;
}

// The address may be outside the picture. It is read once, so it should not push a model out of
// the cache.
HWY_INLINE void Prefetch(uintptr_t address) {
  __builtin_prefetch(std::bit_cast<void*>(address), /*write=*/0, /*locality=*/0);
}

HWY_INLINE int32_t PixelOrBorder(const WarpLine& line, int x, int y) {
  const int inside_x = std::clamp(x, 0, line.width - 1),
            inside_y = std::clamp(y, 0, line.height - 1);
  if (!line.replicate && (x != inside_x || y != inside_y)) return line.border;
  const uint8_t* const pixel = line.pixels + inside_y * line.stride + inside_x * line.channels;
  uint32_t word = 0;
  for (int c = 0; c < line.channels; ++c) word |= uint32_t{pixel[c]} << 8 * c;
  return static_cast<int32_t>(word);
}

// A stretch of a warped row. Its pixels are fetched one by one, since gather instructions take
// several times as long on common processors.
struct Samples {
  static constexpr int kMost = 128;

  void Locate(const WarpLine& line, int first, int count) {
    const auto position = [](Floats along, float start, float step) {
      return hn::NearestInt(
          hn::Clamp(along * Float(step) + Float(start), Float(-(1 << 24)), Float(1 << 24)));
    };
    Floats along = hn::Iota(kFloats, first);
    for (int i = 0; i < count; i += kLanes, along += Float(kLanes)) {
      hn::StoreU(position(along, line.x, line.dx), kInts, x + i);
      hn::StoreU(position(along, line.y, line.dy), kInts, y + i);
    }
  }

  // Away from the right and bottom edges, a whole word can be read at each pixel.
  template <bool kNearest>
  void Fetch(const WarpLine line, int count) {
    const unsigned columns = std::max(line.width - 4, 0), rows = line.height - 1;
    for (int i = 0; i < count; ++i) {
      const int left = kNearest ? x[i] : x[i] >> 5, top = kNearest ? y[i] : y[i] >> 5;
      const auto fetch = [&](const auto& pixel_at) {
        top_left[i] = pixel_at(0, 0);
        if (kNearest) return;
        top_right[i] = pixel_at(1, 0);
        bottom_left[i] = pixel_at(0, 1);
        bottom_right[i] = pixel_at(1, 1);
      };
      if (static_cast<unsigned>(left) < columns && static_cast<unsigned>(top) < rows) [[likely]] {
        const uint8_t* const pixel = line.pixels + top * line.stride + left * line.channels;
        const uintptr_t next = reinterpret_cast<uintptr_t>(pixel) + line.next_line;
        Prefetch(next);
        if (!kNearest) Prefetch(next + line.stride);
        fetch([&](int right, int down) {
          return WordAt(pixel + down * line.stride + right * line.channels);
        });
      } else if (!line.replicate &&
                 (left < -1 || top < -1 || left >= line.width || top >= line.height)) {
        fetch([&](int /*right*/, int /*down*/) { return line.border; });
      } else {
        fetch([&](int right, int down) { return PixelOrBorder(line, left + right, top + down); });
      }
    }
  }

  int32_t x[kMost], y[kMost];
  int32_t top_left[kMost], top_right[kMost], bottom_left[kMost], bottom_right[kMost];
};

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

void Warp(const WarpLine& line, int width, const Planes& planes) {
  static_assert(WarpLine::kSteps == 1 << 5);
  Samples samples;
  for (int first = 0; first < width; first += Samples::kMost) {
    const int count = std::min(width - first, Samples::kMost);
    samples.Locate(line, first, count);
    const int in_vectors = (count + kLanes - 1) / kLanes * kLanes;
    line.nearest ? samples.Fetch<true>(line, in_vectors) : samples.Fetch<false>(line, in_vectors);
    for (int c = 0; c < line.channels; ++c) {
      uint8_t* const out = planes[c] + first;
      const auto channel = [c](const int32_t* pixels) {
        return hn::ShiftRightSame(Load(pixels), 8 * c) & Int(255);
      };
      if (line.nearest) {
        for (int i = 0; i < count; i += kLanes)
          StoreSaturated(channel(samples.top_left + i), out + i);
        continue;
      }
      for (int i = 0; i < count; i += kLanes) {
        const Ints across = Load(samples.x + i) & Int(31), down = Load(samples.y + i) & Int(31);
        const Ints upper =
            Between(channel(samples.top_left + i), channel(samples.top_right + i), across);
        const Ints lower =
            Between(channel(samples.bottom_left + i), channel(samples.bottom_right + i), across);
        StoreSaturated(hn::ShiftRight<10>(Between(upper, lower, down) + Int(512)), out + i);
      }
    }
  }
}

void WarpFloats(const WarpLine& line, int width, float* out) {
  Samples samples;
  float row[Samples::kMost];
  for (int first = 0; first < width; first += Samples::kMost) {
    const int count = std::min(width - first, Samples::kMost);
    samples.Locate(line, first, count);
    samples.Fetch<false>(line, (count + kLanes - 1) / kLanes * kLanes);
    for (int i = 0; i < count; i += kLanes) {
      const auto pixels = [i](const int32_t* words) {
        return hn::BitCast(kFloats, Load(words + i));
      };
      const auto between = [i](Floats a, Floats b, const int32_t* steps) {
        const Floats share = hn::ConvertTo(kFloats, Load(steps + i) & Int(31)) * Float(1.0f / 32);
        return a * (Float(1) - share) + b * share;
      };
      hn::StoreU(
          between(between(pixels(samples.top_left), pixels(samples.top_right), samples.x),
                  between(pixels(samples.bottom_left), pixels(samples.bottom_right), samples.x),
                  samples.y),
          kFloats, row + i);
    }
    std::copy_n(row, count, out + first);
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
HWY_EXPORT(Warp);
HWY_EXPORT(WarpFloats);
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
void WarpRow(const WarpLine& line, int width, const Planes& planes) {
  HWY_DYNAMIC_DISPATCH(Warp)(line, width, planes);
}
void WarpFloatRow(const WarpLine& line, int width, float* out) {
  HWY_DYNAMIC_DISPATCH(WarpFloats)(line, width, out);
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
