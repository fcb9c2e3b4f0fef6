// Transposes through a buffer in the cache, for the cases that Turner and Shuffler leave. So memory
// is both read and written in long runs, and pitches that are powers of two do not crowd into one
// cache set.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/shapes/sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/raster/transpose_kernels.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace weft::internal::raster::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

const uint8_t* Bytes(const std::byte* at) { return reinterpret_cast<const uint8_t*>(at); }
uint8_t* Bytes(std::byte* at) { return reinterpret_cast<uint8_t*>(at); }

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
    hn::Stream(hn::LoadU(d, Bytes(src + i)), d, Bytes(dst + i));
  }
  if (tail < bytes) std::memcpy(dst + tail, src + tail, bytes - tail);
}

// Where a tile is read and where it is put. In the source, each column is contiguous.
struct Pitches {
  int64_t item;
  int64_t src;
  int64_t dst;
};

// Each of the two classes below turns kAtOnce squares of kSide items, of which the second is
// `other` further on. It reads kReach bytes of each column, and writes as many of each row.

// Items have the size of T, or else three bytes in a lane of four.
template <typename T, int kItem = sizeof(T)>
struct VectorSquares {
  static constexpr hn::CappedTag<uint8_t, 2 * kVectorBytes> kBytes = {};
  static constexpr int64_t kSide = kVectorBytes / sizeof(T);
  static constexpr int64_t kAtOnce = hn::MaxLanes(kBytes) / kVectorBytes;
  static constexpr int64_t kReach = kVectorBytes;

  template <bool kLacksColumns>
  static HWY_INLINE void Turn(const std::byte* src, std::byte* dst, Pitches pitch, Index other,
                              int64_t columns) {
    const hn::Repartition<T, decltype(kBytes)> d;
    const hn::Full128<uint8_t> one;
    hn::Vec<decltype(d)> v[kSide];
    hn::Vec<decltype(d)> mixed[kSide];
#pragma GCC unroll 16
    for (int64_t i = 0; i < kSide; ++i) {
      const uint8_t* const column =
          Bytes(src + (kLacksColumns ? std::min(i, columns - 1) : i) * pitch.src);
      auto bytes = LoadSquares(kBytes, column, other.src);
      if (kItem == 3) bytes = hn::TableLookupBytes(bytes, hn::LoadDup128(kBytes, kSpreadTriples));
      v[i] = hn::BitCast(d, bytes);
    }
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
    // In the buffer's order, since each row may spill into the next.
    hn::Vec<decltype(kBytes)> rows[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) {
      rows[i] = hn::BitCast(kBytes, v[i]);
      if (kItem == 3) rows[i] = hn::TableLookupBytes(rows[i], hn::LoadDup128(kBytes, kPackTriples));
      if constexpr (kAtOnce == 1) {
        hn::StoreU(rows[i], one, Bytes(dst + i * pitch.dst));
      } else {
        hn::StoreU(hn::LowerHalf(rows[i]), one, Bytes(dst + i * pitch.dst));
      }
    }
    if constexpr (kAtOnce == 2) {
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) {
        hn::StoreU(hn::UpperHalf(one, rows[i]), one, Bytes(dst + other.dst + i * pitch.dst));
      }
    }
  }

  template <typename D>
  static HWY_INLINE hn::Vec<D> LoadSquares(D d, const uint8_t* first, int64_t other) {
    if constexpr (kAtOnce == 1) {
      return hn::LoadU(d, first);
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, hn::LoadU(half, first + other), hn::LoadU(half, first));
    }
  }
};

// A square is one item, of up to kBytes bytes.
template <int kBytes>
struct SingleItems {
  static constexpr int64_t kSide = 1, kAtOnce = 1, kReach = kBytes;

  template <bool kLacksColumns>
  static HWY_INLINE void Turn(const std::byte* src, std::byte* dst, Pitches, Index, int64_t) {
    std::memcpy(dst, src, kBytes);
  }
};

struct Span {
  int64_t first = 0;
  int64_t size = 0;
};

struct Tile {
  Span rows;
  Span columns;
};

using TileLoader = void (*)(const std::byte* src, std::byte* dst, Pitches pitch, int64_t rows,
                            int64_t columns);

// The last square along each side reaches back. A side that is shorter than a square reaches on.
template <typename Squares, bool kLacksColumns>
void LoadTile(const std::byte* src, std::byte* dst, Pitches pitch, int64_t rows, int64_t columns) {
  constexpr int64_t kSide = Squares::kSide;
  // Squares that are turned at once are neighbours along the inner loop.
  Loop outer = {columns, {pitch.src, pitch.item}}, inner = {rows, {pitch.item, pitch.dst}};
  if (rows <= kSide) std::swap(outer, inner);
  const int64_t last = std::max<int64_t>(inner.size - kSide, 0);
  for (int64_t x = 0; x < outer.size; x += kSide) {
    Index at = outer.stride * std::max<int64_t>(std::min(x, outer.size - kSide), 0);
    const Index end = at + inner.stride * last;
    int64_t y = 0;
    for (constexpr int64_t kStep = kSide * Squares::kAtOnce; y + kStep <= inner.size; y += kStep) {
      Squares::template Turn<kLacksColumns>(src + at.src, dst + at.dst, pitch, inner.stride * kSide,
                                            columns);
      at = at + inner.stride * kStep;
    }
    if (kSide == 1 || y == inner.size) continue;
    if (y > last) at = end;
    Squares::template Turn<kLacksColumns>(src + at.src, dst + at.dst, pitch, end + at * -1,
                                          columns);
  }
}

void LoadTileExactly(const std::byte* src, std::byte* dst, Pitches pitch, int64_t rows,
                     int64_t columns) {
  const Block block = {.item = pitch.item,
                       .rows = {columns, {pitch.src, pitch.item}},
                       .columns = {rows, {pitch.item, pitch.dst}}};
  CopyKernel(pitch.item)(block, src, dst);
}

// The runs that a tile reads and writes, in bytes. If the block is thin, a tile grows the other
// way.
constexpr int64_t kSrcRun = 256, kDstRun = 512, kThinTileBytes = 16 << 10;
// A block this small gains nothing from the buffer, or from streaming.
constexpr int64_t kMostDirectBytes = 8 << 10, kLeastStreamedBytes = 32 << 10;

int64_t BytesOf(const Block& block) { return block.rows.size * block.columns.size * block.item; }

class Transposer {
 public:
  struct Method {
    int64_t side;
    int64_t reach;
    TileLoader load;
  };

  Transposer(const Block& block, const Method& method, const std::byte* src, std::byte* dst)
      : block_(block), method_(method), src_(src), dst_(dst) {
    const int64_t item = block.item, side = method.side;
    const auto whole = [side](int64_t count) { return DivideUp(count, side) * side; };
    rows_ = std::min(block.rows.size,
                     whole(std::clamp<int64_t>(kSrcRun / item, 8, item == 1 ? 128 : 64)));
    columns_ = std::min(block.columns.size, whole(std::clamp<int64_t>(kDstRun / item, 8, 256)));
    if (rows_ == block.rows.size) {
      columns_ = std::min(block.columns.size,
                          std::max(columns_, whole(kThinTileBytes / (whole(rows_) * item))));
    }
    // A square that spills past the end of its row would spoil what an earlier one put in the next.
    const bool spills_late = side * item != method.reach && columns_ > side;
    is_dense_ = columns_ == block.columns.size && block.rows.stride.dst == columns_ * item &&
                rows_ >= side && !spills_late;
    pitch_ = is_dense_ ? columns_ * item
                       : (DivideUp(columns_ * item + method.reach, kCacheLine) | 1) * kCacheLine;
    if (columns_ == block.columns.size)
      rows_ = std::min(block.rows.size, std::max(rows_, whole(kThinTileBytes / pitch_)));
    src_end_ = src + std::max<int64_t>((block.columns.size - 1) * block.columns.stride.src, 0) +
               block.rows.size * item;
  }

  void Run() {
    const int64_t across = DivideUp(block_.columns.size, columns_);
    const int64_t count = DivideUp(block_.rows.size, rows_) * across;
    const auto tile = [&](int64_t i) {
      if (i == count) return Tile{};
      return Tile{Cut(i / across, rows_, block_.rows), Cut(i % across, columns_, block_.columns)};
    };
    for (int64_t i = 0; i < count; ++i) {
      Load(tile(i));
      Store(tile(i), tile(i + 1));
    }
    if (streams_) hwy::FlushStream();
  }

 private:
  // The last tile reaches back if it must, to span a square.
  Span Cut(int64_t index, int64_t size, const Loop& loop) const {
    const int64_t first = std::max<int64_t>(std::min(index * size, loop.size - method_.side), 0);
    return {first, std::min(size, loop.size - first)};
  }

  const std::byte* Source(const Tile& tile, int64_t column) const {
    return src_ + (tile.columns.first + column) * block_.columns.stride.src +
           tile.rows.first * block_.item;
  }

  std::byte* Target(const Tile& tile, int64_t row) const {
    return dst_ + (tile.rows.first + row) * block_.rows.stride.dst +
           tile.columns.first * block_.item;
  }

  void Load(Tile tile) {
    const Pitches pitch = {block_.item, block_.columns.stride.src, pitch_};
    const int64_t rows = tile.rows.size, columns = tile.columns.size;
    const int64_t reach = std::max<int64_t>(rows - method_.side, 0) * pitch.item + method_.reach;
    const bool is_safe = std::max(Source(tile, 0), Source(tile, columns - 1)) + reach <= src_end_;
    (is_safe ? method_.load : LoadTileExactly)(Source(tile, 0), buffer_, pitch, rows, columns);
  }

  // Prefetches the next tile as it goes, so that reads and writes overlap.
  void Store(Tile tile, Tile next) const {
    constexpr int64_t kPiece = 512;
    const int64_t item = block_.item, src_pitch = block_.columns.stride.src;
    // Columns that are close together are fetched several at a time.
    const bool is_close = std::abs(src_pitch) < next.rows.size * item + kCacheLine;
    const int64_t together = is_close ? DivideUp(kPiece, std::abs(src_pitch) + 1) : 1;
    const int64_t fetched = (together - 1) * std::abs(src_pitch) + next.rows.size * item;
    const int64_t bytes = tile.columns.size * item, all = tile.rows.size * bytes;
    const int64_t skew = OffsetInLine(Target(tile, 0));
    const int64_t pieces = is_dense_ ? DivideUp(skew + all, kPiece) : tile.rows.size;
    int64_t column = 0;
    for (int64_t i = 0; i < pieces; ++i) {
      for (; column * pieces < (i + 1) * next.columns.size; column += together) {
        Prefetch(Source(next, src_pitch < 0 ? column + together - 1 : column), fetched);
      }
      if (is_dense_) {
        const int64_t first = std::max<int64_t>(i * kPiece - skew, 0);
        if (!streams_) Prefetch(Target(tile, 0) + all + first, kPiece);
        Write(buffer_ + first, Target(tile, 0) + first,
              std::min((i + 1) * kPiece - skew, all) - first);
        continue;
      }
      if (i < next.rows.size) {
        // Streaming still reads a line that it writes only in part.
        const std::byte* const row = Target(next, i);
        const int64_t size = next.columns.size * item;
        const int64_t read = streams_ ? OffsetInLine(row + size) : size;
        Prefetch(row + size - read, read);
      }
      Write(buffer_ + i * pitch_, Target(tile, i), bytes);
    }
  }

  void Write(const std::byte* from, std::byte* to, int64_t bytes) const {
    if (streams_) {
      StreamRow(from, to, bytes);
    } else {
      std::memcpy(to, from, bytes);
    }
  }

  alignas(kCacheLine) std::byte buffer_[48 << 10];  // The largest tile has 128 rows of 320 bytes.
  const Block& block_;
  const Method method_;
  const std::byte* const src_;
  std::byte* const dst_;
  const bool streams_ = block_.stream && BytesOf(block_) >= kLeastStreamedBytes;
  const std::byte* src_end_;
  int64_t rows_;     // Of a tile.
  int64_t columns_;  // Likewise.
  int64_t pitch_;    // Of the buffer.
  bool is_dense_;    // A tile is contiguous in the output, and so in the buffer too.
};

template <typename Squares>
void Transpose(const Block& block, const std::byte* src, std::byte* dst) {
  const TileLoader load = block.columns.size < Squares::kSide
                              ? LoadTile<Squares, (Squares::kSide > 1)>
                              : LoadTile<Squares, false>;
  const bool is_exact = Squares::kSide * block.item == Squares::kReach &&
                        std::min(block.rows.size, block.columns.size) >= Squares::kSide;
  if (is_exact && BytesOf(block) <= kMostDirectBytes) {
    return load(src, dst, {block.item, block.columns.stride.src, block.rows.stride.dst},
                block.rows.size, block.columns.size);
  }
  Transposer(block, {Squares::kSide, Squares::kReach, load}, src, dst).Run();
}

}  // namespace

MoveKernel ChooseTranspose(int64_t item) {
  if (item == 1) return Transpose<VectorSquares<uint8_t>>;
  if (item == 2) return Transpose<VectorSquares<uint16_t>>;
  if (item == 3) return Transpose<VectorSquares<uint32_t, 3>>;
  if (item == 4) return Transpose<VectorSquares<uint32_t>>;
  if (item < 8) return Transpose<SingleItems<8>>;
  if (item == 8) return Transpose<VectorSquares<uint64_t>>;
  if (item <= 16) return Transpose<SingleItems<16>>;
  if (item <= 32) return Transpose<SingleItems<32>>;
  return item <= 64 ? Transpose<SingleItems<64>> : Transpose<SingleItems<kMaxTransposedItem>>;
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

HWY_EXPORT(ChooseTranspose);
HWY_EXPORT(StreamBytes);

MoveKernel TransposeKernel(int64_t item) { return HWY_DYNAMIC_DISPATCH(ChooseTranspose)(item); }

void CopyPastCache(const std::byte* src, std::byte* dst, int64_t bytes) {
  HWY_DYNAMIC_DISPATCH(StreamBytes)(src, dst, bytes);
}

}  // namespace weft::internal::raster
#endif  // HWY_ONCE
