#include <algorithm>
#include <set>
#include <string_view>

#include "weft/formats/raster/lower.h"
#include "weft/formats/raster/rearrange.h"
#include "weft/formats/raster/regions_op.h"
#include "weft/formats/raster/strides.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

absl::Status CheckAxes(std::string_view field, std::span<const int64_t> axes) {
  std::set<int64_t> seen;
  for (int64_t axis : axes) {
    if (axis < -kMaxRank || axis >= kMaxRank) {
      return InvalidArgument() << "axis " << axis << " is past the limit of rank " << kMaxRank;
    }
    if (!seen.insert(axis).second) {
      return InvalidArgument() << field << " " << List(axes) << " names axis " << axis << " twice";
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFields(const Transpose& op) {
  const int64_t rank = std::ssize(op.perm);
  if (std::ranges::any_of(op.perm, [&](int64_t axis) { return axis < -rank || axis >= rank; })) {
    return InvalidArgument() << "perm " << List(op.perm) << " is not an order of " << rank
                             << " axes";
  }
  return CheckAxes("perm", op.perm);
}

absl::Status CheckFields(const Reshape& op) {
  std::vector<int64_t> known = op.shape;
  if (auto open = std::ranges::find(known, -1); open != known.end()) *open = 1;
  if (std::ranges::any_of(known, [](int64_t extent) { return extent < 0; })) {
    return InvalidArgument() << "shape " << List(op.shape) << " may have one -1, and nothing lower";
  }
  return CheckedShape(known).status();
}

absl::Status CheckFields(const Expand& op) { return CheckedShape(op.shape).status(); }

absl::Status CheckFields(const Slice& op) {
  const size_t count = op.starts.size();
  const auto fits = [&](const auto& list) { return list.empty() || list.size() == count; };
  if (op.ends.size() != count || !fits(op.axes) || !fits(op.steps)) {
    return InvalidArgument() << "starts " << List(op.starts) << ", ends " << List(op.ends)
                             << ", axes " << List(op.axes) << " and steps " << List(op.steps)
                             << " differ in length";
  }
  if (std::ranges::count(op.steps, 0) > 0) {
    return InvalidArgument() << "steps " << List(op.steps) << " has a step of 0";
  }
  return CheckAxes("axes", op.axes);
}

absl::Status CheckFields(const Flip& op) { return CheckAxes("axes", op.axes); }

absl::Status CheckFields(const Concat& op) { return CheckAxes("axis", {&op.axis, 1}); }

absl::Status CheckFields(const Pad& op) {
  if (op.pads.size() % 2 != 0 || op.pads.size() > 2 * kMaxRank) {
    return InvalidArgument() << "pads " << List(op.pads)
                             << " must have two values for each of up to " << kMaxRank << " axes";
  }
  if (std::ranges::any_of(
          op.pads, [](int64_t n) { return n < -kMaxPlannedElements || n > kMaxPlannedElements; })) {
    return ResourceExhausted() << "pads " << List(op.pads) << " is over the limit of "
                               << kMaxPlannedElements << " elements";
  }
  return absl::OkStatus();
}

absl::Status CheckFields(const Tile& op) {
  WEFT_RETURN_IF_ERROR(CheckedShape(op.repeats).status()) << "repeats";
  return absl::OkStatus();
}

absl::Status CheckBlock(int64_t block) {
  if (block < 1) return InvalidArgument() << "block is " << block << ", but must be at least 1";
  return CheckedProduct(block, block).status();
}

absl::Status CheckFields(const SpaceToDepth& op) { return CheckBlock(op.block); }

absl::Status CheckFields(const DepthToSpace& op) { return CheckBlock(op.block); }

absl::Status CheckFields(const Rearrange& op) { return CheckRearrange(op); }

absl::Status CheckFields(const Cast& op) {
  if (op.type == ElementType::kNone) return InvalidArgument() << "there is no type to cast to";
  if (op.scale.size() > 1 && op.bias.size() > 1 && op.scale.size() != op.bias.size()) {
    return InvalidArgument() << "scale has " << op.scale.size() << " values, but bias has "
                             << op.bias.size();
  }
  return CheckAxes("axis", {&op.axis, 1});
}

absl::Status CheckFields(const Regions& op) { return CheckRegions(op); }

}  // namespace

absl::Status Check(const Op& op, size_t inputs) {
  const bool joins = std::holds_alternative<Concat>(op) || std::holds_alternative<Regions>(op);
  if (inputs > 1 && !joins) return InvalidArgument() << "takes one input, but there are " << inputs;
  return std::visit([](const auto& fields) { return CheckFields(fields); }, op);
}

}  // namespace weft::internal::raster
