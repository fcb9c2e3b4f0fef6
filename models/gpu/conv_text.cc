#include "weft/models/gpu/conv_text.h"

#include "absl/strings/str_cat.h"
#include "weft/models/gpu/tiling.h"

namespace weft::internal::network {
namespace {

// Neighbouring items take neighbouring slices of the result, then parts of the sum, then pixels.
// An item's own pixels and slices lie as far apart as there are items. Tiles that overhang the
// result compute its last pixel or slice again, and do not store it.
class ConvWriter {
 public:
  ConvWriter(KernelWriter& writer, const Stage& stage)
      : writer_(writer),
        stored_(stage.value),
        id_(writer.plan().uses[stage.value].chain.front()),
        conv_(writer.plan()[id_]),
        source_(writer.plan()[conv_.inputs[0]].extents),
        sizes_(writer.plan(), conv_),
        tiling_(stage.tiling),
        slice_tiles_(DivideUp(sizes_.slices, tiling_.slices.total())) {}

  StageText Write() {
    const std::string places = WithSizes(R"(uint slice_tile = group % $slice_tiles;
uint first_slice = slice_tile * $tile_slices, first_pixel = group / $slice_tiles * $tile_pixels;
uint slice_item = local_index % $slice_items, part = local_index / $slice_items % $parts;
uint pixel_item = local_index / ($slice_items * $parts);
)");
    StageText text = {.groups = slice_tiles_ * DivideUp(sizes_.pixels, tiling_.pixels.total()),
                      .group_vectors = sizes_.GroupVectors(tiling_)};
    if (tiling_.shares_input) text.phases.push_back(places + ShareInput());
    std::string sums = WithSizes("if (pixel_item < $pixel_items) {\n");
    ForEachSum([&](int p, int s) { sums += "float4 " + Sum(p, s) + " = splat4(0.0f);\n"; });
    sums += Accumulate();
    sums += tiling_.parts > 1 ? ShareSums() : Store();
    text.phases.push_back(places + sums + "}\n");
    if (tiling_.parts > 1) text.phases.push_back(places + JoinAndStore());
    return text;
  }

 private:
  static std::string Sum(int p, int s) { return absl::StrCat("sum", p, "_", s); }

  void ForEachSum(absl::FunctionRef<void(int, int)> visit) const {
    for (int p = 0; p < tiling_.pixels.each; ++p) {
      for (int s = 0; s < tiling_.slices.each; ++s) visit(p, s);
    }
  }

  // Fills in the names that hold throughout the kernel. Any others have been filled in before.
  std::string WithSizes(std::string_view pattern) const {
    return Fill(pattern, {{"$group_size", writer_.plan().target.group_size},
                          {"$pixels", sizes_.pixels},
                          {"$slices", sizes_.slices},
                          {"$depth", sizes_.depth},
                          {"$taps", sizes_.taps},
                          {"$steps", sizes_.Steps(tiling_)},
                          {"$shared_stride", sizes_.shared_stride()},
                          {"$sums_at", sizes_.SharedInputVectors(tiling_)},
                          {"$slice_tiles", slice_tiles_},
                          {"$tile_pixels", tiling_.pixels.total()},
                          {"$tile_slices", tiling_.slices.total()},
                          {"$pixel_items", tiling_.pixels.items},
                          {"$slice_items", tiling_.slices.items},
                          {"$parts", tiling_.parts}});
  }

  // The input's slice `from`, under the window of a pixel of the result.
  std::string Input(const std::string& pixel) {
    const Tap tap(conv_.made_by<Conv>()->window, source_, At::InRow(pixel, "from", conv_.extents));
    const std::string read = writer_.Read(conv_.inputs[0], tap.at);
    return tap.Or(sizes_.depth > 1 ? Masked(read, "from", source_, 0) : read, 0);
  }

  std::string ShareInput() {
    const Target& target = writer_.plan().target;
    const int64_t count = tiling_.pixels.total() * sizes_.depth;
    const std::string turn = WithSizes(Fill(
        R"(uint index = turn * $group_size + local_index;
if ($is_needed) {
uint from = index % $depth, pixel = min(first_pixel + index / $depth, $pixels - 1u);
group_vectors[index / $depth * $shared_stride + from] = $input;
}
)",
        {{"$is_needed", count % target.group_size == 0 ? "true" : "index < $tile_pixels * $depth"},
         {"$input", Input("pixel")}}));
    const auto copies = static_cast<int64_t>(target.unrolled_reads / (sizes_.input_reads + 2));
    return Repeat("turn", DivideUp(count, target.group_size), copies, turn);
  }

  // Weights are in the order in which a group reads them: by tile, tap, step, the item's slice and
  // the input's lane, and then by item. Those that overhang are zero.
  void Arrange(std::span<float> table) const {
    const float* weight = writer_.plan()[conv_.inputs[1]].elements->data();
    const int64_t steps = sizes_.Steps(tiling_), items = tiling_.slices.items;
    const int64_t lane_stride = 4 * items * tiling_.parts;
    const int64_t step_stride = lane_stride * sizes_.lanes * tiling_.slices.each;
    std::vector<int64_t> by_channel(source_.back());
    for (int64_t channel = 0; int64_t& place : by_channel) {
      const int64_t slice = channel / 4, lane = channel++ % 4;
      place = slice / tiling_.parts * step_stride + lane * lane_stride +
              slice % tiling_.parts * items * 4;
    }
    for (int64_t output = 0; output < conv_.extents.back(); ++output) {
      const int64_t tile = output / 4 / tiling_.slices.total();
      const int64_t slice = output / 4 % tiling_.slices.total();
      const int64_t own =
          slice / items * sizes_.lanes * lane_stride + slice % items * 4 + output % 4;
      for (int64_t tap = 0; tap < sizes_.taps; ++tap) {
        float* const start = &table[(tile * sizes_.taps + tap) * steps * step_stride + own];
        for (const int64_t place : by_channel) start[place] = *weight++;
      }
    }
  }

  std::string Accumulate() {
    const int64_t steps = sizes_.Steps(tiling_), row = tiling_.slices.items * tiling_.parts;
    const int64_t step_vectors = row * sizes_.lanes * tiling_.slices.each;
    std::string pixels;
    std::string step = sizes_.depth % tiling_.parts == 0
                           ? "uint from = k * $parts + part;\n"
                           : "uint from = min(k * $parts + part, $depth - 1u);\n";
    absl::StrAppend(&step, "uint weights_at = ((slice_tile * $taps + tap) * $steps + k) * ",
                    step_vectors, "u + local_index % ", row, "u;\n");
    for (int p = 0; p < tiling_.pixels.each; ++p) {
      const std::string own = absl::StrCat("(pixel_item + ", p * tiling_.pixels.items, "u)");
      absl::StrAppend(&pixels, "uint pixel", p, " = min(first_pixel + ", own, ", $pixels - 1u);\n");
      absl::StrAppend(&step, "float4 x", p, " = ",
                      tiling_.shares_input ? "group_vectors[" + own + " * $shared_stride + from]"
                                           : Input(absl::StrCat("pixel", p)),
                      ";\n");
    }
    for (int i = 0; i < tiling_.slices.each * sizes_.lanes; ++i) {
      const std::string weight =
          writer_.Table(id_, slice_tiles_ * sizes_.taps * steps * step_vectors,
                        absl::StrCat("weights_at + ", i * row, "u"),
                        [this](std::span<float> table) { Arrange(table); });
      absl::StrAppend(&step, "float4 w", i, " = ", weight, ";\n");
      for (int p = 0; p < tiling_.pixels.each; ++p) {
        const std::string sum = Sum(p, i / sizes_.lanes);
        absl::StrAppend(&step, sum, " = mad(splat4(x", p, ".",
                        std::string(1, "xyzw"[i % sizes_.lanes]), "), w", i, ", ", sum, ");\n");
      }
    }
    const int64_t copies = sizes_.Unrolled(tiling_);
    return WithSizes(pixels) + ForEachTap(conv_.made_by<Conv>()->window, copies / steps,
                                          Repeat("k", steps, copies, WithSizes(step)));
  }

  // A statement that turns `sum` into the value that is stored, and one that stores it.
  std::pair<std::string, std::string> Finish(const std::string& sum, const std::string& pixel,
                                             const std::string& slice) {
    const std::string places = "{\nuint pixel = " + pixel + ", slice = " + slice + ";\n";
    const std::string within = "min(slice, $slices - 1u)";
    const std::string biased = sum + " + " + writer_.Read(conv_.inputs[2], {{within}});
    return {
        WithSizes(places + sum + " = " +
                  writer_.Finish(stored_, "min(pixel, $pixels - 1u)", within, biased) + ";\n}\n"),
        WithSizes(places + "if (pixel < $pixels && slice < $slices) {\n" +
                  writer_.Store(stored_, "pixel", "slice", sum) + "}\n}\n")};
  }

  // All the epilogues come before the first branch, so that their loads overlap.
  std::string Store() {
    std::string epilogues, stores;
    ForEachSum([&](int p, int s) {
      const auto [epilogue, store] = Finish(
          Sum(p, s), absl::StrCat("first_pixel + pixel_item + ", p * tiling_.pixels.items, "u"),
          absl::StrCat("first_slice + slice_item + ", s * tiling_.slices.items, "u"));
      epilogues += epilogue;
      stores += store;
    });
    return epilogues + stores;
  }

  // The parts meet in the group's memory, by pixel, part and slice.
  std::string ShareSums() const {
    std::string text;
    ForEachSum([&](int p, int s) {
      text += Fill(R"(group_vectors[$sums_at + slice_item + $slice_offset +
    ((pixel_item + $pixel_offset) * $parts + part) * $tile_slices] = $own;
)",
                   {{"$pixel_offset", p * tiling_.pixels.items},
                    {"$slice_offset", s * tiling_.slices.items},
                    {"$own", Sum(p, s)}});
    });
    return WithSizes(text);
  }

  // Every item helps, whether or not it had a part.
  std::string JoinAndStore() {
    constexpr int kAddedAtOnce = 6;
    const auto [epilogue, store] =
        Finish("sum", "first_pixel + index / $tile_slices", "first_slice + index % $tile_slices");
    const std::string add = Repeat("k", tiling_.parts, kAddedAtOnce,
                                   "sum += group_vectors[first + k * $tile_slices];\n");
    return WithSizes(R"(
rolled_for (uint index = local_index; index < $tile_pixels * $tile_slices; index += $group_size) {
uint first = $sums_at + index / $tile_slices * $parts * $tile_slices + index % $tile_slices;
float4 sum = splat4(0.0f);
)" + add + epilogue + store +
                     "}\n");
  }

  KernelWriter& writer_;
  const ValueId stored_;
  const ValueId id_;
  const Value& conv_;
  const Extents& source_;
  const ConvSizes sizes_;
  const Tiling tiling_;
  const int64_t slice_tiles_;
};

}  // namespace

StageText WriteConv(KernelWriter& writer, const Stage& stage) {
  return ConvWriter(writer, stage).Write();
}

}  // namespace weft::internal::network
