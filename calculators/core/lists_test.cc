// The calculators that loop over, cut and join collections.

#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/core/graph_fixture.h"
#include "weft/calculators/core/loop_calculators.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/tensor.h"
#include "weft/framework/testing/one_line.h"

namespace weft {
namespace {

using Floats = std::vector<float>;
using Pointers = std::vector<std::unique_ptr<int>>;

using BeginLoopPointerCalculator = BeginLoopCalculator<Pointers>;
using EndLoopPointerCalculator = EndLoopCalculator<Pointers>;
WEFT_REGISTER_CALCULATOR(BeginLoopPointerCalculator);
WEFT_REGISTER_CALCULATOR(EndLoopPointerCalculator);

class LoopTest : public GraphFixture {
 protected:
  void StartLoop(const std::string& type, const std::string& outputs) {
    Start("in extra",
          NodeText("BeginLoop" + type + "Calculator",
                   "ITERABLE:in CLONE:extra -> ITEM:item CLONE:clone BATCH_END:end") +
              NodeText("EndLoop" + type + "Calculator", "ITEM:item BATCH_END:end -> ITERABLE:out"),
          outputs);
  }
};

TEST_F(LoopTest, TheBodyRunsOnItsOwnClock) {
  StartLoop("Float", "item clone end out");
  SendInts("extra", {100});
  Close("extra");
  Send("in", Floats{1, 2}, 100);
  Send("in", Floats{}, 200);
  Send("in", Floats{3}, 300);
  EXPECT_EQ(Seen("item"), "1@0 2@1 3@3");
  EXPECT_EQ(Seen("clone"), "100@0 100@1 |4");
  EXPECT_EQ(Seen("end"), "t100@1 t200@2 t300@3");
  EXPECT_EQ(Seen("out"), "[1,2]@100 [3]@300");
}

TEST_F(LoopTest, EachItemMayHaveItsCollectionsTime) {
  Start("in",
        NodeText("BeginLoopFloatCalculator", "ITERABLE:in -> ITEM:item TIME:time BATCH_END:end"),
        "time");
  Send("in", Floats{1, 2}, 100);
  Send("in", Floats{}, 200);
  Send("in", Floats{3}, 300);
  EXPECT_EQ(Seen("time"), "t100@0 t100@1 t300@3");
}

TEST_F(LoopTest, AnEmptyOrAbsentCollectionOnlyMovesBounds) {
  StartLoop("Float", "item out");
  Close("extra");
  Send("in", Floats{}, 10);
  EXPECT_EQ(Seen("out"), "|11");
  Bound("in", 20);
  EXPECT_EQ(Seen("item"), "|2");
  EXPECT_EQ(Seen("out"), "|20");
  Finish();

  StartLoop("Float", "out");
  Send("in", Floats{}, Timestamp::PostStream());
  Finish();
  EXPECT_EQ(Seen("out"), "");
}

TEST_F(LoopTest, MovesItemsThatCannotBeCopied) {
  StartLoop("Pointer", "out");
  Pointers pointers;
  const int* const address = pointers.emplace_back(std::make_unique<int>(7)).get();
  Send("in", std::move(pointers), 5);
  Finish();
  EXPECT_EQ(Packets("out").at(0).Get<Pointers>().at(0).get(), address);
}

TEST_F(LoopTest, FramesComeOutAsGpuBuffersOnTheSamePixels) {
  Start("in",
        NodeText("BeginLoopImageFrameCalculator", "ITERABLE:in -> ITEM:item BATCH_END:end") +
            NodeText("EndLoopGpuBufferCalculator", "ITEM:item BATCH_END:end -> ITERABLE:out"),
        "out");
  std::vector<ImageFrame> frames;
  const uint8_t* const pixels = frames.emplace_back(ImageFormat::SRGBA, 4, 2).PixelData();
  Send("in", std::move(frames), 5);
  Finish();
  const GpuBuffer& buffer = Packets("out").at(0).Get<std::vector<GpuBuffer>>().at(0);
  EXPECT_EQ(buffer.image().Read<HostView>()->buffer<uint8_t>(), pixels);
}

TEST_F(LoopTest, LeavesASharedCollectionIntact) {
  StartLoop("NormalizedRect", "out");
  std::vector<mediapipe::NormalizedRect> rects(1);
  rects[0].set_width(2);
  const Packet shared = MakePacket<decltype(rects)>(rects).At(Timestamp(0));
  SendPacket("in", shared);
  Finish();
  EXPECT_EQ(shared.Get<decltype(rects)>().at(0).width(), 2);
  EXPECT_EQ(Packets("out").at(0).Get<decltype(rects)>().at(0).width(), 2);
}

class ListTest : public GraphFixture {
 protected:
  static std::string Split(const std::string& type, const std::string& ports,
                           const std::string& options) {
    return NodeText("Split" + type + "Calculator", ports, options, "SplitVectorCalculator");
  }
  static std::string Join(const std::string& type, const std::string& ports,
                          const std::string& options = "") {
    return NodeText("Concatenate" + type + "Calculator", ports, options,
                    "ConcatenateVectorCalculator");
  }
};

TEST_F(ListTest, SplitSendsRangesElementsOrTheirCombination) {
  const std::string ranges = "ranges { begin: 2 end: 3 } ranges { end: 1 } ";
  Start("in",
        Split("FloatVector", "in -> a b", "ranges { end: 2 } ranges { begin: 1 end: 3 }") +
            Split("FloatVector", "in -> c d", ranges + "element_only: true") +
            Split("FloatVector", "in -> e", ranges + "combine_outputs: true"),
        "b c e");
  Send("in", Floats{1, 2, 3, 4}, 0);
  Bound("in", 5);
  EXPECT_EQ(Seen("b"), "[2,3]@0 |5");
  EXPECT_EQ(Seen("c"), "3@0 |5");
  EXPECT_EQ(Seen("e"), "[3,1]@0 |5");
  EXPECT_THAT([&] { Send("in", Floats{1, 2}, 5); }, FailsWith("need 3 elements"));
}

TEST_F(ListTest, ConcatenateSkipsAbsentInputsOrWaitsForAll) {
  Start("a b",
        Join("FloatVector", "a b -> any") +
            Join("FloatVector", "a b -> all", "only_emit_if_all_present: true"),
        "any all");
  Send("a", 1.0f, 0);
  Send("b", Floats{2, 3}, 0);
  Send("a", 4.0f, 1);
  Send("b", Floats{5}, 2);
  Close("a");
  EXPECT_EQ(Seen("any"), "[1,2,3]@0 [4]@1 [5]@2");
  EXPECT_EQ(Seen("all"), "[1,2,3]@0 |3");
}

TEST_F(ListTest, TensorsAreSharedAndNotConsumed) {
  Start("in",
        Split("TensorVector", "in -> second", "ranges { begin: 1 end: 2 }") +
            Join("TensorVector", "second in -> out"),
        "out");
  const std::vector tensors = {Tensor(ElementType::kUInt8, {1}), Tensor(ElementType::kUInt8, {2})};
  Send("in", tensors, 0);
  const auto& out = Packets("out").at(0).Get<std::vector<Tensor>>();
  ASSERT_EQ(out.size(), 3);
  EXPECT_TRUE(out[0].SharesContentsWith(tensors[1]));
  EXPECT_TRUE(out[1].SharesContentsWith(tensors[0]));
}

TEST_F(ListTest, ListMessagesAreCutAndJoinedLikeVectors) {
  Start("in",
        Split("NormalizedLandmarkList", "in -> head tail",
              "ranges { end: 1 } ranges { begin: 1 end: 3 }") +
            Join("NormalizedLandmarkList", "tail head -> out"),
        "out");
  mediapipe::NormalizedLandmarkList list;
  for (const float x : {1, 2, 3}) list.add_landmark()->set_x(x);
  Send("in", list, 0);
  EXPECT_EQ(internal::OneLine(Packets("out").at(0).Get<decltype(list)>()),
            "landmark { x: 2 } landmark { x: 3 } landmark { x: 1 }");
}

TEST_F(ListTest, ClipAndHasMinSizeTakeASidePacketOverTheirOptions) {
  using Rects = std::vector<mediapipe::NormalizedRect>;
  Start("in",
        NodeText("ClipNormalizedRectVectorSizeCalculator", "in $size -> clipped") +
            NodeText("NormalizedRectVectorHasMinSizeCalculator", "ITERABLE:in $size -> enough",
                     "min_size: 9", "CollectionHasMinSizeCalculator"),
        "clipped enough", {{"size", MakePacket<int>(2)}});
  for (const int size : {1, 2, 3}) Send("in", Rects(size), size);
  Bound("in", 9);
  EXPECT_EQ(Seen("enough"), "false@1 true@2 true@3 |9");
  EXPECT_EQ(Seen("clipped"), "?@1 ?@2 ?@3 |9");
  EXPECT_EQ(Packets("clipped").at(0).Get<Rects>().size(), 1);
  EXPECT_EQ(Packets("clipped").at(2).Get<Rects>().size(), 2);
}

}  // namespace
}  // namespace weft
