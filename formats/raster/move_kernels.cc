#include <algorithm>
#include <cstring>

#include "weft/formats/raster/cpu_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/move_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/cache_control.h"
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

// Transposes a square whose side is one vector.
template <typename T>
HWY_INLINE void TransposeSquare(const std::byte* src, int64_t src_pitch, std::byte* dst,
                                int64_t dst_pitch) {
  constexpr int kSide = kVectorBytes / sizeof(T);
  const hn::Full128<T> d;
  hn::Vec128<T> v[kSide];
  hn::Vec128<T> mixed[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) v[i] = hn::LoadU(d, As<T>(src + i * src_pitch));
#pragma GCC unroll 4
  for (int span = 1; span < kSide; span *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(d, v[i], v[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, v[i], v[i + kSide / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) v[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) hn::StoreU(v[i], d, As<T>(dst + i * dst_pitch));
}

int64_t OffsetInLine(const std::byte* at) { return reinterpret_cast<uintptr_t>(at) % kCacheLine; }

// Into the second level, since the first is busy with a tile.
HWY_INLINE void Prefetch(const std::byte* begin, int64_t bytes) {
  for (int64_t i = -OffsetInLine(begin); i < bytes; i += kCacheLine)
    __builtin_prefetch(begin + i, 0, 2);
}

// Copies a row, writing its whole cache lines past the cache.
void StreamRow(const std::byte* src, std::byte* dst, int64_t bytes) {
  const hn::ScalableTag<uint8_t> d;
  const int64_t head = std::min((kCacheLine - OffsetInLine(dst)) % kCacheLine, bytes);
  const int64_t tail = bytes - (bytes - head) % kCacheLine;
  if (head > 0) std::memcpy(dst, src, head);
  for (int64_t i = head; i < tail; i += hn::Lanes(d)) {
    hn::Stream(hn::LoadU(d, As<uint8_t>(src + i)), d, As<uint8_t>(dst + i));
  }
  if (tail < bytes) std::memcpy(dst + tail, src + tail, bytes - tail);
}

// Transposes through a buffer in the cache. So memory is both read and written in long runs, and
// pitches that are powers of two do not crowd into one cache set.
template <typename T>
class Transposer {
 public:
  static void Run(const Block& block, const std::byte* src, std::byte* dst) {
    Transposer transposer(block, src, dst);
    const int64_t across = (block.columns.size + kColumns - 1) / kColumns;
    const int64_t count = (block.rows.size + kRows - 1) / kRows * across;
    const auto tile = [&](int64_t i) {
      if (i == count) return Tile{};
      return Tile{Cut(i / across, kRows, block.rows), Cut(i % across, kColumns, block.columns)};
    };
    for (int64_t i = 0; i < count; ++i) {
      transposer.Load(tile(i));
      transposer.Store(tile(i), tile(i + 1));
    }
    if (block.stream) hwy::FlushStream();
  }

 private:
  static constexpr int64_t kItem = sizeof(T);
  static constexpr int64_t kSide = kVectorBytes / kItem;
  static constexpr int64_t kRows = kItem == 1 ? 128 : 64;
  static constexpr int64_t kColumns = std::min<int64_t>(512 / kItem, 256);
  static constexpr int64_t kPitch = kColumns * kItem + kCacheLine;

  struct Span {
    int64_t first = 0;
    int64_t size = 0;
  };
  struct Tile {
    Span rows;
    Span columns;
  };

  Transposer(const Block& block, const std::byte* src, std::byte* dst)
      : block_(block), src_(src), dst_(dst) {}

  // The last tile reaches back if it must, to span a square. Likewise the last square of a tile.
  static Span Cut(int64_t index, int64_t size, const Loop& loop) {
    const int64_t first = std::min(index * size, loop.size - kSide);
    return {first, std::min(size, loop.size - first)};
  }

  const std::byte* Source(const Tile& tile, int64_t column) const {
    return src_ + (tile.columns.first + column) * block_.columns.stride.src +
           tile.rows.first * kItem;
  }

  void Load(Tile tile) {
    const int64_t pitch = block_.columns.stride.src;
    for (int64_t j = 0; j < tile.columns.size; j += kSide) {
      const int64_t x = std::min(j, tile.columns.size - kSide);
      const std::byte* const from = Source(tile, x);
      for (int64_t i = 0; i < tile.rows.size; i += kSide) {
        const int64_t y = std::min(i, tile.rows.size - kSide);
        TransposeSquare<T>(from + y * kItem, pitch, buffer_ + y * kPitch + x * kItem, kPitch);
      }
    }
  }

  std::byte* Target(const Tile& tile, int64_t row) const {
    return dst_ + (tile.rows.first + row) * block_.rows.stride.dst + tile.columns.first * kItem;
  }

  // Prefetches the next tile as it goes, so that reads and writes overlap.
  void Store(Tile tile, Tile next) const {
    const int64_t bytes = tile.columns.size * kItem;
    int64_t column = 0;
    for (int64_t y = 0; y < tile.rows.size; ++y) {
      for (; column * tile.rows.size < (y + 1) * next.columns.size; ++column) {
        Prefetch(Source(next, column), next.rows.size * kItem);
      }
      if (y < next.rows.size) {
        // Streaming still reads a line that it writes only in part.
        const std::byte* const row = Target(next, y);
        const int64_t size = next.columns.size * kItem;
        const int64_t read = block_.stream ? OffsetInLine(row + size) : size;
        Prefetch(row + size - read, read);
      }
      std::byte* const to = Target(tile, y);
      if (block_.stream) {
        StreamRow(buffer_ + y * kPitch, to, bytes);
      } else {
        std::memcpy(to, buffer_ + y * kPitch, bytes);
      }
    }
  }

  alignas(kCacheLine) std::byte buffer_[kRows * kPitch];
  const Block& block_;
  const std::byte* const src_;
  std::byte* const dst_;
};

template <int kWindows>
void Shuffle(const Block& block, const std::byte* src, std::byte* dst) {
  const hn::Full128<uint8_t> d;
  const ByteShuffle shuffle = block.shuffle;  // A copy, which no store can alias.
  hn::Vec128<uint8_t> picks[kWindows];
  for (int k = 0; k < kWindows; ++k) picks[k] = hn::LoadU(d, shuffle.picks[k].data());
  for (int64_t row = 0; row < block.rows.size; ++row) {
    const uint8_t* from = As<uint8_t>(src + row * block.rows.stride.src);
    uint8_t* to = As<uint8_t>(dst + row * block.rows.stride.dst);
    uint8_t* const end = to + shuffle.row_bytes;
    for (int64_t i = 0; i < shuffle.steps; ++i, from += shuffle.advance, to += shuffle.bytes) {
      auto made = hn::Zero(d);
#pragma GCC unroll 4
      for (int k = 0; k < kWindows; ++k) {
        const auto window = hn::LoadU(d, from + shuffle.window_start[k]);
        made = hn::Or(made, hn::TableLookupBytesOr0(window, picks[k]));
      }
      hn::StoreU(made, d, to);
    }
    for (; to < end; from += shuffle.advance) {
      for (int i = 0; i < shuffle.bytes && to < end; ++i) *to++ = from[shuffle.source[i]];
    }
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

MoveKernel ChooseTranspose(int64_t item) {
  return ByItem(item, []<typename T>(T) -> MoveKernel { return Transposer<T>::Run; });
}

MoveKernel ChooseShuffle(int windows) {
  return std::array{Shuffle<1>, Shuffle<2>, Shuffle<3>, Shuffle<4>}[windows - 1];
}

void StreamBytes(const std::byte* src, std::byte* dst, int64_t bytes) {
  constexpr int64_t kStep = 256, kAhead = 2048;
  for (int64_t done = 0; done < bytes; done += kStep) {
    if (done + kAhead + kStep <= bytes) Prefetch(src + done + kAhead, kStep);
    StreamRow(src + done, dst + done, std::min(kStep, bytes - done));
  }
  hwy::FlushStream();
}

}  // namespace weft::internal::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::internal::raster {

HWY_EXPORT(ChooseCopy);
HWY_EXPORT(ChooseInterleave);
HWY_EXPORT(ChooseDeinterleave);
HWY_EXPORT(ChooseTranspose);
HWY_EXPORT(ChooseShuffle);
HWY_EXPORT(StreamBytes);

MoveKernel CopyKernel(int64_t item) { return HWY_DYNAMIC_DISPATCH(ChooseCopy)(item); }

MoveKernel InterleaveKernel(int64_t item, int64_t columns) {
  return HWY_DYNAMIC_DISPATCH(ChooseInterleave)(item, columns);
}

MoveKernel DeinterleaveKernel(int64_t item, int64_t channels) {
  return HWY_DYNAMIC_DISPATCH(ChooseDeinterleave)(item, channels);
}

MoveKernel TransposeKernel(int64_t item) { return HWY_DYNAMIC_DISPATCH(ChooseTranspose)(item); }

MoveKernel ShuffleKernel(int windows) { return HWY_DYNAMIC_DISPATCH(ChooseShuffle)(windows); }

void CopyPastCache(const std::byte* src, std::byte* dst, int64_t bytes) {
  HWY_DYNAMIC_DISPATCH(StreamBytes)(src, dst, bytes);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
