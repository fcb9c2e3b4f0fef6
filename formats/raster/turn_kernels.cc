#include <algorithm>

#include "weft/formats/raster/cpu_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/turn_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each 16 bytes of the vector are from a column that is kSide further on.
template <int kSide, typename D>
HWY_INLINE hn::Vec<D> LoadColumns(D d, const uint8_t* src, const uint8_t* next,
                                  const int64_t* columns) {
  if constexpr (hn::MaxLanes(d) == kVectorBytes) {
    __builtin_prefetch(next + *columns);
    return hn::LoadU(d, src + *columns);
  } else {
    const hn::Half<D> half;
    return hn::Combine(
        d, LoadColumns<kSide>(half, src, next, columns + kSide * hn::MaxLanes(half) / kVectorBytes),
        LoadColumns<kSide>(half, src, next, columns));
  }
}

// Items of three bytes are turned in lanes of four.
struct Triples {
  // A load has four bytes too many. All but a column's first take those from before their items.
  static constexpr int kEarly = 4;

  template <typename D>
  static HWY_INLINE hn::Vec<D> Spreading(D d, int early) {
    return hn::Add(hn::LoadDup128(d, kSpreadTriples), hn::Set(d, early));
  }

  template <typename D>
  static HWY_INLINE void Store(D d, hn::Vec<D> spread, uint8_t* to) {
    const auto in_lanes = hn::TableLookupBytes(spread, hn::LoadDup128(d, kPackTriples));
    // The same numbers then close the gaps between the lanes, as indices of words.
    const hn::Repartition<int32_t, D> words;
    const auto picks =
        hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint8_t, decltype(words)>(), kPackTriples));
    const auto places =
        hn::IndicesFromVec(words, hn::And(picks, hn::Set(words, hn::MaxLanes(words) - 1)));
    const auto packed = hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(words, in_lanes), places));
    const hn::Half<D> half;
    const hn::Half<decltype(half)> quarter;
    hn::StoreU(hn::LowerHalf(half, packed), half, to);
    hn::StoreU(hn::LowerHalf(quarter, hn::UpperHalf(half, packed)), quarter,
               to + hn::MaxLanes(half));
  }
};

// Turns squares of 16 bytes a side, as many at once as a vector holds.
template <typename T, int kItem, int kBytes>
HWY_FLATTEN void Turn(const TurnedTile& tile, const std::byte* src, std::byte* dst, Index ahead) {
  constexpr hn::CappedTag<uint8_t, kBytes> kTag;
  constexpr hn::Repartition<T, decltype(kTag)> kItems;
  constexpr int64_t kSide = kVectorBytes / sizeof(T), kWidth = hn::MaxLanes(kItems);
  const int64_t last_row = std::ssize(tile.rows) - kSide,
                last_column = std::ssize(tile.columns) - kWidth;
  const int64_t *const all_rows = tile.rows.data(), *const all_columns = tile.columns.data();
  for (int64_t y = 0; y < last_row + kSide; y += kSide) {
    const int64_t row = std::min(y, last_row);
    const int early = kItem == 3 && row > 1 ? Triples::kEarly : 0;
    const auto spreading = Triples::Spreading(kTag, early);
    const auto* const from = reinterpret_cast<const uint8_t*>(src) + row * kItem - early;
    for (int64_t x = 0; x < last_column + kWidth; x += kWidth) {
      const int64_t column = std::min(x, last_column);
      hn::Vec<decltype(kItems)> v[kSide], mixed[kSide];
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) {
        const auto bytes =
            LoadColumns<kSide>(kTag, from, from + ahead.src, all_columns + column + i);
        v[i] = hn::BitCast(kItems, kItem == 3 ? hn::TableLookupBytes(bytes, spreading) : bytes);
      }
#pragma GCC unroll 4
      for (int span = 1; span < kSide; span *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < kSide / 2; ++i) {
          mixed[2 * i] = hn::InterleaveLower(kItems, v[i], v[i + kSide / 2]);
          mixed[2 * i + 1] = hn::InterleaveUpper(kItems, v[i], v[i + kSide / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < kSide; ++i) v[i] = mixed[i];
      }
      auto* const to = reinterpret_cast<uint8_t*>(dst) + column * kItem;
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) {
        const int64_t at = all_rows[row + i];
        __builtin_prefetch(to + ahead.dst + at);
        if constexpr (kItem == 3) {
          Triples::Store(kTag, hn::BitCast(kTag, v[i]), to + at);
        } else {
          hn::StoreU(hn::BitCast(kTag, v[i]), kTag, to + at);
        }
      }
    }
  }
}

template <typename T, int kItem = sizeof(T)>
TurnKernel WidestFor(int64_t columns) {
  const int64_t bytes = columns * sizeof(T);
  if (bytes >= 4 * kVectorBytes) return Turn<T, kItem, 4 * kVectorBytes>;
  return bytes >= 2 * kVectorBytes ? Turn<T, kItem, 2 * kVectorBytes>
                                   : Turn<T, kItem, kVectorBytes>;
}

}  // namespace

TurnKernel ChooseTurn(int64_t item, int64_t columns) {
  if (item == 1) return WidestFor<uint8_t>(columns);
  if (item == 2) return WidestFor<uint16_t>(columns);
  if (item == 3) return WidestFor<uint32_t, 3>(columns);
  return item == 4 ? WidestFor<uint32_t>(columns) : WidestFor<uint64_t>(columns);
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(ChooseTurn);

TurnKernel TurnKernelFor(int64_t item, int64_t columns) {
  return HWY_DYNAMIC_DISPATCH(ChooseTurn)(item, columns);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
