#include "weft/calculators/tensor/raster/options.h"

#include <optional>
#include <utility>

#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

using Options = RasterCalculatorOptions;

template <typename T>
std::vector<T> List(const google::protobuf::RepeatedField<T>& field) {
  return {field.begin(), field.end()};
}

Pad::Mode ModeOf(const Options::Pad& pad) {
  if (pad.mode() == Options::Pad::EDGE) return Pad::Mode::kEdge;
  return pad.mode() == Options::Pad::REFLECT ? Pad::Mode::kReflect : Pad::Mode::kConstant;
}

template <typename BlockOp>
BlockOp BlockOpOf(const Options::Blocks& blocks) {
  return {blocks.block(),
          blocks.mode() == Options::Blocks::CRD ? DepthOrder::kCrd : DepthOrder::kDcr};
}

Rearrange RearrangeOf(const Options::Rearrange& message) {
  Rearrange op{message.pattern()};
  for (const auto& axis : message.axis()) op.axes.push_back({axis.name(), axis.size()});
  return op;
}

Regions RegionsOf(const Options::Regions& message) {
  Regions op{List(message.shape()), message.fill()};
  op.regions.reserve(message.region_size());
  for (const Options::Regions::Region& region : message.region()) {
    op.regions.push_back({region.input(),
                          List(region.size()),
                          {region.src().offset(), List(region.src().stride())},
                          {region.dst().offset(), List(region.dst().stride())}});
  }
  return op;
}

std::optional<Op> OpOf(const Options::Op& op) {
  switch (op.kind_case()) {
    case Options::Op::kTranspose:
      return Transpose{List(op.transpose().perm())};
    case Options::Op::kReshape:
      return Reshape{List(op.reshape().shape())};
    case Options::Op::kExpand:
      return Expand{List(op.expand().shape())};
    case Options::Op::kSlice:
      return Slice{List(op.slice().starts()), List(op.slice().ends()), List(op.slice().axes()),
                   List(op.slice().steps())};
    case Options::Op::kConcat:
      return Concat{op.concat().axis()};
    case Options::Op::kFlip:
      return Flip{List(op.flip().axes())};
    case Options::Op::kPad:
      return Pad{List(op.pad().pads()), ModeOf(op.pad()), op.pad().value()};
    case Options::Op::kTile:
      return Tile{List(op.tile().repeats())};
    case Options::Op::kSpaceToDepth:
      return BlockOpOf<SpaceToDepth>(op.space_to_depth());
    case Options::Op::kDepthToSpace:
      return BlockOpOf<DepthToSpace>(op.depth_to_space());
    case Options::Op::kRearrange:
      return RearrangeOf(op.rearrange());
    case Options::Op::kCast:
      return Cast{op.cast().has_type() ? TypeOf(op.cast().type()) : ElementType::kNone,
                  List(op.cast().scale()), List(op.cast().bias()), op.cast().axis(),
                  op.cast().normalized()};
    case Options::Op::kRegions:
      return RegionsOf(op.regions());
    case Options::Op::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

}  // namespace

ElementType TypeOf(Options::Cast::Type type) {
  using enum ElementType;
  // clang-format off
  switch (type) {
    case Options::Cast::FLOAT16: return kFloat16;
    case Options::Cast::FLOAT32: return kFloat32;
    case Options::Cast::FLOAT64: return kFloat64;
    case Options::Cast::INT8:    return kInt8;
    case Options::Cast::INT16:   return kInt16;
    case Options::Cast::INT32:   return kInt32;
    case Options::Cast::INT64:   return kInt64;
    case Options::Cast::UINT8:   return kUInt8;
    case Options::Cast::UINT16:  return kUInt16;
    case Options::Cast::UINT32:  return kUInt32;
    case Options::Cast::UINT64:  return kUInt64;
    case Options::Cast::BOOL:    return kBool;
  }
  // clang-format on
  return kNone;
}

absl::StatusOr<std::vector<Op>> OpsOf(const RasterCalculatorOptions& options) {
  std::vector<Op> ops;
  for (const Options::Op& message : options.op()) {
    std::optional<Op> op = OpOf(message);
    if (!op) return InvalidArgument() << "op " << ops.size() << " is empty";
    ops.push_back(*std::move(op));
  }
  return ops;
}

}  // namespace weft::internal::raster
