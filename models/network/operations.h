// What a node of a network can do. Every operation takes float32 arrays and gives one.
//
// The set is small: composites.h builds a file's other operators from it. CONTRIBUTING.md says how
// to add one.

#ifndef WEFT_MODELS_NETWORK_OPERATIONS_H_
#define WEFT_MODELS_NETWORK_OPERATIONS_H_

#include <array>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/models/network/functions.h"

namespace weft::internal::network {

// Outermost first. There are 1 to kMaxAxes of them, and each is positive.
using Extents = std::vector<int64_t>;

inline constexpr int kMaxAxes = 8;
inline constexpr int64_t kMaxElements = int64_t{1} << 30;

int64_t Product(std::span<const int64_t> extents);

// How a window moves along one axis of a picture.
struct Sweep {
  bool operator==(const Sweep&) const = default;

  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;  // Padding.
  int64_t after = 0;
};
// Down, then across, a picture of shape [N, H, W, C].
using Window = std::array<Sweep, 2>;

// Element by element. The inputs have one rank, and an extent of 1 is repeated to fit the others.
struct Map {
  bool operator==(const Map&) const = default;
  Function function;
};

// Of [N, H, W, C], constant weights [O, window down, window across, C / groups] and a constant bias
// [O]. Padding is zero.
struct Conv {
  bool operator==(const Conv&) const = default;
  Window window;
  int64_t groups = 1;
};

// Of [N, H, W, C]. Every window must cover some of the picture.
struct Pool {
  enum class Kind {
    kMax,
    kAverage,  // Of the elements that are inside the picture.
    kSum,
    kArgMax,  // The largest's index in the window, row by row. A tie goes left, and then up.
  };
  bool operator==(const Pool&) const = default;
  Kind kind;
  Window window;
};

// Over the axes from `first` to `last`, both included. They stay, with extents of 1.
struct Reduce {
  enum class Kind { kSum, kMean, kMax, kMin };
  bool operator==(const Reduce&) const = default;
  Kind kind;
  int first;
  int last;
};

// Of [N, H, W, C], bilinearly. Index i samples the input at i * step + start, clamped to its edges.
struct Resize {
  struct Axis {
    bool operator==(const Axis&) const = default;
    int64_t extent;
    float step;
    float start;
  };
  bool operator==(const Resize&) const = default;
  std::array<Axis, 2> axes;
};

struct Reshape {
  bool operator==(const Reshape&) const = default;
  Extents extents;
};

// The result's axis i is the input's axis order[i].
struct Transpose {
  bool operator==(const Transpose&) const = default;
  std::vector<int> order;
};

// Along `axis`, the result's index i has the input's index indices[i]. Slices, tiles, mirrored
// borders and nearest-neighbour resizing are all of this kind.
struct Gather {
  bool operator==(const Gather&) const = default;
  int axis;
  std::vector<int32_t> indices;
};

// Adds `value` before and after the input along `axis`.
struct Pad {
  bool operator==(const Pad&) const = default;
  int axis;
  int64_t before;
  int64_t after;
  float value = 0;
};

struct Concat {
  bool operator==(const Concat&) const = default;
  int axis;
};

// With these three, MediaPipe's face mesh cuts the lips and the eyes out of its own features, and
// maps what it finds there back. A matrix is [1, 4, 4].

// From points [..., 3], the matrix from a crop's pixels to the upright region around some of them.
struct RegionMatrix {
  bool operator==(const RegionMatrix&) const = default;
  uint32_t left;  // The line from point `left` to point `right` is turned to the angle `target`.
  uint32_t right;
  float target;
  std::vector<uint32_t> subset;
  std::array<float, 2> scale;  // Across, then down.
  std::array<float, 2> crop;
};

// Samples [1, H, W, C] through a matrix, and gives 0 beyond the outermost centres.
struct SampleRegion {
  bool operator==(const SampleRegion&) const = default;
  int64_t width;
  int64_t height;
};

// Maps the x and y of points [..., 2 or more] through a matrix.
struct MapPoints {
  bool operator==(const MapPoints&) const = default;
};

using Operation = std::variant<Map, Conv, Pool, Reduce, Resize, Reshape, Transpose, Gather, Pad,
                               Concat, RegionMatrix, SampleRegion, MapPoints>;

// "conv", "pool", "relu".
const char* NameOf(const Operation& operation);

// The extents of the result. Fails on any operation or inputs that could not be run, so whatever
// comes after it needs no checks.
absl::StatusOr<Extents> ResultExtents(const Operation& operation, std::span<const Extents> inputs);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_OPERATIONS_H_
