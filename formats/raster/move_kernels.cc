#include <algorithm>
#include <cstring>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/shapes/sizes.h"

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

// For items of more than two lines. Each fetches one that comes a few thousand bytes later.
void CopyLong(const Block& block, const std::byte* src, std::byte* dst) {
  constexpr int64_t kAhead = 4096, kLongest = 64 << 10;
  const hn::ScalableTag<uint8_t> d;
  const int64_t item = block.item;
  const Loop rows = block.rows, columns = block.columns;
  if (item > kLongest) return Copy<0, true>(block, src, dst);
  const bool is_thin = columns.size * item < 4 * kAhead && rows.size > 1;
  const Index ahead = is_thin ? rows.stride * DivideUp(kAhead, columns.size * item)
                              : columns.stride * DivideUp(kAhead, item);
  for (int64_t row = 0; row < rows.size; ++row) {
    for (int64_t column = 0; column < columns.size; ++column) {
      const Index at = rows.stride * row + columns.stride * column;
      const uint8_t* const from = As<uint8_t>(src + at.src);
      uint8_t* const to = As<uint8_t>(dst + at.dst);
      const auto copy_line = [&](int64_t first) HWY_ATTR {
        __builtin_prefetch(from + first + ahead.src);
        __builtin_prefetch(to + first + ahead.dst);
#pragma GCC unroll 4
        for (int64_t i = 0; i < kCacheLine; i += hn::Lanes(d)) {
          hn::StoreU(hn::LoadU(d, from + first + i), d, to + first + i);
        }
      };
      copy_line(0);
      const int64_t last = item - kCacheLine;
      for (int64_t i = kCacheLine - OffsetInLine(to); i < last; i += kCacheLine) copy_line(i);
      copy_line(last);
    }
  }
}

template <int kChunk = 64>
MoveKernel CopyFor(int64_t item) {
  if (item == kChunk) return Copy<kChunk, true>;
  if (item > 2 * kChunk) return CopyLong;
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

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(ChooseCopy);
HWY_EXPORT(ChooseInterleave);
HWY_EXPORT(ChooseDeinterleave);

MoveKernel CopyKernel(int64_t item) { return HWY_DYNAMIC_DISPATCH(ChooseCopy)(item); }

MoveKernel InterleaveKernel(int64_t item, int64_t columns) {
  return HWY_DYNAMIC_DISPATCH(ChooseInterleave)(item, columns);
}

MoveKernel DeinterleaveKernel(int64_t item, int64_t channels) {
  return HWY_DYNAMIC_DISPATCH(ChooseDeinterleave)(item, channels);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
