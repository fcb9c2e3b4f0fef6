#include "weft/models/gpu/stage_text.h"

#include <algorithm>

#include "weft/models/gpu/conv_text.h"
#include "weft/models/gpu/operator_text.h"

namespace weft::internal::network {
namespace {

// Stores the slice whose flat index is `index`, if there is one. `value` sees `row` and `slice`.
std::string StoreSlice(KernelWriter& writer, const Stage& stage, const std::string& value) {
  const Extents& extents = writer.plan()[stage.value].extents;
  return Fill(R"(if (index < $count) {
uint row = index / $slices, slice = index % $slices;
float4 result = $value;
$store}
)",
              {{"$count", VectorsOf(extents)},
               {"$slices", SlicesOf(extents)},
               {"$value", value},
               {"$store", writer.Store(stage.value, "row", "slice", "result")}});
}

StageText OneItemForEachSlice(KernelWriter& writer, const Stage& stage) {
  const Extents& extents = writer.plan()[stage.value].extents;
  const int group_size = writer.plan().target.group_size;
  const std::string value = writer.Compute(stage.value, At::InRow("row", "slice", extents));
  return {{Fill("uint index = group * $size + local_index;\n", {{"$size", group_size}}) +
           StoreSlice(writer, stage, value)},
          DivideUp(VectorsOf(extents), group_size)};
}

// `parts` items, which is a power of two, share each slice of the result.
StageText SharedReduction(KernelWriter& writer, const Stage& stage) {
  constexpr int kJoinedAtOnce = 16;
  const Value& head = writer.plan().HeadOf(stage.value);
  const int parts = stage.tiling.parts, outputs = writer.plan().target.group_size / parts;
  const int64_t count = VectorsOf(head.extents);
  Reduction reduction(writer, head);
  StageText text = {.groups = DivideUp(count, outputs), .group_vectors = parts * outputs};
  const auto add_phase = [&](int working_parts, const std::string& statements) {
    text.phases.push_back(Fill(R"(uint part = local_index / $outputs;
uint index = group * $outputs + local_index % $outputs, reduced = min(index, $count - 1u);
if (part < $working) {
$statements}
)",
                               {{"$outputs", outputs},
                                {"$count", count},
                                {"$working", working_parts},
                                {"$statements", statements}}));
  };
  const std::string share = "group_vectors[local_index] = total;\n";
  add_phase(parts, reduction.Total("reduced", "part", parts) + share);
  for (int left = parts; left > 1;) {
    const int joined = std::min(left, kJoinedAtOnce);
    left /= joined;
    const std::string other =
        Fill("group_vectors[local_index + (k + 1u) * $stride]", {{"$stride", left * outputs}});
    const std::string join =
        "float4 total = group_vectors[local_index];\n" +
        Repeat("k", joined - 1, 5, "total = " + reduction.Combine("total", other) + ";\n");
    const std::string result =
        writer.Finish(stage.value, "row", "slice", reduction.Result("total"));
    add_phase(left, join + (left > 1 ? share : StoreSlice(writer, stage, result)));
  }
  return text;
}

}  // namespace

StageText WriteStage(KernelWriter& writer, const Stage& stage) {
  if (IsFullConv(writer.plan().HeadOf(stage.value))) return WriteConv(writer, stage);
  return stage.tiling.parts > 1 ? SharedReduction(writer, stage)
                                : OneItemForEachSlice(writer, stage);
}

}  // namespace weft::internal::network
