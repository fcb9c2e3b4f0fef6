#include "weft/models/gpu/stage_text.h"

#include <algorithm>

#include "weft/models/gpu/conv_text.h"
#include "weft/models/gpu/operator_text.h"

namespace weft::internal::network {
namespace {

StageText OneItemForEachSlice(KernelWriter& writer, const Stage& stage) {
  const Extents& extents = writer.plan()[stage.value].extents;
  const int group_size = writer.plan().target.group_size;
  const std::string value = writer.Compute(stage.value, At::InRow("row", "slice", extents));
  return {Fill(R"(uint index = group * $group_size + local_index;
if (index < $count) {
uint row = index / $slices, slice = index % $slices;
float4 result = $value;
$store}
)",
               {{"$group_size", group_size},
                {"$count", VectorsOf(extents)},
                {"$slices", SlicesOf(extents)},
                {"$value", value},
                {"$store", writer.Store(stage.value, "row", "slice", "result")}}),
          DivideUp(VectorsOf(extents), group_size)};
}

// `parts` items, which is a power of two, share each slice of the result.
StageText SharedReduction(KernelWriter& writer, const Stage& stage) {
  constexpr int kJoinedAtOnce = 16;
  const Value& head = writer.plan().HeadOf(stage.value);
  const int parts = stage.tiling.parts, outputs = writer.plan().target.group_size / parts;
  const int64_t count = VectorsOf(head.extents);
  Reduction reduction(writer, head);
  std::string joins;
  for (int left = parts; left > 1;) {
    const int joined = std::min(left, kJoinedAtOnce);
    left /= joined;
    const std::string other =
        Fill("group_vectors[local_index + (k + 1u) * $stride]", {{"$stride", left * outputs}});
    joins += Fill(R"(if (part < $left * $joined) group_vectors[local_index] = total;
group_barrier();
if (part < $left) {
$loop}
)",
                  {{"$left", left},
                   {"$joined", joined},
                   {"$loop", Repeat("k", joined - 1, joined,
                                    "total = " + reduction.Combine("total", other) + ";\n")}});
  }
  const std::string total = reduction.Total("reduced", "part", parts);
  return {
      Fill(R"(uint part = local_index / $outputs, index = group * $outputs + local_index % $outputs;
uint reduced = min(index, $count - 1u);
$total$joins
if (part == 0u && index < $count) {
uint row = index / $slices, slice = index % $slices;
float4 result = $value;
$store}
)",
           {{"$outputs", outputs},
            {"$count", count},
            {"$total", total},
            {"$joins", joins},
            {"$slices", SlicesOf(head.extents)},
            {"$value", writer.Finish(stage.value, "row", "slice", reduction.Result("total"))},
            {"$store", writer.Store(stage.value, "row", "slice", "result")}}),
      DivideUp(count, outputs), parts * outputs};
}

}  // namespace

StageText WriteStage(KernelWriter& writer, const Stage& stage) {
  if (IsFullConv(writer.plan().HeadOf(stage.value))) return WriteConv(writer, stage);
  return stage.tiling.parts > 1 ? SharedReduction(writer, stage)
                                : OneItemForEachSlice(writer, stage);
}

}  // namespace weft::internal::network
