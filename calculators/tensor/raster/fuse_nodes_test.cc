#include <string>

#include "absl/strings/substitute.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::raster {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;

class FuseNodesTest : public testing::Test {
 protected:
  static std::string Raster(const std::string& from, const std::string& to,
                            const std::string& options) {
    return absl::Substitute(
        "node { name: '$1' calculator: 'RasterCalculator' input_stream: '$0' output_stream: '$1' "
        "node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { $2 } } }\n",
        from, to, options);
  }

  // Three nodes, named after their outputs a, b and c. The first has `output`, and `more` follows.
  absl::StatusOr<Tensor> Run(const std::string& output, const std::string& more = "",
                             const std::string& last_op = "transpose {}") {
    const std::string text = "input_stream: 'in' output_stream: 'c'\n" +
                             Raster("in", "a", "op { flip { axes: 0 } }" + output) +
                             Raster("a", "b", "op { slice { starts: 1 ends: 4 } }") +
                             Raster("b", "c", "op {" + last_op + "}") + more;
    CalculatorGraph graph;
    WEFT_ASSIGN_OR_RETURN(GraphSource source, ParseGraph(text, "g.pbtxt"));
    WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
    graph.SetOptions({.profile = true});
    WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kGpuService, gpu_));
    if (!observed_.empty()) {
      WEFT_RETURN_IF_ERROR(
          graph.ObserveOutputStream(observed_, [](const Packet&) { return absl::OkStatus(); }));
    }
    WEFT_RETURN_IF_ERROR(graph.StartRun());
    WEFT_ASSIGN_OR_RETURN(const PacketMap outputs,
                          graph.Process(Timestamp(0), {{"in", MakePacket<Tensor>(input_)}}));
    nodes_.clear();
    for (const NodeProfile& node : graph.Profile().nodes) nodes_.push_back(node.name);
    std::ranges::sort(nodes_);
    return outputs.at("c").Get<Tensor>();
  }

  const Tensor input_ = RandomTensor(ElementType::kFloat32, {5, 6, 3}, 1);
  const Tensor expected_ =
      RunNaively(std::vector<Op>{Flip{{0}}, Slice{{1}, {4}}, Transpose{}}, {input_});
  const std::shared_ptr<Gpu> gpu_ = Gpu::Create().value();
  std::string observed_;
  std::vector<std::string> nodes_;
};

TEST_F(FuseNodesTest, AChainIsOneDispatchAndLeavesItsResultInTheSamePlace) {
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor result, Run("output { storage: GL_BUFFER }"));
  EXPECT_THAT(nodes_, ElementsAre("a"));
  EXPECT_EQ(gpu_->Stats().gl_dispatches, 1);
  EXPECT_EQ(result.home().storage->name(), "GL_BUFFER");
  EXPECT_EQ(Difference(result, expected_), "");
}

TEST_F(FuseNodesTest, AStreamThatAnythingElseSeesIsKept) {
  for (const std::string& more : {Raster("a", "z", ""), std::string("output_stream: 'a'")}) {
    EXPECT_EQ(Difference(Run("", more).value(), expected_), "");
    std::erase(nodes_, "z");
    EXPECT_THAT(nodes_, ElementsAre("a", "b"));
  }
  observed_ = "b";
  EXPECT_EQ(Difference(Run("").value(), expected_), "");
  EXPECT_THAT(nodes_, ElementsAre("a", "c"));
}

TEST_F(FuseNodesTest, RoundingToHalfPrecisionIsKept) {
  const Tensor rounded =
      expected_.WithHome(Placement::Host().With({.half_precision = true})).value();
  EXPECT_EQ(Difference(Run("output { half_precision: true }").value(), rounded), "");
}

TEST_F(FuseNodesTest, AnErrorNamesTheOriginalNodeAndOp) {
  EXPECT_THAT(Run("", "", "reshape { shape: 7 }").status().ToString(),
              ContainsRegex("g.pbtxt:4: node \"c\": op 0 .reshape."));
}

}  // namespace
}  // namespace weft::internal::raster
