#include "weft/formats/raster/lower.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "weft/formats/raster/element.h"
#include "weft/formats/raster/rearrange.h"
#include "weft/formats/raster/region.h"
#include "weft/formats/raster/regions_op.h"
#include "weft/formats/raster/strides.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

using Inputs = std::span<const Operand>;
using Axes = std::vector<int64_t>;

Axes FirstAxes(size_t count) {
  Axes axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Counts negative axes from the end.
absl::StatusOr<Axes> ResolveAxes(const Axes& axes, const Shape& shape) {
  Axes resolved;
  for (int64_t axis : axes) {
    if (axis < -shape.rank() || axis >= shape.rank()) {
      return InvalidArgument() << "shape " << shape << " has no axis " << axis;
    }
    if (axis < 0) axis += shape.rank();
    if (std::ranges::count(resolved, axis) > 0) {
      return InvalidArgument() << List(axes) << " names axis " << axis << " of " << shape
                               << " twice";
    }
    resolved.push_back(axis);
  }
  return resolved;
}

void Add(Region region, Pass& pass) {
  if (region.volume() == 0) return;
  MergeLoops(region);
  pass.regions.push_back(std::move(region));
}

// An input seen through new extents and strides, which is all that most ops are.
struct View {
  explicit View(const Operand& input)
      : type(input.type), shape(input.shape), strides(DenseStrides(input.shape)) {}

  // Keeps `count` indices of an axis: `first`, and then every `step`.
  void Take(int axis, int64_t first, int64_t count, int64_t step) {
    if (count > 0) offset += first * strides[axis];
    if (count > 1) strides[axis] *= step;
    shape.dims[axis] = count;
  }

  // Copies the view into an output of shape `whole`, beginning at element `at`.
  Region CopyTo(const Shape& whole, int64_t at) const {
    Region region{.offset = {offset, at}};
    const Dims dst = DenseStrides(whole);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      region.loops.push_back({shape.dims[axis], {strides[axis], dst[axis]}});
    }
    return region;
  }

  Pass ToPass() const {
    Pass pass{type, type, shape};
    Add(CopyTo(shape, 0), pass);
    return pass;
  }

  ElementType type;
  Shape shape;
  Dims strides;
  int64_t offset = 0;
};

// For an op that rearranges within axes, or moves whole axes.
Lowered FromView(const View& view, const Operand& input) {
  const bool keeps_channels =
      input.shape.rank() == 0 ||
      (view.shape.dims.back() == input.shape.dims.back() && view.strides.back() == 1);
  return {{view.ToPass()}, keeps_channels};
}

absl::StatusOr<Lowered> LowerOp(const Transpose& op, const Operand& input) {
  Axes perm = op.perm;
  if (perm.empty()) std::ranges::reverse(perm = FirstAxes(input.shape.rank()));
  if (std::ssize(perm) != input.shape.rank()) {
    return InvalidArgument() << "perm " << List(perm) << " does not fit shape " << input.shape;
  }
  WEFT_ASSIGN_OR_RETURN(perm, ResolveAxes(perm, input.shape));
  const View before(input);
  View view(input);
  for (size_t axis = 0; axis < perm.size(); ++axis) {
    view.shape.dims[axis] = before.shape.dims[perm[axis]];
    view.strides[axis] = before.strides[perm[axis]];
  }
  return FromView(view, input);
}

absl::StatusOr<Lowered> LowerOp(const Reshape& op, const Operand& input) {
  Axes extents = op.shape;
  for (int axis = 0; axis < std::min<int>(extents.size(), input.shape.rank()); ++axis) {
    if (extents[axis] == 0) extents[axis] = input.shape.dims[axis];
  }
  const auto open = std::ranges::find(extents, -1);
  if (open != extents.end()) *open = 1;
  WEFT_ASSIGN_OR_RETURN(Shape shape, CheckedShape(extents));
  const int64_t elements = input.shape.num_elements();
  if (open != extents.end() && shape.num_elements() > 0) {
    shape.dims[open - extents.begin()] = elements / shape.num_elements();
  }
  if (shape.num_elements() != elements) {
    return InvalidArgument() << "shape " << List(op.shape) << " cannot hold the " << elements
                             << " elements of " << input.shape;
  }
  const bool keeps_channels =
      shape.rank() > 0 && input.shape.rank() > 0 && shape.dims.back() == input.shape.dims.back();
  return Lowered{{View({input.type, shape}).ToPass()}, keeps_channels};
}

absl::StatusOr<Lowered> LowerOp(const Expand& op, const Operand& input) {
  Axes extents(input.shape.dims.begin(), input.shape.dims.end());
  while (extents.size() < op.shape.size()) extents.insert(extents.begin(), 1);
  View view({input.type, extents});
  int axis = view.shape.rank() - static_cast<int>(op.shape.size());
  for (const int64_t extent : op.shape) {
    if (extent != 1 && view.shape.dims[axis] != extent) {
      if (view.shape.dims[axis] != 1) {
        return InvalidArgument() << input.shape << " cannot be broadcast to " << List(op.shape);
      }
      view.Take(axis, 0, extent, 0);
    }
    ++axis;
  }
  WEFT_RETURN_IF_ERROR(CheckSize(view.shape));
  return FromView(view, input);
}

absl::StatusOr<Lowered> LowerOp(const Slice& op, const Operand& input) {
  WEFT_ASSIGN_OR_RETURN(
      const Axes axes,
      ResolveAxes(op.axes.empty() ? FirstAxes(op.starts.size()) : op.axes, input.shape));
  View view(input);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t extent = input.shape.dims[axes[i]];
    if (extent == 0) continue;
    const int64_t step = op.steps.empty() ? 1 : std::clamp(op.steps[i], -extent, extent);
    const auto clamp = [&](int64_t index, int64_t lowest) {
      return std::clamp(index < 0 ? index + extent : index, lowest, step > 0 ? extent : extent - 1);
    };
    const int64_t start = clamp(op.starts[i], 0);
    const int64_t end = clamp(op.ends[i], step > 0 ? 0 : -1);
    const int64_t count = (end - start + step + (step > 0 ? -1 : 1)) / step;
    view.Take(axes[i], start, std::max<int64_t>(count, 0), step);
  }
  return FromView(view, input);
}

absl::StatusOr<Lowered> LowerOp(const Flip& op, const Operand& input) {
  WEFT_ASSIGN_OR_RETURN(
      const Axes axes,
      ResolveAxes(op.axes.empty() ? FirstAxes(input.shape.rank()) : op.axes, input.shape));
  View view(input);
  for (int64_t axis : axes) view.Take(axis, view.shape.dims[axis] - 1, view.shape.dims[axis], -1);
  return FromView(view, input);
}

absl::StatusOr<Lowered> LowerOp(const Concat& op, Inputs inputs) {
  WEFT_ASSIGN_OR_RETURN(const Axes axes, ResolveAxes({op.axis}, inputs[0].shape));
  const int axis = axes[0];
  Pass pass{inputs[0].type, inputs[0].type, inputs[0].shape};
  for (size_t i = 1; i < inputs.size(); ++i) {
    Shape expected = pass.shape;
    expected.dims[axis] = inputs[i].shape.dims[axis];
    if (inputs[i].shape != expected) {
      return InvalidArgument() << "input 0 is " << inputs[0].shape << " and input " << i << " is "
                               << inputs[i].shape << ", but they may differ only in axis " << axis;
    }
    pass.shape.dims[axis] += expected.dims[axis];
    WEFT_RETURN_IF_ERROR(CheckSize(pass.shape));
  }
  int64_t at = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Region region = View(inputs[i]).CopyTo(pass.shape, at);
    region.input = i;
    at += region.loops[axis].size * region.loops[axis].stride.dst;
    Add(std::move(region), pass);
  }
  const bool keeps_channels = pass.shape.dims.back() == inputs[0].shape.dims.back();
  return Lowered{{std::move(pass)}, keeps_channels};
}

// Adds `width` indices to one end of an axis, beyond `interior`, which is the unmerged copy of the
// input. `outwards` is -1 before it and 1 after it.
void AddBorder(const Pad& op, const Region& interior, int axis, int64_t width, int outwards,
               Pass& pass) {
  const auto [extent, stride] = interior.loops[axis];
  const Index edge = interior.offset + stride * (outwards < 0 ? 0 : extent - 1);
  // A strip of `count` indices that begins `out` from the edge, reading from `in` inside the edge
  // and moving `inwards` by each step.
  const auto strip = [&](int64_t out, int64_t count, int64_t in, int inwards) {
    Region region = interior;
    region.offset = edge + Index{-in * stride.src, out * stride.dst} * outwards;
    region.loops[axis] = {count, Index{-inwards * stride.src, stride.dst} * outwards};
    return region;
  };
  if (op.mode == Pad::Mode::kConstant) {
    Region fill = strip(1, width, 0, 0);
    fill.input = Region::kNoInput;
    fill.fill = ToBits(op.value, pass.type);
    fill.offset.src = 0;
    for (Loop& loop : fill.loops) loop.stride.src = 0;
    return Add(std::move(fill), pass);
  }
  if (op.mode == Pad::Mode::kEdge || extent == 1) return Add(strip(1, width, 0, 0), pass);

  // A reflection goes there and back again, as often as it takes.
  const int64_t leg = extent - 1;
  for (const int back : {0, 1}) {
    const int64_t length = std::max<int64_t>(width - back * leg, 0);
    const int64_t whole = (length + leg) / (2 * leg);
    const auto legs = [&](int64_t first, int64_t count) {
      return strip(1 + (2 * first + back) * leg, count, back ? leg - 1 : 1, back ? -1 : 1);
    };
    Region repeated = legs(0, leg);
    repeated.loops.push_back({whole, {.dst = 2 * leg * stride.dst * outwards}});
    Add(std::move(repeated), pass);
    Add(legs(whole, std::max<int64_t>(length - 2 * leg * whole, 0)), pass);
  }
}

absl::StatusOr<Pass> PadAxis(const Pad& op, const Operand& input, int axis, int64_t before,
                             int64_t after) {
  if (op.mode != Pad::Mode::kConstant && input.shape.dims[axis] == 0) {
    return InvalidArgument() << "axis " << axis << " of " << input.shape
                             << " is empty, so it can be padded only with a constant";
  }
  Pass pass{input.type, input.type, input.shape};
  pass.shape.dims[axis] += before + after;
  WEFT_RETURN_IF_ERROR(CheckSize(pass.shape));
  const Region interior = View(input).CopyTo(pass.shape, before * DenseStrides(pass.shape)[axis]);
  Add(interior, pass);
  AddBorder(op, interior, axis, before, -1, pass);
  AddBorder(op, interior, axis, after, 1, pass);
  return pass;
}

// Crops, and then pads one axis at a time: fusion works out the corners.
absl::StatusOr<Lowered> LowerOp(const Pad& op, const Operand& input) {
  const int rank = input.shape.rank();
  if (std::ssize(op.pads) != 2 * rank) {
    return InvalidArgument() << "pads " << List(op.pads) << " does not fit shape " << input.shape
                             << ", which takes " << 2 * rank << " values";
  }
  View cropped(input);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t first = -std::min<int64_t>(op.pads[axis], 0);
    const int64_t count =
        input.shape.dims[axis] - first + std::min<int64_t>(op.pads[rank + axis], 0);
    if (count < 0) {
      return InvalidArgument() << "pads " << List(op.pads) << " crops more than all of axis "
                               << axis << " of " << input.shape;
    }
    cropped.Take(axis, first, count, 1);
  }
  Lowered lowered = FromView(cropped, input);
  for (int axis = rank - 1; axis >= 0; --axis) {
    const int64_t before = std::max<int64_t>(op.pads[axis], 0);
    const int64_t after = std::max<int64_t>(op.pads[rank + axis], 0);
    if (before + after == 0) continue;
    if (axis == rank - 1) lowered.keeps_channels = false;
    WEFT_ASSIGN_OR_RETURN(
        Pass pass, PadAxis(op, {input.type, lowered.passes.back().shape}, axis, before, after));
    lowered.passes.push_back(std::move(pass));
  }
  return lowered;
}

absl::StatusOr<Lowered> LowerOp(const Tile& op, const Operand& input) {
  if (std::ssize(op.repeats) != input.shape.rank()) {
    return InvalidArgument() << "repeats " << List(op.repeats) << " does not fit shape "
                             << input.shape;
  }
  Pass pass{input.type, input.type, input.shape};
  for (int axis = 0; axis < input.shape.rank(); ++axis) {
    WEFT_ASSIGN_OR_RETURN(pass.shape.dims[axis],
                          CheckedProduct(input.shape.dims[axis], op.repeats[axis]));
  }
  WEFT_RETURN_IF_ERROR(CheckSize(pass.shape));
  if (pass.shape.num_elements() > 0) {
    Region region = View(input).CopyTo(pass.shape, 0);
    for (int axis = 0; axis < input.shape.rank(); ++axis) {
      const Loop once = region.loops[axis];
      region.loops.push_back({op.repeats[axis], {.dst = once.size * once.stride.dst}});
    }
    Add(std::move(region), pass);
  }
  return Lowered{{std::move(pass)}, op.repeats.empty() || op.repeats.back() == 1};
}

absl::StatusOr<Lowered> LowerOp(const Rearrange& op, const Operand& input) {
  WEFT_ASSIGN_OR_RETURN(const Regrouping regrouping, Resolve(op, input.shape));
  Pass pass{input.type, input.type, regrouping.shape};
  if (pass.shape.num_elements() == 0) return Lowered{{std::move(pass)}, /*keeps_channels=*/false};
  Region region;
  region.loops.resize(regrouping.parts.size());
  Index stride = {1, 1};
  for (size_t i = region.loops.size(); i-- > 0;) {
    const int placed = regrouping.order[i];
    region.loops[i].size = regrouping.parts[i];
    region.loops[i].stride.src = std::exchange(stride.src, stride.src * regrouping.parts[i]);
    region.loops[placed].stride.dst =
        std::exchange(stride.dst, stride.dst * regrouping.parts[placed]);
  }
  Add(std::move(region), pass);

  const auto channels_of = [](const Shape& shape) {
    return shape.rank() > 0 ? shape.dims.back() : 0;
  };
  const int64_t channels = channels_of(input.shape);
  const Loop inner = pass.regions[0].loops.back();
  const bool keeps_channels =
      channels == channels_of(pass.shape) &&
      (channels <= 1 || (inner.stride.src == 1 && inner.size % channels == 0));
  return Lowered{{std::move(pass)}, keeps_channels};
}

absl::StatusOr<Lowered> MoveBlocks(int64_t block, DepthOrder mode, bool to_depth,
                                   const Operand& input) {
  const Dims& dims = input.shape.dims;
  if (input.shape.rank() != 4) return InvalidArgument() << input.shape << " is not [N, C, H, W]";
  if (to_depth ? dims[2] % block != 0 || dims[3] % block != 0 : dims[1] % (block * block) != 0) {
    return InvalidArgument() << "blocks of " << block << "x" << block << " do not divide the "
                             << (to_depth ? "height and width" : "channels") << " of NCHW "
                             << input.shape;
  }
  const std::string space = "n c (h y) (w x)";
  const std::string depth = mode == DepthOrder::kDcr ? "n (y x c) h w" : "n (c y x) h w";
  return LowerOp(Rearrange{to_depth ? space + " -> " + depth : depth + " -> " + space,
                           {{"y", block}, {"x", block}}},
                 input);
}

absl::StatusOr<Lowered> LowerOp(const SpaceToDepth& op, const Operand& input) {
  return MoveBlocks(op.block, op.mode, /*to_depth=*/true, input);
}

absl::StatusOr<Lowered> LowerOp(const DepthToSpace& op, const Operand& input) {
  return MoveBlocks(op.block, op.mode, /*to_depth=*/false, input);
}

absl::StatusOr<Lowered> LowerOp(const Cast& op, const Operand& input) {
  const size_t entries = std::max({op.scale.size(), op.bias.size(), size_t{op.normalized}});
  if (entries == 0 && op.type == input.type) return Lowered{};
  Region region = View(input).CopyTo(input.shape, 0);
  if (entries > 1) {
    WEFT_ASSIGN_OR_RETURN(const Axes axes, ResolveAxes({op.axis}, input.shape));
    Loop& loop = region.loops[axes[0]];
    if (std::cmp_not_equal(loop.size, entries)) {
      return InvalidArgument() << "scale or bias has " << entries << " values, but axis " << op.axis
                               << " of " << input.shape << " has " << loop.size << " indices";
    }
    loop.stride.table = 1;
  }
  const auto table = [&](const std::vector<float>& values, float absent) {
    if (values.size() == entries) return values;
    return std::vector<float>(entries, values.empty() ? absent : values[0]);
  };
  Pass pass{input.type, op.type, input.shape, Conversion{table(op.scale, 1), table(op.bias, 0)}};
  if (op.normalized) {
    for (float& scale : pass.conversion->scale) scale /= FullScale(input.type);
  }
  Add(std::move(region), pass);
  return Lowered{{std::move(pass)}};
}

absl::StatusOr<Lowered> LowerOp(const Regions& op, Inputs inputs) {
  Lowered lowered{.keeps_channels = false};
  WEFT_ASSIGN_OR_RETURN(lowered.passes.emplace_back(), LowerRegions(op, inputs));
  return lowered;
}

}  // namespace

absl::StatusOr<Lowered> Lower(const Op& op, std::span<const Operand> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    WEFT_RETURN_IF_ERROR(CheckSize(inputs[i].shape));
    if (inputs[i].type != inputs[0].type) {
      return InvalidArgument() << "input 0 is " << inputs[0].type << ", but input " << i << " is "
                               << inputs[i].type;
    }
  }
  const auto lower = [&](const auto& fields) -> absl::StatusOr<Lowered> {
    if constexpr (requires { LowerOp(fields, inputs); }) {
      return LowerOp(fields, inputs);
    } else {
      return LowerOp(fields, inputs[0]);
    }
  };
  return std::visit(lower, op);
}

}  // namespace weft::internal::raster
