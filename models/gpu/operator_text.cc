#include "weft/models/gpu/operator_text.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/models/gpu/layout_text.h"

namespace weft::internal::network {
namespace {

// What an operation costs before it loads anything. It also bounds how deeply functions nest.
constexpr double kArithmetic = 0.25;

// One value that is being written or costed.
struct Node {
  const Extents& source(int input = 0) const { return plan[value.inputs[input]].extents; }
  double reads(int input = 0) const { return plan.uses[value.inputs[input]].reads.slice; }
  // How often to unroll a loop whose body has so many reads.
  int64_t Copies(double body_reads) const {
    return static_cast<int64_t>(plan.target.unrolled_reads / std::max(body_reads, 1.0));
  }

  const KernelPlan& plan;
  ValueId id;
  const Value& value = plan[id];
  At at = At::Parameters(value.extents);
};

// Each operation has a ReadsOf and a TextOf.

double ReadsOf(const Map& /*map*/, const Node& node) {
  double reads = 0;
  for (int i = 0; i < std::ssize(node.value.inputs); ++i) reads += node.reads(i);
  return reads;
}

std::string TextOf(const Map& /*map*/, const Node& node, KernelWriter& writer) {
  const auto read = [&](ValueId id) {
    return writer.ReadRepeated(id, node.value.extents, node.at);
  };
  return "head = " + writer.Apply(node.value, read) + ";\n";
}

// A slice of a grouped convolution's result reads a run of the input's slices, with zeros for the
// weights between different groups. So no channel count needs a kernel of its own.
struct Groups {
  Groups(const Conv& conv, const Node& node)
      : inputs(node.source().back() / conv.groups),
        outputs(node.value.extents.back() / conv.groups) {
    // The pattern repeats after four groups.
    const int64_t channels = std::min<int64_t>(conv.groups, 8) * outputs;
    for (int64_t slice = 0; slice < DivideUp(channels, 4); ++slice) {
      const int64_t last_group = (std::min(4 * slice + 4, channels) - 1) / outputs;
      run = std::max(run, DivideUp((last_group + 1) * inputs, 4) - FirstSlice(slice));
    }
  }

  bool is_depthwise() const { return inputs == 1 && outputs == 1; }
  bool share_slices() const { return inputs % 4 != 0 || outputs % 4 != 0; }
  int64_t FirstSlice(int64_t slice) const { return 4 * slice / outputs * inputs / 4; }

  int64_t inputs;  // Channels of each group.
  int64_t outputs;
  int64_t run = 1;
};

double ReadsOf(const Conv& conv, const Node& node) {
  const Groups groups(conv, node);
  const double each = groups.is_depthwise() ? node.reads() + 1 : groups.run * (node.reads() + 4);
  return TapsOf(conv.window) * each + 1;
}

std::string DepthwiseTap(const Conv& conv, const Node& node, KernelWriter& writer) {
  const int64_t taps = TapsOf(conv.window), slices = SlicesOf(node.value.extents);
  const std::vector<float>& filter = *node.plan[node.value.inputs[1]].elements;
  const std::string weight =
      writer.Table(node.id, taps * slices, absl::StrCat("tap * ", slices, "u + i3"),
                   [&](std::span<float> table) {
                     for (int64_t i = 0; i < std::ssize(filter); ++i) {
                       table[i % taps * slices * 4 + i / taps] = filter[i];
                     }
                   });
  const Tap tap(conv.window, node.source(), node.at);
  return Fill("head = mad($x, $weight, head);\n",
              {{"$x", tap.Or(writer.Read(node.value.inputs[0], tap.at), 0)}, {"$weight", weight}});
}

// One lane of the input's slice, in those lanes of the result that belong to its group. A weight of
// zero would not keep an infinity out of the others.
std::string WithinItsGroup(const Groups& groups, int lane) {
  const std::string element = Fill("lane4(x, $lane)", {{"$lane", lane}});
  if (!groups.share_slices()) return "splat4(" + element + ")";
  std::vector<std::string> lanes(4);
  for (int output = 0; std::string & text : lanes) {
    text = Fill(
        "(4u * i3 + $output_lane) / $outputs == (4u * run_slice + $lane) / $inputs ? $x : 0.0f",
        {{"$output_lane", output++},
         {"$outputs", groups.outputs},
         {"$lane", lane},
         {"$inputs", groups.inputs},
         {"$x", element}});
  }
  return "make_float4(" + absl::StrJoin(lanes, ", ") + ")";
}

std::string GroupedTap(const Conv& conv, const Groups& groups, const Node& node,
                       KernelWriter& writer) {
  const int64_t taps = TapsOf(conv.window), slices = SlicesOf(node.value.extents);
  const std::vector<float>& filter = *node.plan[node.value.inputs[1]].elements;
  // By tap, input channel within the run, and output channel.
  const auto arrange = [&](std::span<float> table) {
    for (int64_t i = 0; i < std::ssize(filter); ++i) {
      const int64_t output = i / (taps * groups.inputs), tap = i / groups.inputs % taps;
      const int64_t input = output / groups.outputs * groups.inputs + i % groups.inputs;
      const int64_t within = input - 4 * groups.FirstSlice(output / 4);
      table[(tap * groups.run * 4 + within) * slices * 4 + output] = filter[i];
    }
  };
  const Tap tap(conv.window, node.source(), node.at.With(3, "from"));
  const std::string read = writer.Read(node.value.inputs[0], tap.at);
  std::string step = Fill(
      "uint run_slice = 4u * i3 / $outputs * $inputs / 4u + k, from = min(run_slice, $last);\n"
      "float4 x = $x;\n",
      {{"$outputs", groups.outputs},
       {"$inputs", groups.inputs},
       {"$last", SlicesOf(node.source()) - 1},
       {"$x", tap.Or(Masked(read, "from", node.source(), 0), 0)}});
  for (int lane = 0; lane < 4; ++lane) {
    const std::string index = Fill("((tap * $run + k) * 4u + $lane) * $slices + i3",
                                   {{"$run", groups.run}, {"$lane", lane}, {"$slices", slices}});
    step +=
        Fill("head = mad($x, $weight, head);\n",
             {{"$x", WithinItsGroup(groups, lane)},
              {"$weight", writer.Table(node.id, taps * groups.run * 4 * slices, index, arrange)}});
  }
  return Repeat("k", groups.run, node.Copies(node.reads() + 4), step);
}

std::string TextOf(const Conv& conv, const Node& node, KernelWriter& writer) {
  const Groups groups(conv, node);
  const std::string tap = groups.is_depthwise() ? DepthwiseTap(conv, node, writer)
                                                : GroupedTap(conv, groups, node, writer);
  return "head = " + writer.Read(node.value.inputs[2], {{"i3"}}) + ";\n" +
         ForEachTap(conv.window, node.Copies((ReadsOf(conv, node) - 1) / TapsOf(conv.window)), tap);
}

double ReadsOf(const Pool& pool, const Node& node) { return TapsOf(pool.window) * node.reads(); }

// Column by column, as LiteRT breaks ties.
std::string ArgMaxText(const Window& window, const std::string& element) {
  const std::string step = Fill(R"(float4 x = $x;
head += (1.0f - step(x, largest)) * (to_float(dy * $width + dx) - head);
largest = max(largest, x);
)",
                                {{"$x", element}, {"$width", window[1].size}});
  return Fill("head = splat4(0.0f);\nfloat4 largest = splat4($least);\n", {{"$least", -INFINITY}}) +
         Repeat("dx", window[1].size, 1, Repeat("dy", window[0].size, 2, step));
}

std::string TextOf(const Pool& pool, const Node& node, KernelWriter& writer) {
  using enum Pool::Kind;
  const Tap tap(pool.window, node.source(), node.at);
  const bool adds = pool.kind == kSum || pool.kind == kAverage;
  const float nothing = adds ? 0 : -INFINITY;
  const std::string element = tap.Or(writer.Read(node.value.inputs[0], tap.at), nothing);
  if (pool.kind == kArgMax) return ArgMaxText(pool.window, element);
  const std::string step =
      Fill(adds ? "head += $x;\nif ($inside) count += 1.0f;\n" : "head = max(head, $x);\n",
           {{"$x", element}, {"$inside", tap.inside.empty() ? "true" : tap.inside}});
  return Fill("head = splat4($nothing);\nfloat count = 0.0f;\n", {{"$nothing", nothing}}) +
         ForEachTap(pool.window, node.Copies(node.reads()), step) +
         (pool.kind == kAverage ? "head /= count;\n" : "");
}

double ReadsOf(const Reduce& /*reduce*/, const Node& node) {
  return TermsOf(node.plan, node.value) * node.reads();
}

std::string TextOf(const Reduce& /*reduce*/, const Node& node, KernelWriter& writer) {
  const Extents& extents = node.value.extents;
  Reduction reduction(writer, node.value);
  return absl::StrCat("uint reduced = ", node.at.Row(extents), " * ", SlicesOf(extents), "u + ",
                      node.at.last(), ";\n", reduction.Total("reduced", "0u", 1),
                      "head = ", reduction.Result("total"), ";\n");
}

// Sets `head` from the four pixels around the floats x and y, which it first clamps to the picture.
std::string BilinearText(const Node& node, KernelWriter& writer) {
  const auto pixel = [&](const char* row, const char* column) {
    return writer.Read(node.value.inputs[0], node.at.With(1, row).With(2, column));
  };
  return Fill(R"(x = clamp(x, 0.0f, to_float($right));
y = clamp(y, 0.0f, to_float($bottom));
uint x0 = min(to_uint(x), $right), x1 = min(x0 + 1u, $right);
uint y0 = min(to_uint(y), $bottom), y1 = min(y0 + 1u, $bottom);
head = mix(mix($00, $01, x - to_float(x0)), mix($10, $11, x - to_float(x0)), y - to_float(y0));
)",
              {{"$right", node.source()[2] - 1},
               {"$bottom", node.source()[1] - 1},
               {"$00", pixel("y0", "x0")},
               {"$01", pixel("y0", "x1")},
               {"$10", pixel("y1", "x0")},
               {"$11", pixel("y1", "x1")}});
}

double ReadsOf(const Resize& /*resize*/, const Node& node) { return 4 * node.reads() + 1; }

std::string TextOf(const Resize& resize, const Node& node, KernelWriter& writer) {
  const auto& [down, across] = resize.axes;
  return Fill("float y = to_float(i1) * $down + $top, x = to_float(i2) * $across + $left;\n",
              {{"$down", down.step},
               {"$top", down.start},
               {"$across", across.step},
               {"$left", across.start}}) +
         BilinearText(node, writer);
}

double ReadsOf(const RegionMatrix& region, const Node& node) {
  return (region.subset.size() + 2) * (node.reads() + 1);
}

std::string TextOf(const RegionMatrix& region, const Node& node, KernelWriter& writer) {
  const auto point = [&](const Expression& index) {
    return writer.Read(node.value.inputs[0], At::InRow(index.text, "0u", node.source()));
  };
  // The hull is kept as (least x, least y, -greatest x, -greatest y).
  std::string hull;
  for (const uint32_t index : region.subset) {
    hull += "p = " + point(index) + ";\nhull = min(hull, p.x * turned_x + p.y * turned_y);\n";
  }
  return Fill(R"(float4 p = $right - $left;
float angle = $target - atan2(p.y, p.x), c = cos(angle), s = sin(angle);
float4 turned_x = make_float4(c, s, -c, -s), turned_y = make_float4(-s, c, s, -c);
float4 hull = splat4(3.0e38f);
$hull
float width = -(hull.x + hull.z) * $scale_x, height = -(hull.y + hull.w) * $scale_y;
float x = (hull.x - hull.z - width) * 0.5f, y = (hull.y - hull.w - height) * 0.5f;
float across = width / $crop_x, down = height / $crop_y;
head = i1 == 0u   ? make_float4(across * c, down * s, 0.0f, x * c + y * s)
       : i1 == 1u ? make_float4(-across * s, down * c, 0.0f, y * c - x * s)
                  : make_float4(0.0f, 0.0f, to_float(3u - i1), to_float(i1 - 2u));
)",
              {{"$right", point(region.right)},
               {"$left", point(region.left)},
               {"$target", region.target},
               {"$hull", hull},
               {"$scale_x", region.scale[0]},
               {"$scale_y", region.scale[1]},
               {"$crop_x", region.crop[0]},
               {"$crop_y", region.crop[1]}});
}

// Declares the floats x and y: the float4 `point` through the matrix that is the second input.
std::string TransformText(const Node& node, KernelWriter& writer, const std::string& point) {
  const auto row = [&](const char* index) {
    return writer.Read(node.value.inputs[1], {{"0u", index, "0u"}});
  };
  return Fill(R"(float4 p = $point, m0 = $first, m1 = $second;
float x = m0.x * p.x + m0.y * p.y + m0.w, y = m1.x * p.x + m1.y * p.y + m1.w;
)",
              {{"$point", point}, {"$first", row("0u")}, {"$second", row("1u")}});
}

double ReadsOf(const SampleRegion& /*sample*/, const Node& node) {
  return 4 * node.reads() + 2 * node.reads(1) + 1;
}

std::string TextOf(const SampleRegion& /*sample*/, const Node& node, KernelWriter& writer) {
  return TransformText(node, writer, "make_float4(to_float(i2), to_float(i1), 0.0f, 0.0f) + 0.5f") +
         Fill(R"(x -= 0.5f;
y -= 0.5f;
bool inside = x >= 0.0f && x <= to_float($right) && y >= 0.0f && y <= to_float($bottom);
)",
              {{"$right", node.source()[2] - 1}, {"$bottom", node.source()[1] - 1}}) +
         BilinearText(node, writer) + "head = pick(inside, head, 0.0f);\n";
}

double ReadsOf(const MapPoints& /*map*/, const Node& node) {
  return node.reads() + 2 * node.reads(1);
}

std::string TextOf(const MapPoints& /*map*/, const Node& node, KernelWriter& writer) {
  return TransformText(node, writer, writer.Read(node.value.inputs[0], node.at)) +
         "head = " + node.at.last() + " == 0u ? make_float4(x, y, p.z, p.w) : p;\n";
}

// The text of the others is in layout_text.h.
double ReadsOf(const Layout auto& /*layout*/, const Node& node) { return ReadsOf(Map(), node); }
std::string TextOf(const Layout auto& /*layout*/, const Node& /*node*/, KernelWriter& /*writer*/) {
  return "";
}

}  // namespace

std::string HeadText(KernelWriter& writer, ValueId head) {
  const Node node = {writer.plan(), head};
  return std::visit([&](const auto& kind) { return TextOf(kind, node, writer); },
                    *node.value.operation);
}

Reads ReadsOfGiven(const Value& value) {
  if (value.is_constant()) return value.elements->size() == 1 ? Reads{0, 0} : Reads();
  return {value.extents.back() % 4 == 0 ? 1 : std::min<double>(value.extents.back(), 4), 1};
}

Reads ReadsOfChain(const KernelPlan& plan, const Chain& chain) {
  const Node head = {plan, chain.front()};
  const double slice =
      kArithmetic + ReadsOfEpilogue(plan, chain) +
      std::visit([&](const auto& kind) { return ReadsOf(kind, head); }, *head.value.operation);
  if (!IsLayout(head.value)) return {slice, slice};
  double lane = kArithmetic;
  for (const ValueId input : head.value.inputs) lane += plan.uses[input].reads.lane;
  const double lanes = std::min<double>(head.value.extents.back(), 4);
  return {KeepsSlices(plan, head.value) ? slice : lanes * lane, lane};
}

double ReadsOfEpilogue(const KernelPlan& plan, const Chain& chain) {
  double reads = 0;
  for (const ValueId id : std::span(chain).subspan(1)) {
    reads += kArithmetic;
    for (const ValueId input : plan[id].inputs) {
      if (std::ranges::count(chain, input) == 0) reads += plan.uses[input].reads.slice;
    }
  }
  return reads;
}

int64_t TermsOf(const KernelPlan& plan, const Value& reduce) {
  return VectorsOf(plan[reduce.inputs[0]].extents) / VectorsOf(reduce.extents);
}

Reduction::Reduction(KernelWriter& writer, const Value& reduce)
    : writer_(writer),
      value_(reduce),
      reduce_(*reduce.made_by<Reduce>()),
      source_(writer.plan()[reduce.inputs[0]].extents),
      joins_lanes_(reduce_.last + 1 == std::ssize(source_)) {}

std::string Reduction::Total(const std::string& output, const std::string& part, int parts) {
  using enum Reduce::Kind;
  const KernelPlan& plan = writer_.plan();
  const float nothing = reduce_.kind == kMax ? -INFINITY : reduce_.kind == kMin ? INFINITY : 0;
  const int64_t terms = TermsOf(plan, value_), slices = SlicesOf(source_);
  const int64_t inner =
      joins_lanes_ ? 1 : VectorsOf(Extents(source_.begin() + reduce_.last + 1, source_.end()));
  std::string read = writer_.Read(value_.inputs[0], At::InRow("from_row", "from_slice", source_));
  if (joins_lanes_) read = Masked(read, "from_slice", source_, nothing);
  if (terms % parts != 0) {
    read = Fill("pick(term < $terms, $read, $nothing)",
                {{"$terms", terms}, {"$read", read}, {"$nothing", nothing}});
  }
  const std::string step = Fill(R"(uint term = k * $parts + $part;
uint from = ($output / $inner * $terms + min(term, $terms - 1u)) * $inner + $output % $inner;
uint from_row = from / $slices, from_slice = from % $slices;
total = $combined;
)",
                                {{"$parts", parts},
                                 {"$part", part},
                                 {"$output", output},
                                 {"$inner", inner},
                                 {"$terms", terms},
                                 {"$slices", slices},
                                 {"$combined", Combine("total", read)}});
  const Node input = {plan, value_.inputs[0]};
  return Fill("float4 total = splat4($nothing);\n", {{"$nothing", nothing}}) +
         Repeat("k", DivideUp(terms, parts), input.Copies(2 * plan.uses[input.id].reads.slice),
                step);
}

std::string Reduction::Combine(const std::string& a, const std::string& b) const {
  using enum Reduce::Kind;
  return Fill(reduce_.kind == kMax   ? "max($a, $b)"
              : reduce_.kind == kMin ? "min($a, $b)"
                                     : "($a + $b)",
              {{"$a", a}, {"$b", b}});
}

std::string Reduction::Result(const std::string& total) const {
  std::string result = total;
  if (joins_lanes_) {
    result = "splat4(" +
             Combine(Combine(total + ".x", total + ".y"), Combine(total + ".z", total + ".w")) +
             ")";
  }
  if (reduce_.kind != Reduce::Kind::kMean) return result;
  const int64_t count = Product(source_) / Product(value_.extents);
  return absl::StrCat("(", result, " * ", Expression(static_cast<float>(1.0 / count)).text, ")");
}

}  // namespace weft::internal::network
