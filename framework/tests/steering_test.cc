// What passes between a running node and the application besides packets.

#include <atomic>
#include <thread>

#include "weft/framework/node.h"
#include "weft/framework/testing/scripted_graph.h"
#include "weft/framework/testing/test_options.pb.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::HasSubstr;

class OptionChanges : public ScriptedGraphTest {
 protected:
  void SetUp() override {
    script("tuned") = {
        .contract = [](CalculatorContract* cc) { cc->AllowChanges<TestOptions>({"size"}); },
        .process =
            [this](CalculatorContext* cc) {
              const auto options = cc->CurrentOptions<TestOptions>();
              Note("seen", options->label() + std::to_string(options->size()));
              return absl::OkStatus();
            }};
    WEFT_ASSERT_OK(Start(R"(input_stream: "a"
        tuned: a -> | options { [weft.TestOptions.ext] { size: 5 label: "x" } }
        plain: a ->)"));
  }

  absl::Status Set(const std::string& value, int64_t from) {
    return graph_->SetNodeOption("tuned", "size", value, Timestamp(from));
  }
};

TEST_F(OptionChanges, TakeEffectExactlyAtTheirTimestampsAndEndWithTheRun) {
  WEFT_ASSERT_OK(Set("8", 50));
  WEFT_ASSERT_OK(Set("1", 70));
  WEFT_ASSERT_OK(Set("9", 70));
  WEFT_ASSERT_OK(Add("a", {0, 49, 50, 69, 71}));
  WEFT_ASSERT_OK(CloseAndWait());
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {99}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("seen"), (Strings{"x5", "x5", "x8", "x8", "x9", "x5"}));
}

TEST_F(OptionChanges, FindANodeByTheLastPartsOfItsName) {
  WEFT_ASSERT_OK(CloseAndWait());
  script("inner__short") = script("tuned");
  graph_ = std::make_unique<CalculatorGraph>();
  WEFT_ASSERT_OK(Start(R"(input_stream: "a"
      inner__short: a ->
      one__twin: a ->
      other__twin: a ->)"));
  WEFT_ASSERT_OK(graph_->SetNodeOption("short", "size", "3", Timestamp(0)));
  EXPECT_THAT(graph_->SetNodeOption("twin", "size", "3", Timestamp(0)),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("one__twin, other__twin")));
  WEFT_ASSERT_OK(Add("a", {0}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("seen"), Strings{"3"});
}

TEST_F(OptionChanges, ThatCannotHoldAreRefusedAndTheRunGoesOn) {
  WEFT_ASSERT_OK(Add("a", {10}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_THAT(Set("1", 10), StatusIs(StatusCode::kFailedPrecondition, HasSubstr("reached 10")));
  EXPECT_THAT(Set("many", 11), StatusIs(StatusCode::kInvalidArgument, HasSubstr("\"many\"")));
  EXPECT_THAT(graph_->SetNodeOption("tuned", "label", "y", Timestamp(11)),
              StatusIs(StatusCode::kInvalidArgument,
                       AllOf(HasSubstr("\"label\" cannot change"), HasSubstr("only size"))));
  EXPECT_THAT(graph_->SetNodeOption("plain", "size", "1", Timestamp(11)),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("\"size\" cannot change")));
  EXPECT_THAT(graph_->SetNodeOption("tunes", "size", "1", Timestamp(11)),
              StatusIs(StatusCode::kNotFound, HasSubstr("did you mean \"tuned\"")));
  WEFT_ASSERT_OK(Set("2", 30));
  EXPECT_THAT(Set("1", 20), StatusIs(StatusCode::kFailedPrecondition, HasSubstr("in order")));
  WEFT_ASSERT_OK(Add("a", {20}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("seen"), (Strings{"x5", "x5"}));
  EXPECT_THAT(Set("1", 40), StatusIs(StatusCode::kFailedPrecondition, HasSubstr("is over")));
}

using Steering = ScriptedGraphTest;

class Reweighted : public Node {
 public:
  static constexpr Input<int> kIn{""};
  WEFT_NODE_CONTRACT(Summary("Does nothing."), kIn, ReadsOptions<TestOptions>({"weights"}));

  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(Reweighted);

TEST_F(Steering, AnOptionCannotChangeToNan) {
  WEFT_ASSERT_OK(
      Start("input_stream: 'a' node { name: 'n' calculator: 'Reweighted' input_stream: 'a' }"));
  EXPECT_THAT(graph_->SetNodeOption("n", "weights", "nan", Timestamp(0)),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("weights must be a number")));
  WEFT_EXPECT_OK(graph_->SetNodeOption("n", "weights", "0.5", Timestamp(0)));
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Steering, AWarningIsGivenOnceInARun) {
  options_.on_warning = [this](const std::string& text) { Note("warnings", text); };
  script("first").process = script("second").process = [](CalculatorContext* cc) {
    cc->Warn("mind the gap");
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n first: a ->\n second: a ->"));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("warnings"), Strings{"mind the gap"});
}

TEST_F(Steering, OpenMayTakeBackTheOverlapOfCalls) {
  options_.threads = 4;
  std::atomic<int> running = 0;
  script("n") = {.open =
                     [](CalculatorContext* cc) {
                       cc->SerializeCalls();
                       return absl::OkStatus();
                     },
                 .process =
                     [&](CalculatorContext* /*cc*/) {
                       Note("running", std::to_string(++running));
                       std::this_thread::sleep_for(std::chrono::milliseconds(10));
                       --running;
                       return absl::OkStatus();
                     }};
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> | max_in_flight: 4"));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3, 4}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("running"), Strings(4, "1"));
}

}  // namespace
}  // namespace weft
