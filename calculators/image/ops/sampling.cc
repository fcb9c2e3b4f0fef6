#include "weft/calculators/image/ops/sampling.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "calculators/image/ops/sampling.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::image::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kRowSlack> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kStepBits = Positions::kStepBits, kSteps = Positions::kSteps;

using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;

HWY_INLINE Floats Float(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints Int(int32_t value) { return hn::Set(kInts, value); }

// Stores the first `count` lanes, or all.
HWY_INLINE void StoreUpTo(Floats values, int count, float* out) {
  if (count >= kLanes) return hn::StoreU(values, kFloats, out);
  float all[kLanes];
  hn::StoreU(values, kFloats, all);
  std::copy_n(all, count, out);
}

// A pixel and the one to its right, from the low bytes up. The bytes after them hold anything.
using Pair = uint64_t;

Pair PairAtEdge(const Source& source, int left, int y) {
  Pair pair = 0;
  for (int x = left, byte = 0; x < left + 2; ++x) {
    const int column = std::clamp(x, 0, source.width - 1),
              row = std::clamp(y, 0, source.height - 1);
    const bool is_border = !source.replicate && (column != x || row != y);
    const uint8_t* const pixel =
        is_border ? reinterpret_cast<const uint8_t*>(&source.border)
                  : source.pixels + row * source.stride + column * source.pixel_bytes;
    for (int i = 0; i < source.pixel_bytes; ++i) pair |= Pair{pixel[i]} << 8 * byte++;
  }
  return pair;
}

// The four pixels around each of a stretch of positions. They are fetched pair by pair, since
// gather instructions take several times as long on common processors.
struct Neighbors {
  static constexpr int kMost = 128;

  void Fetch(const Source source, const Positions& at, int first, int count) {
    // Reading a pair must not run past the last row, and an offset must fit a lane.
    const int64_t last_pair = (source.height - 2) * source.stride +
                              int64_t{source.width} * source.pixel_bytes - int64_t{sizeof(Pair)};
    const bool has_offsets = source.height * source.stride < INT32_MAX;
    const Ints offset_end = Int(has_offsets ? static_cast<int32_t>(last_pair + 1) : INT32_MIN);
    const Ints width = Int(source.width), height = Int(source.height), one = Int(1);
    const Pair border = PairAtEdge(source, -2, -1);

    for (int i = 0; i < count; i += kLanes) {
      const Ints left = Split(&at.x[first + i], source.width, source.replicate, across + i);
      const Ints top = Split(&at.y[first + i], source.height, source.replicate, down + i);
      const Ints offset =
          top * Int(static_cast<int32_t>(source.stride)) + left * Int(source.pixel_bytes);
      const auto is_within = [](Ints value, Ints below, Ints above) {
        return hn::And(value > below, value < above);
      };
      const auto is_inside =
          hn::And(is_within(left, Int(-1), width - one), is_within(top, Int(-1), height - one));
      int32_t lanes[2][kLanes];
      if (hn::AllTrue(kInts, hn::And(is_inside, offset < offset_end))) [[likely]] {
        hn::StoreU(offset, kInts, lanes[0]);
        HWY_UNROLL(16)
        for (int lane = 0; lane < kLanes; ++lane) {
          std::memcpy(&upper[i + lane], source.pixels + lanes[0][lane], sizeof(Pair));
          std::memcpy(&lower[i + lane], source.pixels + source.stride + lanes[0][lane],
                      sizeof(Pair));
        }
      } else if (hn::AllFalse(kInts, hn::And(is_within(left, Int(-2), width),
                                             is_within(top, Int(-2), height)))) {
        std::fill_n(upper + i, kLanes, border);
        std::fill_n(lower + i, kLanes, border);
      } else {
        hn::StoreU(left, kInts, lanes[0]);
        hn::StoreU(top, kInts, lanes[1]);
        for (int lane = 0; lane < kLanes; ++lane) {
          // Where an edge is replicated, long stretches have the same neighbours.
          const int x = lanes[0][lane], y = lanes[1][lane], at_lane = i + lane;
          const bool repeats = lane > 0 && x == lanes[0][lane - 1] && y == lanes[1][lane - 1];
          upper[at_lane] = repeats ? upper[at_lane - 1] : PairAtEdge(source, x, y);
          lower[at_lane] = repeats ? lower[at_lane - 1] : PairAtEdge(source, x, y + 1);
        }
      }
    }
  }

  // As Fetch, converting just these pixels.
  void FetchYuv(const Source source, const Positions& at, int first, int count) {
    int32_t lefts[kMost], tops[kMost];
    for (int i = 0; i < count; i += kLanes) {
      hn::StoreU(Split(&at.x[first + i], source.width, source.replicate, across + i), kInts,
                 lefts + i);
      hn::StoreU(Split(&at.y[first + i], source.height, source.replicate, down + i), kInts,
                 tops + i);
    }
    FetchYuvPairs(source, lefts, tops, 0, count, upper);
    FetchYuvPairs(source, lefts, tops, 1, count, lower);
  }

  static void FetchYuvPairs(const Source& source, const int32_t* lefts, const int32_t* tops,
                            int below, int count, Pair* pairs) {
    const YuvRows yuv = *source.yuv;
    const int last_column = source.width - 1, last_row = source.height - 1;
    uint8_t luma[2 * kMost] = {}, cb[2 * kMost] = {}, cr[2 * kMost] = {};
    bool has_border = false;
    for (int i = 0; i < count; ++i) {
      int left = lefts[i], right = left + 1, y = tops[i] + below;
      if (left < 0 || left >= last_column || y < 0 || y > last_row) [[unlikely]] {
        has_border = !source.replicate;
        if (has_border && (y < 0 || y > last_row)) continue;
        left = std::clamp(left, 0, last_column);
        right = std::clamp(right, 0, last_column);
        y = std::clamp(y, 0, last_row);
      }
      const uint8_t *const lumas = yuv.luma[y], *const cbs = yuv.cb[y >> 1],
                           *const crs = yuv.cr[y >> 1];
      const int left_chroma = (left >> 1) * yuv.chroma_step,
                right_chroma = (right >> 1) * yuv.chroma_step;
      luma[2 * i] = lumas[left], luma[2 * i + 1] = lumas[right];
      cb[2 * i] = cbs[left_chroma], cb[2 * i + 1] = cbs[right_chroma];
      cr[2 * i] = crs[left_chroma], cr[2 * i + 1] = crs[right_chroma];
    }
    auto* const pixels = reinterpret_cast<uint8_t*>(pairs);
    YuvPixelsToRgbx(luma, cb, cr, yuv.weights, 2 * count, pixels);
    for (int i = 0; has_border && i < 2 * count; ++i) {
      const int x = lefts[i / 2] + i % 2, y = tops[i / 2] + below;
      if (x < 0 || x > last_column || y < 0 || y > last_row) {
        std::memcpy(pixels + 4 * i, &source.border, 4);
      }
    }
  }

  // Gives the pixel before each position, and stores the steps from there, which may be all kSteps.
  static HWY_INLINE Ints Split(const int32_t* positions, int side, bool replicate, int32_t* steps) {
    Ints position = hn::LoadU(kInts, positions), pixel = hn::ShiftRight<kStepBits>(position);
    if (replicate) {
      position = hn::Clamp(position, Int(0), Int((side - 1) * kSteps));
      pixel = hn::Min(hn::ShiftRight<kStepBits>(position), Int(side - 2));
    }
    hn::StoreU(position - hn::ShiftLeft<kStepBits>(pixel), kInts, steps);
    return pixel;
  }

  HWY_ALIGN Pair upper[kMost], lower[kMost];
  HWY_ALIGN int32_t across[kMost], down[kMost];
};

// Gives four bytes for each pixel, computed in four 16-bit lanes.
void MixBytes(const Neighbors& around, int pixel_bytes, int count, uint8_t* out) {
  constexpr hn::Repartition<int16_t, decltype(kInts)> kShorts;
  constexpr hn::Repartition<uint8_t, decltype(kInts)> kBytes;
  constexpr hn::Repartition<uint64_t, decltype(kInts)> kPairs;
  constexpr hn::Rebind<uint32_t, decltype(kPairs)> kFewWords;
  constexpr hn::Rebind<uint8_t, decltype(kShorts)> kFewBytes;
  constexpr uint8_t kNo = 0x80;
  HWY_ALIGN static constexpr uint8_t kWiden[] = {0, kNo, 1, kNo, 2,  kNo, 3,  kNo,
                                                 8, kNo, 9, kNo, 10, kNo, 11, kNo};
  HWY_ALIGN static constexpr uint8_t kSpread[] = {0, 1, 0, 1, 0, 1, 0, 1, 8, 9, 8, 9, 8, 9, 8, 9};
  const auto left_bytes = hn::LoadDup128(kBytes, kWiden), spread = hn::LoadDup128(kBytes, kSpread);
  const auto right_bytes = left_bytes + hn::Set(kBytes, pixel_bytes);
  const auto pick = [&](auto pairs, auto bytes) {
    return hn::BitCast(kShorts, hn::TableLookupBytesOr0(hn::BitCast(kBytes, pairs), bytes));
  };
  const auto steps_at = [&](const int32_t* steps) {
    return pick(
        hn::PromoteTo(kPairs, hn::Load(kFewWords, reinterpret_cast<const uint32_t*>(steps))),
        spread);
  };
  for (int i = 0; i < count; i += hn::MaxLanes(kPairs)) {
    const auto across = steps_at(around.across + i), down = steps_at(around.down + i);
    const auto in_steps = [&](const Pair* pairs) {
      const auto both = hn::Load(kPairs, pairs + i);
      const auto left = pick(both, left_bytes), right = pick(both, right_bytes);
      return hn::ShiftLeft<kStepBits>(left) + (right - left) * across;
    };
    const auto upper = in_steps(around.upper), lower = in_steps(around.lower);
    // The floor of (lower - upper) * down / kSteps. What it drops cannot affect the rounding below.
    const auto rise =
        hn::MulHigh(hn::ShiftLeft<2>(lower - upper), hn::ShiftLeft<14 - kStepBits>(down));
    const auto mixed = hn::ShiftRight<kStepBits>(upper + rise + hn::Set(kShorts, kSteps / 2));
    hn::StoreU(hn::DemoteTo(kFewBytes, mixed), kFewBytes, out + 4 * i);
  }
}

HWY_INLINE Floats Between(Floats a, Floats b, Ints steps) {
  const Floats share = hn::ConvertTo(kFloats, steps) * Float(1.0f / kSteps);
  return a * (Float(1) - share) + b * share;
}

HWY_INLINE Floats MixFloats(const Neighbors& around, int i) {
  const auto along = [&](const Pair* pairs) {
    constexpr hn::Repartition<Pair, decltype(kFloats)> kPairs;
    const Floats low = hn::BitCast(kFloats, hn::Load(kPairs, pairs + i));
    const Floats high = hn::BitCast(kFloats, hn::Load(kPairs, pairs + i + kLanes / 2));
    return Between(hn::ConcatEven(kFloats, high, low), hn::ConcatOdd(kFloats, high, low),
                   hn::Load(kInts, around.across + i));
  };
  return Between(along(around.upper), along(around.lower), hn::Load(kInts, around.down + i));
}

// A mask is mostly enlarged, and turned little. One vector from each of two rows then has the
// neighbours of all these positions. False if it does not.
HWY_INLINE bool SampleNear(const Source& source, const int32_t* x, const int32_t* y, Floats& out) {
  const int left = std::min(x[0], x[kLanes - 1]) >> kStepBits, top = y[0] >> kStepBits;
  const int right = std::max(x[0], x[kLanes - 1]) >> kStepBits;
  if (top != y[kLanes - 1] >> kStepBits || right - left >= kLanes || left < 0 || top < 0 ||
      left + kLanes >= source.width || top + 1 >= source.height) {
    return false;
  }
  const Ints across = hn::LoadU(kInts, x), fraction = Int(kSteps - 1);
  const auto lanes = hn::IndicesFromVec(kFloats, hn::ShiftRight<kStepBits>(across) - Int(left));
  const auto along = [&](int row) {
    const float* const pixels =
        reinterpret_cast<const float*>(source.pixels + row * source.stride) + left;
    return Between(hn::TableLookupLanes(hn::LoadU(kFloats, pixels), lanes),
                   hn::TableLookupLanes(hn::LoadU(kFloats, pixels + 1), lanes), across & fraction);
  };
  out = Between(along(top), along(top + 1), hn::LoadU(kInts, y) & fraction);
  return true;
}

// Keeps the first `channels` of every four bytes.
void Narrow(const uint8_t* words, int channels, int count, uint8_t* out) {
  constexpr hn::Full128<uint8_t> kBlock;
  HWY_ALIGN uint8_t order[16] = {};
  for (int word = 0; word < 4; ++word) {
    for (int c = 0; c < channels; ++c) order[word * channels + c] = 4 * word + c;
  }
  const auto kept = hn::Load(kBlock, order);
  for (int i = 0; i < count; i += 4) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(kBlock, words + 4 * i), kept), kBlock,
               out + i * channels);
  }
}

}  // namespace

void Affine(const std::array<float, 6>& m, int shift, int row, Positions& at) {
  const auto farthest = static_cast<float>(Positions::kFarthest >> shift);
  const auto fill = [&](const float* terms, int32_t* out) {
    const Floats step = Float(terms[0]),
                 start = Float(static_cast<float>(row) * terms[1] + terms[2]);
    Floats along = hn::Iota(kFloats, 0);
    for (int i = 0, count = at.count; i < count; i += kLanes, along += Float(kLanes)) {
      const Floats exact = hn::Clamp(along * step + start, Float(-farthest), Float(farthest));
      hn::StoreU(hn::ShiftLeftSame(hn::NearestInt(exact), shift), kInts, out + i);
    }
  };
  fill(&m[0], at.x.data());
  fill(&m[3], at.y.data());
}

void InPerspective(const Perspective& m, int row, Positions& at) {
  // OpenCV's sums start anew at this interval, and so decide which way a tie rounds.
  constexpr int kTile = 64;
  constexpr hn::CappedTag<double, kRowSlack> kDoubles;
  constexpr hn::Rebind<int32_t, decltype(kDoubles)> kFewInts;
  const auto all = [&](double value) { return hn::Set(kDoubles, value); };
  const auto dx = all(m[0]), dy = all(m[3]), dw = all(m[6]);
  const auto store = [&](auto steps, int32_t* out) {
    const auto near = hn::Clamp(steps, all(-Positions::kFarthest), all(Positions::kFarthest));
    hn::StoreU(hn::DemoteTo(kFewInts, hn::Round(near)), kFewInts, out);
  };
  int32_t *const xs = at.x.data(), *const ys = at.y.data();
  for (int tile = 0; tile < at.count; tile += kTile) {
    const auto start = [&](int i) { return all(m[i] * tile + m[i + 1] * row + m[i + 2]); };
    const auto x = start(0), y = start(3), w = start(6);
    auto along = hn::Iota(kDoubles, 0);
    for (int i = tile, end = std::min(at.count, tile + kTile); i < end;
         i += hn::MaxLanes(kDoubles)) {
      const auto steps = all(kSteps) / (w + dw * along);
      store((x + dx * along) * steps, xs + i);
      store((y + dy * along) * steps, ys + i);
      along += all(hn::MaxLanes(kDoubles));
    }
  }
}

void Bytes(const Source& source, const Positions& at, int channels, uint8_t* out) {
  Neighbors around;
  HWY_ALIGN uint8_t words[4 * Neighbors::kMost];
  for (int first = 0; first < at.count; first += Neighbors::kMost) {
    const int count = std::min(at.count - first, Neighbors::kMost);
    if (source.yuv != nullptr) {
      around.FetchYuv(source, at, first, count);
    } else {
      around.Fetch(source, at, first, count);
    }
    MixBytes(around, source.pixel_bytes, count, words);
    Narrow(words, channels, count, out + first * channels);
  }
}

void OneFloat(const Source& source, const Positions& at, float* out) {
  Neighbors around;
  int begin = 0;  // Of the stretch that is still to be done.
  const auto fetch_up_to = [&](int end) {
    if (begin >= end) return;
    around.Fetch(source, at, begin, end - begin);
    for (int i = 0; i < end - begin; i += kLanes) {
      StoreUpTo(MixFloats(around, i), end - begin - i, out + begin + i);
    }
    begin = end;
  };
  const int32_t *const x = at.x.data(), *const y = at.y.data();
  for (int i = 0, count = at.count; i + kLanes <= count; i += kLanes) {
    if (i - begin == Neighbors::kMost - kLanes) fetch_up_to(i);
    if (Floats near; SampleNear(source, x + i, y + i, near)) {
      fetch_up_to(i);
      hn::StoreU(near, kFloats, out + i);
      begin = i + kLanes;
    }
  }
  fetch_up_to(at.count);
}

void Scale(const uint8_t* bytes, FusedScale by, int count, float* out) {
  constexpr hn::Rebind<uint8_t, decltype(kFloats)> kFewBytes;
  for (int i = 0; i < count; i += kLanes) {
    const Floats value =
        hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(kFewBytes, bytes + i)));
    StoreUpTo((value * Float(by.high) + Float(by.bias)) + value * Float(by.low), count - i,
              out + i);
  }
}

}  // namespace weft::internal::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::image {

HWY_EXPORT(Affine);
HWY_EXPORT(InPerspective);
HWY_EXPORT(Bytes);
HWY_EXPORT(OneFloat);
HWY_EXPORT(Scale);

void LocateAffine(const std::array<float, 6>& m, int shift, int row, Positions& at) {
  HWY_DYNAMIC_DISPATCH(Affine)(m, shift, row, at);
}
void LocateInPerspective(const Perspective& m, int row, Positions& at) {
  HWY_DYNAMIC_DISPATCH(InPerspective)(m, row, at);
}
void SampleBytes(const Source& source, const Positions& at, int channels, uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(Bytes)(source, at, channels, out);
}
void SampleFloats(const Source& source, const Positions& at, float* out) {
  HWY_DYNAMIC_DISPATCH(OneFloat)(source, at, out);
}
void ScaleBytes(const uint8_t* bytes, FusedScale by, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(Scale)(bytes, by, count, out);
}

FusedScale::FusedScale(float scale, float bias)
    : high(std::bit_cast<float>(std::bit_cast<uint32_t>(scale) & ~0xffu)),
      low(scale - high),
      bias(bias) {}

void Prefetch(const Source& source, const Positions& at) {
  constexpr int64_t kLine = 64;
  const YuvRows* const yuv = source.yuv;
  const int64_t columns = std::abs(int64_t{at.x[at.count - 1]} - at.x[0]) / Positions::kSteps;
  const int64_t rows = std::abs(int64_t{at.y[at.count - 1]} - at.y[0]) / Positions::kSteps;
  const int64_t lines = columns * (yuv != nullptr ? 1 : source.pixel_bytes) / kLine + rows + 1;
  const int interval = static_cast<int>(std::max<int64_t>(at.count / lines, 1));
  for (int i = 0; i < at.count; i += interval) {
    const int x = std::clamp(at.x[i] >> Positions::kStepBits, 0, source.width - 1);
    const int top = std::clamp(at.y[i] >> Positions::kStepBits, 0, source.height - 1);
    for (const int y : {top, std::min(top + 1, source.height - 1)}) {
      if (yuv == nullptr) {
        __builtin_prefetch(source.pixels + y * source.stride + x * source.pixel_bytes);
      } else {
        __builtin_prefetch(yuv->luma[y] + x);
        __builtin_prefetch(yuv->cb[y / 2] + x / 2 * yuv->chroma_step);
        __builtin_prefetch(yuv->cr[y / 2] + x / 2 * yuv->chroma_step);
      }
    }
  }
}

}  // namespace weft::internal::image
#endif  // HWY_ONCE
