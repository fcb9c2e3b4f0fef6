#include "weft/media/video/yuv420.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "media/video/yuv420.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Levels are held in 16 bits, of which 8 are the fraction. A lane serves two neighbouring pixels.
constexpr hn::CappedTag<uint8_t, kNarrowestYuv420> kBytes;
constexpr hn::Repartition<uint16_t, decltype(kBytes)> kLevels;
constexpr hn::RebindToSigned<decltype(kLevels)> kSignedLevels;
constexpr hn::Rebind<uint8_t, decltype(kLevels)> kChromaBytes;
constexpr int kStep = hn::MaxLanes(kBytes);

using Levels = hn::Vec<decltype(kLevels)>;

struct Channels {
  Levels r, g, b;
};

HWY_INLINE Levels All(int value) { return hn::Set(kLevels, static_cast<uint16_t>(value)); }
HWY_INLINE Levels Weight(double share) { return All(std::lround(share * 65536)); }
HWY_INLINE Levels Left(Levels pairs) { return hn::ShiftLeft<8>(pairs); }
HWY_INLINE Levels Right(Levels pairs) { return hn::And(pairs, All(0xff00)); }

HWY_INLINE Channels LoadPairs(const uint8_t* pixels) {
  hn::Vec<decltype(kBytes)> r, g, b;
  hn::LoadInterleaved3(kBytes, pixels, r, g, b);
  return {hn::BitCast(kLevels, r), hn::BitCast(kLevels, g), hn::BitCast(kLevels, b)};
}

HWY_INLINE void StoreLuma(const Channels& pairs, const Channels& weights, uint8_t* to) {
  const auto luma = [&weights](Levels r, Levels g, Levels b) {
    // A half rounds, and one more makes up for what the products drop.
    return All(16 * 256 + 129) + hn::MulHigh(r, weights.r) + hn::MulHigh(g, weights.g) +
           hn::MulHigh(b, weights.b);
  };
  const Levels left = luma(Left(pairs.r), Left(pairs.g), Left(pairs.b));
  const Levels right = luma(Right(pairs.r), Right(pairs.g), Right(pairs.b));
  hn::StoreU(hn::BitCast(kBytes, hn::Or(hn::ShiftRight<8>(left), Right(right))), kBytes, to);
}

HWY_INLINE Levels MeanOfFour(Levels above, Levels below) {
  const Levels low = All(0xff);
  return hn::ShiftLeft<6>(hn::And(above, low) + hn::ShiftRight<8>(above) + hn::And(below, low) +
                          hn::ShiftRight<8>(below));
}

// `difference` may have wrapped around.
HWY_INLINE void StoreChroma(Levels difference, uint8_t* to) {
  const Levels level = hn::ShiftRight<8>(difference + All(128 * 256 + 128));
  hn::StoreU(hn::DemoteTo(kChromaBytes, hn::BitCast(kSignedLevels, level)), kChromaBytes, to);
}

}  // namespace

void ToYuv420(const uint8_t* rgb, int width, int height, LumaShares shares,
              uint8_t* const planes[3], const int pitches[3]) {
  constexpr double kLumaRange = 219.0 / 255, kHalfChromaRange = 112.0 / 255;
  const double red = shares.red, blue = shares.blue, green = 1 - red - blue;
  const auto weights = [](double scale, double r, double g, double b) {
    return Channels{Weight(scale * r), Weight(scale * g), Weight(scale * b)};
  };
  const Channels y = weights(kLumaRange, red, green, blue);
  const Channels u = weights(kHalfChromaRange / (1 - blue), red, green, 1 - blue);
  const Channels v = weights(kHalfChromaRange / (1 - red), 1 - red, green, blue);
  for (int64_t row = 0; row < height; row += 2) {
    uint8_t* const y_above = planes[0] + row * pitches[0];
    uint8_t* const y_below = y_above + pitches[0];
    uint8_t* const u_row = planes[1] + row / 2 * pitches[1];
    uint8_t* const v_row = planes[2] + row / 2 * pitches[2];
    for (int next = 0; next < width; next += kStep) {
      const int x = std::min(next, width - kStep);  // The last step may overlap the one before.
      const Channels above = LoadPairs(rgb + 3 * (row * width + x));
      const Channels below = LoadPairs(rgb + 3 * ((row + 1) * width + x));
      StoreLuma(above, y, y_above + x);
      StoreLuma(below, y, y_below + x);
      const Levels r = MeanOfFour(above.r, below.r), g = MeanOfFour(above.g, below.g),
                   b = MeanOfFour(above.b, below.b);
      StoreChroma(hn::MulHigh(b, u.b) - hn::MulHigh(r, u.r) - hn::MulHigh(g, u.g), u_row + x / 2);
      StoreChroma(hn::MulHigh(r, v.r) - hn::MulHigh(g, v.g) - hn::MulHigh(b, v.b), v_row + x / 2);
    }
  }
}

}  // namespace weft::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal {

HWY_EXPORT(ToYuv420);

void RgbToYuv420(const uint8_t* rgb, int width, int height, LumaShares shares,
                 uint8_t* const planes[3], const int pitches[3]) {
  HWY_DYNAMIC_DISPATCH(ToYuv420)(rgb, width, height, shares, planes, pitches);
}

}  // namespace weft::internal
#endif  // HWY_ONCE
