// Raster's ops. Fields and meanings are those of RasterCalculatorOptions: see docs/raster.md.

#ifndef WEFT_FORMATS_RASTER_OPS_H_
#define WEFT_FORMATS_RASTER_OPS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "weft/formats/element_type.h"
#include "weft/formats/shape.h"

namespace weft::internal::raster {

inline constexpr int64_t kMaxRegions = 1'000'000;

struct Transpose {
  static constexpr std::string_view kName = "transpose";
  std::vector<int64_t> perm;  // Empty reverses the axes.
};

struct Reshape {
  static constexpr std::string_view kName = "reshape";
  std::vector<int64_t> shape;  // 0 keeps the input's extent, and one -1 takes what is left.
};

struct Expand {
  static constexpr std::string_view kName = "expand";
  std::vector<int64_t> shape;  // Broadcast with the input's, last axis to last.
};

struct Slice {
  static constexpr std::string_view kName = "slice";
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  std::vector<int64_t> axes;   // Empty means 0, 1, ...
  std::vector<int64_t> steps;  // Empty means all 1.
};

struct Flip {
  static constexpr std::string_view kName = "flip";
  std::vector<int64_t> axes;  // Empty means all.
};

struct Concat {
  static constexpr std::string_view kName = "concat";
  int64_t axis = 0;
};

struct Pad {
  static constexpr std::string_view kName = "pad";
  enum class Mode { kConstant, kEdge, kReflect };
  std::vector<int64_t> pads;  // All befores, then all afters. Negative ones crop.
  Mode mode = Mode::kConstant;
  double value = 0;
};

struct Tile {
  static constexpr std::string_view kName = "tile";
  std::vector<int64_t> repeats;  // One for each axis.
};

// Whether a deep channel is (row, column, channel) of its block, or (channel, row, column).
enum class DepthOrder { kDcr, kCrd };

struct SpaceToDepth {
  static constexpr std::string_view kName = "space_to_depth";
  int64_t block = 0;
  DepthOrder mode = DepthOrder::kDcr;
};

struct DepthToSpace {
  static constexpr std::string_view kName = "depth_to_space";
  int64_t block = 0;
  DepthOrder mode = DepthOrder::kDcr;
};

struct Rearrange {
  static constexpr std::string_view kName = "rearrange";
  struct Axis {
    std::string name;
    int64_t size = 0;
  };
  std::string pattern;
  std::vector<Axis> axes;
};

struct Cast {
  static constexpr std::string_view kName = "cast";
  ElementType type{};
  std::vector<float> scale;  // None, one, or one per index of `axis`; likewise `bias`.
  std::vector<float> bias;
  int64_t axis = -1;
  bool normalized = false;  // `scale` is for a fraction of an integer type's largest value.
};

struct Regions {
  static constexpr std::string_view kName = "regions";
  struct View {
    int64_t offset = 0;
    std::vector<int64_t> stride;  // Empty means dense.
  };
  struct Item {
    int64_t input = 0;
    std::vector<int64_t> size;
    View src;
    View dst;
  };
  std::vector<int64_t> shape;
  double fill = 0;
  std::vector<Item> regions;  // The later one wins.
};

using Op = std::variant<Transpose, Reshape, Expand, Slice, Flip, Concat, Pad, Tile, SpaceToDepth,
                        DepthToSpace, Rearrange, Cast, Regions>;

// All that the planner knows of a tensor.
struct Operand {
  ElementType type{};
  Shape shape;

  friend bool operator==(const Operand&, const Operand&) = default;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_OPS_H_
