// The small getters and setters of the installed headers that Weft itself has no use for.

#include "mediapipe/framework/stream_handler/fixed_size_input_stream_handler.pb.h"
#include "weft/framework/builder.h"
#include "weft/framework/testing/scripted_graph.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::Pair;
using AddMode = CalculatorGraph::GraphInputStreamAddMode;

class Accessors : public ScriptedGraphTest {};

TEST_F(Accessors, AGraphKnowsItsInputsOnceInitialised) {
  EXPECT_FALSE(graph_->HasInputStream("a"));
  WEFT_ASSERT_OK(Load("input_stream: 'IN:a'\n n: a -> out"));
  EXPECT_TRUE(graph_->HasInputStream("a"));
  EXPECT_FALSE(graph_->HasInputStream("out"));
  EXPECT_FALSE(graph_->HasInputStream("b"));
}

TEST_F(Accessors, AddingWaitsUntilTheModeIsChanged) {
  EXPECT_EQ(graph_->GetGraphInputStreamAddMode(), AddMode::WAIT_TILL_NOT_FULL);
  graph_->SetGraphInputStreamAddMode(AddMode::ADD_IF_NOT_FULL);
  EXPECT_EQ(graph_->GetGraphInputStreamAddMode(), AddMode::ADD_IF_NOT_FULL);
}

TEST_F(Accessors, OneInputMayHaveItsOwnQueueSize) {
  EXPECT_FALSE(graph_->SetInputStreamMaxQueueSize("a", 3).ok());
  WEFT_ASSERT_OK(Load("input_stream: ['a', 'b'] max_queue_size: 1\n m: a -> x\n n: b -> y"));
  EXPECT_FALSE(graph_->SetInputStreamMaxQueueSize("x", 3).ok());
  WEFT_ASSERT_OK(graph_->SetInputStreamMaxQueueSize("a", 3));
  graph_->SetGraphInputStreamAddMode(AddMode::ADD_IF_NOT_FULL);
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Idle());
  graph_->Pause();
  WEFT_EXPECT_OK(Add("a", {1, 2, 3}));
  EXPECT_EQ(Add("a", {4}).code(), StatusCode::kUnavailable);
  WEFT_EXPECT_OK(Add("b", {1}));
  EXPECT_EQ(Add("b", {2}).code(), StatusCode::kUnavailable);
  graph_->Resume();
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Accessors, AContextDescribesItsNode) {
  script("m").open = script("n").open = [this](CalculatorContext* cc) {
    Note(cc->NodeName(), cc->CalculatorType() + " " + std::to_string(cc->NodeId()) +
                             (cc->Inputs().UsesTags() ? " tagged" : " untagged"));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n m: a -> b\n n: a IN:b -> out"));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("m"), Strings{"Scripted 0 untagged"});
  EXPECT_EQ(Noted("n"), Strings{"Scripted 1 tagged"});
}

TEST_F(Accessors, EachOutputTellsItsOffset) {
  script("n").open = [](CalculatorContext* cc) {
    OutputStream& first = cc->Outputs().Index(0);
    EXPECT_FALSE(first.OffsetEnabled());
    first.SetOffset(2);
    EXPECT_TRUE(first.OffsetEnabled());
    EXPECT_EQ(first.Offset(), TimestampDiff(2));
    EXPECT_FALSE(cc->Outputs().Index(1).OffsetEnabled());
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> x y"));
  WEFT_ASSERT_OK(CloseAndWait());
}

TEST_F(Accessors, AContractGivesOptionsToItsHandler) {
  script("n").contract = [](CalculatorContract* cc) {
    mediapipe::MediaPipeOptions options;
    options.MutableExtension(mediapipe::FixedSizeInputStreamHandlerOptions::ext)
        ->set_fixed_min_size(true);
    cc->SetInputStreamHandler("FixedSizeInputStreamHandler");
    cc->SetInputStreamHandlerOptions(options);
  };
  script("n").process = NotingInputs("calls");
  WEFT_ASSERT_OK(
      Start("input_stream: ['a', 'b'] executor { type: 'ApplicationThreadExecutor' }\n n: a b ->"));
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(Add("a", {1, 2, 3, 4}));
  WEFT_ASSERT_OK(Add("b", {1, 2}));
  WEFT_ASSERT_OK(Idle());
  // Without the option, everything before 4 would be dropped.
  EXPECT_EQ(Noted("calls"), Strings{"2: 2@2 2@2"});
}

TEST_F(Accessors, TheBuilderSetsASourceLayer) {
  builder::Graph graph;
  graph.AddNode("Scripted").SetSourceLayer(3);
  EXPECT_EQ(graph.GetConfig().node(0).source_layer(), 3);
}

TEST_F(Accessors, TheInvalidIdIsThatOfAMissingPort) {
  EXPECT_FALSE(CollectionItemId::GetInvalid().IsValid());
  EXPECT_TRUE(TagMap().GetId("IN", 0) == CollectionItemId::GetInvalid());
}

TEST_F(Accessors, TimesAreInMicroseconds) {
  EXPECT_EQ(Timestamp::FromSeconds(1.5).Microseconds(), 1'500'000);
  EXPECT_EQ(TimestampDiff::FromSeconds(-0.25).Microseconds(), -250'000);
}

TEST_F(Accessors, ACounterAddsAnyAmount) {
  CounterFactory counters;
  counters.GetCounter("bytes")->IncrementBy(40);
  counters.GetCounter("bytes")->IncrementBy(-3);
  EXPECT_THAT(counters.GetCountersValues(), ElementsAre(Pair("bytes", 37)));
}

TEST_F(Accessors, CopiesOfAPacketShareAnAdoptedUniquePtr) {
  const Packet packet = AdoptAsUniquePtr(new int(1));
  *GetFromUniquePtr<int>(packet.At(Timestamp(5))) = 2;
  EXPECT_EQ(*GetFromUniquePtr<int>(packet), 2);
}

TEST_F(Accessors, AStringResourceKeepsEveryByte) {
  const std::string bytes("a\0b", 3);
  const std::unique_ptr<Resource> resource = MakeStringResource(bytes);
  EXPECT_EQ(resource->ToStringView(), bytes);
  EXPECT_EQ(resource->length(), 3);
  EXPECT_EQ(static_cast<const char*>(resource->data())[2], 'b');
}

}  // namespace
}  // namespace weft
