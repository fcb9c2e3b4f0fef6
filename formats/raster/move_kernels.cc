#include <algorithm>
#include <cstring>

#include "weft/formats/raster/cpu_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/move_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
const T* As(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

template <typename T>
T* As(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

// Items have kChunk bytes if kExact. Otherwise they have up to twice that, and move as two chunks
// that overlap. A kChunk of 0 takes any size.
template <int kChunk, bool kExact>
void Copy(const Block& block, const std::byte* src, std::byte* dst) {
  const int64_t item = block.item;
  const Loop rows = block.rows;
  const Loop columns = block.columns;
  for (int64_t row = 0; row < rows.size; ++row) {
    const std::byte* from = src + row * rows.stride.src;
    std::byte* to = dst + row * rows.stride.dst;
    for (int64_t column = 0; column < columns.size; ++column) {
      std::memcpy(to, from, kChunk == 0 ? item : kChunk);
      if (!kExact) std::memcpy(to + item - kChunk, from + item - kChunk, kChunk);
      from += columns.stride.src;
      to += columns.stride.dst;
    }
  }
}

template <int kChunk = 64>
MoveKernel CopyFor(int64_t item) {
  if (item == kChunk) return Copy<kChunk, true>;
  if (item > 2 * kChunk) return Copy<0, true>;
  if constexpr (kChunk > 1) {
    if (item < kChunk) return CopyFor<kChunk / 2>(item);
  }
  return Copy<kChunk, false>;
}

template <typename T, int kPlanes>
void Interleave(const Block& block, const std::byte* src, std::byte* dst) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t pixels = block.rows.size;
  const int64_t pitch = block.columns.stride.src;
  const T* planes[kPlanes];
  for (int k = 0; k < kPlanes; ++k)
    planes[k] = As<T>(src != nullptr ? src + k * pitch : block.planes[k]);
  T* const out = As<T>(dst);
  int64_t i = 0;
  for (; i + lanes <= pixels; i += lanes) {
    hn::Vec<decltype(d)> v[kPlanes];
#pragma GCC unroll 4
    for (int k = 0; k < kPlanes; ++k) v[k] = hn::LoadU(d, planes[k] + i);
    if constexpr (kPlanes == 2) hn::StoreInterleaved2(v[0], v[1], d, out + 2 * i);
    if constexpr (kPlanes == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, out + 3 * i);
    if constexpr (kPlanes == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, out + 4 * i);
  }
  for (; i < pixels; ++i) {
    for (int k = 0; k < kPlanes; ++k) std::memcpy(out + kPlanes * i + k, planes[k] + i, sizeof(T));
  }
}

template <typename T, int kChannels>
void Deinterleave(const Block& block, const std::byte* src, std::byte* dst) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t planes = block.rows.size;
  const int64_t pixels = block.columns.size;
  const int64_t pitch = block.rows.stride.dst;
  const auto plane = [&](int index) { return As<T>(dst + index * pitch); };
  const T* const in = As<T>(src);
  // The channels that are dropped from the last pixel may lie past the end of the input.
  const int64_t whole = planes == kChannels ? pixels : pixels - 1;
  int64_t i = 0;
  for (; i + lanes <= whole; i += lanes) {
    hn::Vec<decltype(d)> v[kChannels];
    if constexpr (kChannels == 2) hn::LoadInterleaved2(d, in + 2 * i, v[0], v[1]);
    if constexpr (kChannels == 3) hn::LoadInterleaved3(d, in + 3 * i, v[0], v[1], v[2]);
    if constexpr (kChannels == 4) hn::LoadInterleaved4(d, in + 4 * i, v[0], v[1], v[2], v[3]);
#pragma GCC unroll 4
    for (int k = 0; k < kChannels; ++k) {
      if (k < planes) hn::StoreU(v[k], d, plane(k) + i);
    }
  }
  for (; i < pixels; ++i) {
    for (int k = 0; k < planes; ++k) std::memcpy(plane(k) + i, in + kChannels * i + k, sizeof(T));
  }
}

template <int kWindows>
HWY_FLATTEN void Shuffle(const VectorRecipe& recipe, const ShufflePlace& first,
                         const ShuffleSteps& step, int64_t count) {
  const hn::Full128<uint8_t> d;
  const auto fill = hn::LoadU(d, recipe.fill.data());
  hn::Vec128<uint8_t> picks[kWindows + 1];
  const uint8_t* from[kWindows + 1];
  int64_t advance[kWindows + 1];
#pragma GCC unroll 8
  for (int k = 0; k < kWindows; ++k) {
    const VectorRecipe::Window& window = recipe.windows[k];
    picks[k] = hn::LoadU(d, window.picks.data());
    from[k] = As<uint8_t>(first.src[window.stream] + window.src);
    advance[k] = step.src[window.stream];
  }
  uint8_t* to = As<uint8_t>(first.dst + recipe.dst);
  const int64_t pitch = step.dst;
  const auto next = [&]() HWY_ATTR {
    auto made = fill;
#pragma GCC unroll 8
    for (int k = 0; k < kWindows; ++k) {
      made = hn::Or(made, hn::TableLookupBytesOr0(hn::LoadU(d, from[k]), picks[k]));
      from[k] += advance[k];
    }
    return made;
  };
  if (count == 0) return;
  // Each store comes after the next loads. A load would wait for an earlier store to the same place
  // in any page, as happens all the time if the source and the output advance alike.
  auto made = next();
#pragma GCC unroll 2
  for (int64_t i = 1; i < count; ++i, to += pitch) {
    const auto following = next();
    hn::StoreU(made, d, to);
    made = following;
  }
  hn::StoreU(made, d, to);
}

// Returns choose(T{}) for the unsigned type of `item` bytes.
template <typename Choose>
MoveKernel ByItem(int64_t item, const Choose& choose) {
  if (item == 1) return choose(uint8_t{});
  if (item == 2) return choose(uint16_t{});
  return item == 4 ? choose(uint32_t{}) : choose(uint64_t{});
}

}  // namespace

MoveKernel ChooseCopy(int64_t item) { return CopyFor(item); }

MoveKernel ChooseInterleave(int64_t item, int64_t columns) {
  return ByItem(item, [&]<typename T>(T) {
    return std::array{Interleave<T, 2>, Interleave<T, 3>, Interleave<T, 4>}[columns - 2];
  });
}

MoveKernel ChooseDeinterleave(int64_t item, int64_t channels) {
  return ByItem(item, [&]<typename T>(T) {
    return std::array{Deinterleave<T, 2>, Deinterleave<T, 3>, Deinterleave<T, 4>}[channels - 2];
  });
}

std::array<ShuffleKernel, VectorRecipe::kMaxWindows + 1> ListShuffles() {
  return {Shuffle<0>, Shuffle<1>, Shuffle<2>, Shuffle<3>, Shuffle<4>,
          Shuffle<5>, Shuffle<6>, Shuffle<7>, Shuffle<8>};
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(ChooseCopy);
HWY_EXPORT(ChooseInterleave);
HWY_EXPORT(ChooseDeinterleave);
HWY_EXPORT(ListShuffles);

MoveKernel CopyKernel(int64_t item) { return HWY_DYNAMIC_DISPATCH(ChooseCopy)(item); }

MoveKernel InterleaveKernel(int64_t item, int64_t columns) {
  return HWY_DYNAMIC_DISPATCH(ChooseInterleave)(item, columns);
}

MoveKernel DeinterleaveKernel(int64_t item, int64_t channels) {
  return HWY_DYNAMIC_DISPATCH(ChooseDeinterleave)(item, channels);
}

std::array<ShuffleKernel, VectorRecipe::kMaxWindows + 1> ShuffleKernels() {
  return HWY_DYNAMIC_DISPATCH(ListShuffles)();
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
