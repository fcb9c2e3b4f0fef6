#include "weft/formats/memory/yuv_rows.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/memory/yuv_rows.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A lane of 16 bits serves two neighbouring pixels.
constexpr hn::CappedTag<uint8_t, kYuvPixelsAtOnce> kSamples;
constexpr hn::Repartition<int16_t, decltype(kSamples)> kTerms;
constexpr hn::RebindToUnsigned<decltype(kTerms)> kSamplePairs;
constexpr hn::Rebind<uint8_t, decltype(kTerms)> kFewSamples;
constexpr int kPixels = hn::MaxLanes(kSamples);

using Samples = hn::Vec<decltype(kSamples)>;
using Terms = hn::Vec<decltype(kTerms)>;

HWY_INLINE Terms Term(int value) { return hn::Set(kTerms, static_cast<int16_t>(value)); }
HWY_INLINE Terms Evens(Samples samples) { return hn::And(hn::BitCast(kTerms, samples), Term(255)); }
HWY_INLINE Terms Odds(Samples samples) {
  return hn::BitCast(kTerms, hn::ShiftRight<8>(hn::BitCast(kSamplePairs, samples)));
}

struct Tint {
  Terms red, green, blue;
};

struct Colors {
  Samples red, green, blue;
};

class Mixer {
 public:
  HWY_INLINE explicit Mixer(const YuvWeights& weights)
      : black_(Term(weights.black)),
        gain_(Term(weights.gain)),
        red_by_cr_(Term(weights.by_cr[0])),
        green_by_cb_(Term(weights.by_cb[1])),
        green_by_cr_(Term(weights.by_cr[1])),
        blue_by_cb_(Term(weights.by_cb[2])) {}

  HWY_INLINE Tint TintOf(Terms cb, Terms cr) const {
    cb = hn::ShiftLeft<8>(cb - Term(128));
    cr = hn::ShiftLeft<8>(cr - Term(128));
    return {hn::MulHigh(cr, red_by_cr_),
            hn::MulHigh(cb, green_by_cb_) + hn::MulHigh(cr, green_by_cr_),
            hn::MulHigh(cb, blue_by_cb_)};
  }

  // The tints are those of the even and of the odd pixels.
  HWY_INLINE Colors Mix(Samples luma, const Tint& even, const Tint& odd) const {
    const Terms even_light = LightOf(Evens(luma)), odd_light = LightOf(Odds(luma));
    return {Join(even_light + even.red, odd_light + odd.red),
            Join(even_light + even.green, odd_light + odd.green),
            Join(even_light + even.blue, odd_light + odd.blue)};
  }

 private:
  HWY_INLINE Terms LightOf(Terms luma) const {
    return hn::MulHigh(hn::ShiftLeft<7>(luma - black_), gain_) + Term(YuvWeights::kRounding);
  }
  static HWY_INLINE Terms LevelOf(Terms sum) {
    return hn::Clamp(hn::ShiftRight<5>(sum), Term(0), Term(255));
  }
  static HWY_INLINE Samples Join(Terms even, Terms odd) {
    return hn::BitCast(kSamples, hn::Or(LevelOf(even), hn::ShiftLeft<8>(LevelOf(odd))));
  }

  Terms black_, gain_, red_by_cr_, green_by_cb_, green_by_cr_, blue_by_cb_;
};

HWY_INLINE Tint TintAt(const Mixer& mixer, const uint8_t* cb, const uint8_t* cr, int step) {
  if (step == 1) {
    return mixer.TintOf(hn::PromoteTo(kTerms, hn::LoadU(kFewSamples, cb)),
                        hn::PromoteTo(kTerms, hn::LoadU(kFewSamples, cr)));
  }
  const Samples both = hn::LoadU(kSamples, std::min(cb, cr));
  return cb < cr ? mixer.TintOf(Evens(both), Odds(both)) : mixer.TintOf(Odds(both), Evens(both));
}

HWY_INLINE void StoreRgb(const Mixer& mixer, const uint8_t* luma, const Tint& tint, uint8_t* rgb) {
  const Colors colors = mixer.Mix(hn::LoadU(kSamples, luma), tint, tint);
  hn::StoreInterleaved3(colors.red, colors.green, colors.blue, kSamples, rgb);
}

}  // namespace

void RowToRgb(const YuvRows& rows, int y, int width, uint8_t* rgb) {
  const Mixer mixer(rows.weights);
  const uint8_t *const luma = rows.luma[y], *const cb = rows.cb[y / 2], *const cr = rows.cr[y / 2];
  const int step = rows.chroma_step;
  int x = 0;
  for (; x + kPixels <= width; x += kPixels) {
    const int at = x / 2 * step;
    StoreRgb(mixer, luma + x, TintAt(mixer, cb + at, cr + at, step), rgb + 3 * x);
  }
  if (x == width) return;
  uint8_t rest[3][kPixels] = {}, rest_rgb[3 * kPixels];
  for (int i = 0; x + i < width; ++i) {
    rest[0][i] = luma[x + i];
    rest[1][i / 2] = cb[(x + i) / 2 * step];
    rest[2][i / 2] = cr[(x + i) / 2 * step];
  }
  StoreRgb(mixer, rest[0], TintAt(mixer, rest[1], rest[2], 1), rest_rgb);
  std::copy_n(rest_rgb, 3 * (width - x), rgb + 3 * x);
}

void PixelsToRgbx(const uint8_t* luma, const uint8_t* cb, const uint8_t* cr,
                  const YuvWeights& weights, int count, uint8_t* rgbx) {
  const Mixer mixer(weights);
  for (int i = 0; i < count; i += kPixels) {
    const Samples blues = hn::LoadU(kSamples, cb + i), reds = hn::LoadU(kSamples, cr + i);
    const Colors colors =
        mixer.Mix(hn::LoadU(kSamples, luma + i), mixer.TintOf(Evens(blues), Evens(reds)),
                  mixer.TintOf(Odds(blues), Odds(reds)));
    hn::StoreInterleaved4(colors.red, colors.green, colors.blue, colors.blue, kSamples,
                          rgbx + 4 * i);
  }
}

}  // namespace weft::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal {

HWY_EXPORT(RowToRgb);
HWY_EXPORT(PixelsToRgbx);

void YuvRowToRgb(const YuvRows& rows, int y, int width, uint8_t* rgb) {
  HWY_DYNAMIC_DISPATCH(RowToRgb)(rows, y, width, rgb);
}

void YuvPixelsToRgbx(const uint8_t* luma, const uint8_t* cb, const uint8_t* cr,
                     const YuvWeights& weights, int count, uint8_t* rgbx) {
  HWY_DYNAMIC_DISPATCH(PixelsToRgbx)(luma, cb, cr, weights, count, rgbx);
}

}  // namespace weft::internal
#endif  // HWY_ONCE
