#include "weft/models/gpu/layout_text.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"

namespace weft::internal::network {
namespace {

// Index i is start + i / repeats * step.
struct Progression {
  int64_t start;
  int64_t step;
  int64_t repeats;
};

std::optional<Progression> ProgressionOf(const std::vector<int32_t>& indices) {
  const auto second = std::ranges::find_if(indices, [&](int32_t i) { return i != indices[0]; });
  const Progression found = {indices[0], second == indices.end() ? 1 : *second - indices[0],
                             second - indices.begin()};
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    if (indices[i] != found.start + i / found.repeats * found.step) return std::nullopt;
  }
  return found;
}

// Writes each operation once, for a last axis that counts either slices or elements.
class Mover {
 public:
  Mover(KernelWriter& writer, ValueId id, bool by_lane)
      : writer_(writer),
        id_(id),
        value_(writer.plan()[id]),
        source_(writer.plan()[value_.inputs[0]].extents),
        by_lane_(by_lane),
        at_(At::Parameters(value_.extents)) {}

  std::string operator()(const Reshape& /*reshape*/) {
    const std::string row = at_.Row(value_.extents);
    const int64_t from = Units(source_.back()), to = Units(value_.extents.back());
    if (source_.back() == value_.extents.back()) return Return(At::InRow(row, at_.last(), source_));
    return Fill("uint moved = $row * $to + $last;\nuint row = moved / $from;\n",
                {{"$row", row}, {"$to", to}, {"$last", at_.last()}, {"$from", from}}) +
           Return(At::InRow("row", absl::StrCat("(moved % ", from, "u)"), source_));
  }

  std::string operator()(const Transpose& transpose) {
    At from = at_;
    for (size_t axis = 0; axis < at_.axes.size(); ++axis) {
      from.axes[transpose.order[axis]] = at_.axes[axis];
    }
    return Return(from);
  }

  std::string operator()(const Gather& gather) {
    const std::string& i = at_.axes[gather.axis];
    if (const std::optional<Progression> by = ProgressionOf(gather.indices)) {
      return Return(at_.With(gather.axis, Fill("($start + $i / $repeats * $step)",
                                               {{"$start", UnitsAlong(gather.axis, by->start)},
                                                {"$i", i},
                                                {"$repeats", by->repeats},
                                                {"$step", by->step}})));
    }
    // In halves, which floats hold exactly.
    const std::string entry =
        writer_.Table(id_, std::ssize(gather.indices), i, [&](std::span<float> table) {
          for (size_t k = 0; k < gather.indices.size(); ++k) {
            table[4 * k] = gather.indices[k] >> 16;
            table[4 * k + 1] = gather.indices[k] & 0xffff;
          }
        });
    return "float4 entry = " + entry + ";\n" +
           Return(at_.With(gather.axis, "(to_uint(entry.x) * 65536u + to_uint(entry.y))"));
  }

  std::string operator()(const Pad& pad) {
    std::string read = Read(value_.inputs[0], at_.With(pad.axis, "nearest"));
    if (!by_lane_ && IsLast(pad.axis)) read = Masked(read, "nearest", source_, pad.value);
    return Fill(R"(uint index = $i - $before;
uint nearest = min(index, $extent - 1u);
$type inside = $read;
return index < $extent ? inside : $outside($value);
)",
                {{"$i", at_.axes[pad.axis]},
                 {"$before", UnitsAlong(pad.axis, pad.before)},
                 {"$extent", UnitsAlong(pad.axis, source_[pad.axis])},
                 {"$type", by_lane_ ? "float" : "float4"},
                 {"$read", read},
                 {"$outside", by_lane_ ? "" : "splat4"},
                 {"$value", pad.value}});
  }

  std::string operator()(const Concat& concat) {
    const std::string& i = at_.axes[concat.axis];
    std::string text;
    int64_t start = 0;
    for (const ValueId& input : value_.inputs) {
      const At within = at_.With(concat.axis, absl::StrCat("(", i, " - ", start, "u)"));
      start += UnitsAlong(concat.axis, writer_.plan()[input].extents[concat.axis]);
      if (&input != &value_.inputs.back()) absl::StrAppend(&text, "if (", i, " < ", start, "u) ");
      absl::StrAppend(&text, "return ", Read(input, within), ";\n");
    }
    return text;
  }

  std::string operator()(const auto& /*no_layout*/) { return ""; }

 private:
  bool IsLast(int axis) const { return axis + 1 == std::ssize(source_); }
  int64_t Units(int64_t elements) const { return by_lane_ ? elements : DivideUp(elements, 4); }
  int64_t UnitsAlong(int axis, int64_t elements) const {
    return IsLast(axis) ? Units(elements) : elements;
  }
  std::string Read(ValueId input, const At& at) {
    return by_lane_ ? writer_.ReadLane(input, at) : writer_.Read(input, at);
  }
  std::string Return(const At& at) { return "return " + Read(value_.inputs[0], at) + ";\n"; }

  KernelWriter& writer_;
  const ValueId id_;
  const Value& value_;
  const Extents& source_;  // Of the first input.
  const bool by_lane_;
  const At at_;
};

}  // namespace

bool IsLayout(const Value& value) {
  const auto is_layout = []<typename Kind>(const Kind&) { return Layout<Kind>; };
  return value.operation && std::visit(is_layout, *value.operation);
}

bool KeepsSlices(const KernelPlan& plan, const Value& layout) {
  const int last = std::ssize(layout.extents) - 1;
  const auto has_whole_slices = [&](ValueId id) { return plan[id].extents.back() % 4 == 0; };
  if (const auto* transpose = layout.made_by<Transpose>()) return transpose->order[last] == last;
  if (const auto* pad = layout.made_by<Pad>()) return pad->axis != last || pad->before % 4 == 0;
  if (const auto* concat = layout.made_by<Concat>()) {
    return concat->axis != last ||
           std::all_of(layout.inputs.begin(), layout.inputs.end() - 1, has_whole_slices);
  }
  if (const auto* gather = layout.made_by<Gather>()) {
    if (gather->axis != last) return true;
    const std::optional<Progression> by = ProgressionOf(gather->indices);
    return by && by->start % 4 == 0 && by->step == 1 && by->repeats == 1;
  }
  return layout.extents.back() == plan[layout.inputs[0]].extents.back() ||
         (layout.extents.back() % 4 == 0 && has_whole_slices(layout.inputs[0]));
}

std::string SliceText(KernelWriter& writer, ValueId layout) {
  return std::visit(Mover(writer, layout, /*by_lane=*/false), *writer.plan()[layout].operation);
}

std::string LaneText(KernelWriter& writer, ValueId layout) {
  return std::visit(Mover(writer, layout, /*by_lane=*/true), *writer.plan()[layout].operation);
}

}  // namespace weft::internal::network
