#include "weft/formats/memory/packing.h"

#include <algorithm>

#include "weft/formats/raster/planner.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using Kind = Layout::Kind;
using List = std::vector<int64_t>;
using Ops = std::vector<raster::Op>;

int64_t StoredElements(const Footprint& footprint) {
  return ElementsIn(footprint.bytes, footprint.type);
}

List Permuted(const List& extents, const List& perm) {
  List permuted;
  for (const int64_t axis : perm) permuted.push_back(extents[axis]);
  return permuted;
}

List Inverse(const List& perm) {
  List inverse(perm.size());
  for (int i = 0; i < std::ssize(perm); ++i) inverse[perm[i]] = i;
  return inverse;
}

// Every sliced layout is NHWC with its channels padded, split into axes and transposed.
struct Slicing {
  Slicing(const Shape& shape, const Layout& layout)
      : image(ExtentsOf(shape, layout.axes)), planar(layout.axes == Layout::Axes::kNchw) {
    const int64_t tiles = layout.tile_x * layout.tile_y;
    const int64_t groups = DivideUp(image.slices(), tiles);
    channels = 4 * groups * tiles;
    split = {image.n, image.h, image.w, groups, layout.tile_y, layout.tile_x, 4};
    std::ranges::copy(TexelOrder(layout.kind), perm.begin());
  }

  int64_t elements() const { return image.n * image.h * image.w * channels; }

  ImageExtents image;
  bool planar;
  int64_t channels;
  List split;
  List perm = List(7, 6);  // Lanes stay last.
};

// Copies each row between a dense tensor and a strided one.
raster::Regions CopyRows(const Shape& shape, const Arrangement& strided, bool to_strided) {
  const int64_t rows = shape.rank() > 0 ? shape.dims[0] : 1;
  raster::Regions::Item item{.size = {rows, shape.num_elements() / rows}};
  (to_strided ? item.dst : item.src).stride = {
      ElementsIn(strided.layout.row_stride, strided.footprint.type), 1};
  return {.shape = {to_strided ? StoredElements(strided.footprint) : shape.num_elements()},
          .regions = {item}};
}

// Each of these two takes and leaves a vector.

void AddPacking(const Shape& shape, const Arrangement& to, Ops& ops) {
  if (to.layout.row_stride != 0) {
    ops.emplace_back(CopyRows(shape, to, /*to_strided=*/true));
    return;
  }
  int64_t elements = shape.num_elements();
  if (to.layout.kind != Kind::kDense) {
    const Slicing slicing(shape, to.layout);
    const auto [n, h, w, c] = slicing.image;
    ops.emplace_back(raster::Reshape{slicing.planar ? List{n, c, h, w} : List{n, h, w, c}});
    if (slicing.planar) ops.emplace_back(raster::Transpose{{0, 2, 3, 1}});
    ops.emplace_back(raster::Pad{{0, 0, 0, 0, 0, 0, 0, slicing.channels - c}});
    ops.emplace_back(raster::Reshape{slicing.split});
    ops.emplace_back(raster::Transpose{slicing.perm});
    ops.emplace_back(raster::Reshape{{-1}});
    elements = slicing.elements();
  }
  ops.emplace_back(raster::Pad{{0, StoredElements(to.footprint) - elements}});
}

void AddUnpacking(const Shape& shape, const Arrangement& from, Ops& ops) {
  if (from.layout.row_stride != 0) {
    ops.emplace_back(CopyRows(shape, from, /*to_strided=*/false));
    return;
  }
  if (from.layout.kind == Kind::kDense) {
    ops.emplace_back(raster::Slice{{0}, {shape.num_elements()}});
    return;
  }
  const Slicing slicing(shape, from.layout);
  const auto [n, h, w, c] = slicing.image;
  ops.emplace_back(raster::Slice{{0}, {slicing.elements()}});
  ops.emplace_back(raster::Reshape{Permuted(slicing.split, slicing.perm)});
  ops.emplace_back(raster::Transpose{Inverse(slicing.perm)});
  ops.emplace_back(raster::Reshape{{n, h, w, slicing.channels}});
  ops.emplace_back(raster::Slice{{0}, {c}, {3}});
  if (slicing.planar) ops.emplace_back(raster::Transpose{{0, 3, 1, 2}});
  ops.emplace_back(raster::Reshape{{-1}});
}

}  // namespace

std::array<int, 6> TexelOrder(Kind kind) {
  if (kind == Kind::kPhwc4 || kind == Kind::kTiled) return {0, 3, 4, 1, 5, 2};
  if (kind == Kind::kNc4hw4) return {3, 0, 4, 1, 5, 2};
  return {0, 1, 2, 3, 4, 5};
}

absl::StatusOr<Arrangement> Arrangement::Of(const TensorSpec& spec, const Layout& layout,
                                            int64_t max_texture_side) {
  WEFT_ASSIGN_OR_RETURN(const Footprint footprint, FootprintOf(spec, layout, max_texture_side));
  return Arrangement{layout.For(spec.type), footprint};
}

absl::StatusOr<raster::Plan> PlanRepacking(const Shape& shape, const Arrangement& from,
                                           const Arrangement& to) {
  Ops ops;
  AddUnpacking(shape, from, ops);
  ops.emplace_back(raster::Cast{to.footprint.type});
  AddPacking(shape, to, ops);
  const raster::Operand input = {from.footprint.type, {StoredElements(from.footprint)}};
  return raster::MakePlan(ops, {&input, 1});
}

absl::StatusOr<std::vector<bool>> ReadPacked(std::span<const PackedInput> inputs,
                                             raster::Plan& plan) {
  // A pass reads one type, so halves are read in place only if all the inputs can be.
  const auto is_half = [](const PackedInput& input) {
    return input.arrangement.layout.half_precision;
  };
  const bool all_half = std::ranges::all_of(inputs, is_half);
  raster::Plan changed = plan;
  std::vector<bool> in_place(inputs.size());
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const auto& [shape, from] = inputs[i];
    in_place[i] = is_half(inputs[i]) == all_half;
    if (!in_place[i] || !from.layout.DependsOnShape() || shape.num_elements() == 0) continue;
    Ops ops;
    AddUnpacking(shape, from, ops);
    const raster::Operand memory = {from.footprint.type, {StoredElements(from.footprint)}};
    WEFT_ASSIGN_OR_RETURN(const raster::Plan view, raster::MakePlan(ops, {&memory, 1}));
    in_place[i] =
        view.passes.empty() || (view.passes.size() == 1 && ReadThrough(view.passes[0], i, changed));
    if (all_half && !in_place[i]) return std::vector<bool>(inputs.size());
  }
  if (all_half) {
    raster::Pass& first = changed.passes.front();
    first.source_type = ElementType::kFloat16;
    if (!first.conversion) first.conversion.emplace();
    if (first.type == first.source_type && !IsScaled(first)) first.conversion.reset();
  }
  plan = std::move(changed);
  return in_place;
}

absl::Status WritePacked(const Arrangement& to, raster::Plan& plan) {
  if (to.footprint.bytes == 0) return absl::OkStatus();
  Ops ops = {raster::Cast{to.footprint.type}, raster::Reshape{{-1}}};
  AddPacking(plan.shape, to, ops);
  return Extend(plan, ops);
}

}  // namespace weft::internal
