// What a list of Raster ops comes to for inputs of known shapes and types. A plan names no back
// end: the CPU, GL and OpenCL executors all run the same one.

#ifndef WEFT_FORMATS_RASTER_PLAN_H_
#define WEFT_FORMATS_RASTER_PLAN_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "weft/formats/element_type.h"
#include "weft/formats/shape.h"

namespace weft::internal::raster {

// A place, or a step, in each of the three arrays that a region walks. Tensors are addressed as
// dense and row-major, in elements.
struct Index {
  int64_t src = 0;
  int64_t dst = 0;
  int64_t table = 0;  // Into Conversion::scale and bias. 0 where there is at most one of each.

  friend bool operator==(const Index&, const Index&) = default;
  friend Index operator+(Index a, Index b) {
    return {a.src + b.src, a.dst + b.dst, a.table + b.table};
  }
  friend Index operator*(Index a, int64_t n) { return {a.src * n, a.dst * n, a.table * n}; }
};

struct Loop {
  int64_t size = 1;
  Index stride;

  friend bool operator==(const Loop&, const Loop&) = default;
};

// How many steps a nest of loops takes.
inline int64_t Volume(std::span<const Loop> loops) {
  int64_t volume = 1;
  for (const Loop& loop : loops) volume *= loop.size;
  return volume;
}

// The access pattern of a region, as advice: a kernel for kGather is right for all but kFill.
// "Inner" is the last loop. In all but kFill and kGather, its stride.dst is 1.
enum class Pattern {
  kFill,       // Reads nothing, and writes Region::fill.
  kCopy,       // One loop, contiguous on both sides.
  kRows,       // The inner loop is contiguous on both sides, and has more than kMaxChannels steps.
  kShuffle,    // Interleaves, splits, reorders or moves pixels: `across` has a stride.src of 1 or
               // -1, and it or the inner loop (maybe the same) has at most kMaxChannels steps.
  kTranspose,  // `across` is not the inner loop and has a stride.src of 1 or -1. Both have more
               // than kMaxChannels steps. Wants tiles.
  kGather,     // Anything else.
};

inline constexpr int kMaxChannels = 4;

// A nest of loops. At steps i[0..n) it moves one element, at
//
//   offset + loops[0].stride * i[0] + ... + loops[n-1].stride * i[n-1]
//
// In a plan:
// - Every index is in bounds.
// - There is at least one loop, and no two can be merged. Each has at least two steps, except
//   that a single element is one loop of size 1 whose src and dst strides are 1.
// - Loops are in the order of the output: each stride.dst is positive, and larger than the whole
//   reach of the loops after it. So dividing by them in turn finds the steps of an output index.
// - stride.src and stride.table may be negative or zero.
struct Region {
  static constexpr int kNoInput = -1;

  int input = 0;      // Which input of the pass is read, or kNoInput for a fill.
  uint64_t fill = 0;  // In the low bytes, an element of the pass's output type. Never converted.
  Index offset;
  absl::InlinedVector<Loop, 4> loops;  // Outermost first.

  Pattern pattern = Pattern::kGather;
  int across = 0;  // The loop with the smallest non-zero step in the source, else the inner one.

  bool is_fill() const { return input == kNoInput; }
  int64_t volume() const { return Volume(loops); }
};

// What happens to each element that is read, on its way from Pass::source_type to Pass::type.
//
// With tables, the value is first float32(x) * scale[table] + bias[table], rounded after each step
// (no FMA). Then, to floats it rounds to nearest even; to integers it rounds to nearest even and
// saturates, and NaN is 0; to bool it is whether the value is non-zero.
struct Conversion {
  std::vector<float> scale;  // Empty for a plain change of type.
  std::vector<float> bias;   // As long as `scale`.
};

// Makes one tensor. The regions write every element of it exactly once: the planner has cut away
// what later regions hide and turned holes into fills. So they may run in any order, or all at
// once.
struct Pass {
  ElementType source_type{};  // Of every input. Equal to `type` unless there is a conversion.
  ElementType type{};
  Shape shape;
  std::optional<Conversion> conversion;  // Without one, elements move bit for bit.
  std::vector<Region> regions;           // By offset.dst. None if the output is empty.
};

inline bool IsScaled(const Pass& pass) {
  return pass.conversion.has_value() && !pass.conversion->scale.empty();
}

struct Plan {
  // Of the result.
  ElementType type{};
  Shape shape;
  bool keeps_channels = true;  // No op touched the last axis, so a pixel format still holds.
  bool keeps_values = true;    // No op converted, so quantisation parameters still hold.

  // The first pass reads the inputs. Each other pass has one input, the output of the one before.
  // There is one pass unless two conversions cannot be merged, or the index maps do not compose.
  std::vector<Pass> passes;

  // With no passes, the result is this input's contents under `shape`.
  int shared_input = 0;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_PLAN_H_
