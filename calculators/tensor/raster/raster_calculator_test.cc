#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "weft/formats/image.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/testing/calculator_runner.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft::internal::raster {
namespace {

using ::testing::HasSubstr;
using enum ElementType;
using Tensors = std::vector<Tensor>;

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

std::string NodeText(const std::string& options, int inputs = 1) {
  std::string text = R"(calculator: "RasterCalculator" output_stream: "out")";
  for (int i = 0; i < inputs; ++i) absl::StrAppend(&text, " input_stream: 'in", i, "'");
  return absl::StrCat(text, " node_options { [type.googleapis.com/weft.RasterCalculatorOptions] {",
                      options, "} }");
}

// What the node makes of one packet on each input. An empty packet is not sent.
absl::StatusOr<Tensor> RunNode(const std::string& options, const std::vector<Packet>& inputs) {
  CalculatorRunner runner(NodeText(options, inputs.size()));
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (inputs[i].IsEmpty()) continue;
    runner.MutableInputs()->Index(i).packets.push_back(inputs[i].At(Timestamp(5)));
  }
  WEFT_RETURN_IF_ERROR(runner.Run());
  return runner.Outputs().Index(0).packets.at(0).Get<Tensor>();
}

TEST(RasterCalculatorTest, ReadsEveryFieldOfEveryOp) {
  const Tensor input = RandomTensor(kInt16, {4, 5, 3}, 1);
  const std::pair<std::string, Op> cases[] = {
      {"transpose { perm: [2, 0, 1] }", Transpose{{2, 0, 1}}},
      {"reshape { shape: [0, -1] }", Reshape{{0, -1}}},
      {"slice { starts: 4 ends: 0 axes: 1 steps: -2 }", Slice{{4}, {0}, {1}, {-2}}},
      {"expand { shape: [2, 1, 1, 3] }", Expand{{2, 1, 1, 3}}},
      {"flip { axes: -1 }", Flip{{-1}}},
      {"tile { repeats: [1, 2, 3] }", Tile{{1, 2, 3}}},
      {"rearrange { pattern: '(a b) c d -> d b (a c)' axis { name: 'b' size: 2 } }",
       Rearrange{"(a b)(c)(d) -> (d)(b)(a c)", {{"b", 2}}}},
      {"pad { pads: [1, 0, 0, 0, 2, 0] value: 9 }", Pad{{1, 0, 0, 0, 2, 0}, {}, 9}},
      {"pad { pads: [2, 0, 0, 0, 0, 0] mode: EDGE }", Pad{{2, 0, 0, 0, 0, 0}, Pad::Mode::kEdge}},
      {"pad { pads: [2, 0, 0, 0, 0, 0] mode: REFLECT }",
       Pad{{2, 0, 0, 0, 0, 0}, Pad::Mode::kReflect}},
      {"cast { type: FLOAT16 scale: [1, 2, 3] }", Cast{kFloat16, {1, 2, 3}}},
      {"cast { type: UINT8 bias: [1, 2, 3, 4] axis: 0 }", Cast{kUInt8, {}, {1, 2, 3, 4}, 0}},
      {"regions { shape: 9 fill: 2 region { size: 3 src { offset: 7 stride: -2 } "
       "dst { offset: 1 stride: 3 } } }",
       Regions{{9}, 2, {{0, {3}, {7, {-2}}, {1, {3}}}}}},
  };
  for (const auto& [text, op] : cases) {
    WEFT_ASSERT_OK_AND_ASSIGN(const Tensor result,
                              RunNode("op {" + text + "}", {MakePacket<Tensor>(input)}));
    EXPECT_EQ(Difference(result, RunNaively({&op, 1}, {input})), "") << text;
  }
}

TEST(RasterCalculatorTest, MovesBlocksInEitherOrder) {
  const Tensor input = RandomTensor(kInt16, {1, 8, 4, 6}, 1);
  const std::vector<Op> ops = {SpaceToDepth{2}, DepthToSpace{2, DepthOrder::kCrd}};
  const std::string text =
      "op { space_to_depth { block: 2 } } op { depth_to_space { block: 2 mode: CRD } }";
  EXPECT_EQ(
      Difference(RunNode(text, {MakePacket<Tensor>(input)}).value(), RunNaively(ops, {input})), "");
}

TEST(RasterCalculatorTest, KeepsQuantizationUnlessItCasts) {
  Tensor input = RandomTensor(kInt8, {4}, 1);
  input.SetQuantizationParameters({0.5, 3});
  const auto result_of = [&](const std::string& op) {
    return RunNode(op, {MakePacket<Tensor>(input)}).value().quantization_parameters();
  };
  EXPECT_EQ(result_of("op { flip {} }"), input.quantization_parameters());
  EXPECT_EQ(result_of("op { cast { type: FLOAT32 } }"), QuantizationParameters());
}

TEST(RasterCalculatorTest, TakesSeveralStreamsOrOneVector) {
  const Tensors inputs = {RandomTensor(kUInt8, {2, 3, 3}, 1), RandomTensor(kUInt8, {2, 1, 3}, 2)};
  const Tensor expected = RunNaively(std::vector<Op>{Concat{1}}, inputs);
  const Packet image = MakePacket<Image>(Image::FromTensor(inputs[1]).value());
  const std::string concat = "op { concat { axis: 1 } }";
  EXPECT_EQ(Difference(RunNode(concat, {MakePacket<Tensor>(inputs[0]), image}).value(), expected),
            "");
  EXPECT_EQ(Difference(RunNode(concat, {MakePacket<Tensors>(inputs)}).value(), expected), "");
  EXPECT_THAT(RunNode(concat, {Packet(), image}),
              StatusIs(kInvalid, HasSubstr("input 0 has no packet")));
  EXPECT_THAT(RunNode(concat, {MakePacket<Tensors>()}), StatusIs(kInvalid, HasSubstr("empty")));
}

TEST(RasterCalculatorTest, KeepsThePixelFormatWhileChannelsAreUntouched) {
  Tensor input = RandomTensor(kUInt8, {2, 3, 4}, 1);
  WEFT_ASSERT_OK(input.SetPixelFormat(PixelFormat::kBgra));
  const Packet packet = MakePacket<Tensor>(input);
  EXPECT_EQ(RunNode("op { flip { axes: 1 } }", {packet})->pixel_format(), PixelFormat::kBgra);
  EXPECT_EQ(RunNode("op { flip { axes: 2 } }", {packet})->pixel_format(), PixelFormat::kNone);
}

TEST(RasterCalculatorTest, RunsAtTheHomeOfInputZeroUnlessToldOtherwise) {
  const Tensor input = RandomTensor(kFloat32, {3, 5}, 1);
  const std::string flip = "op { flip {} }";
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor on_cl, RunNode(flip + "output { storage: CL_BUFFER }",
                                                        {MakePacket<Tensor>(input)}));
  EXPECT_EQ(on_cl.home().storage->name(), "CL_BUFFER");
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor back, RunNode(flip, {MakePacket<Tensor>(on_cl)}));
  EXPECT_EQ(back.home(), on_cl.home());
  EXPECT_EQ(Difference(back, input), "");
  EXPECT_TRUE(RunNode(flip, {MakePacket<Tensor>(input)})->home().on_host());
}

TEST(RasterCalculatorTest, RefusesWhatItCanBeforeAnyPacket) {
  const std::tuple<std::string, int, std::string> cases[] = {
      {"op {}", 1, "op 0 is empty"},
      {"op { flip {} }", 0, "no input"},
      {"op { flip {} }", 2, "op 0 (flip): takes one input, but there are 2"},
      {"op { cast {} }", 1, "op 0 (cast): there is no type"},
      {"op { regions { shape: 2 region { size: 3 } } }", 1, "reaches element 2"},
  };
  for (const auto& [options, inputs, message] : cases) {
    const std::string text =
        absl::StrCat("input_stream: ['in0', 'in1'] node {", NodeText(options, inputs), "}");
    CalculatorGraph graph;
    EXPECT_THAT(std::string(graph.Initialize(ParseGraph(text).value()).message()),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace weft::internal::raster
