// Bounds, the life cycle and errors: what a graph computes, whatever the schedule.

#include <stdexcept>

#include "weft/framework/testing/scripted_graph.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::HasSubstr;

using Bounds = ScriptedGraphTest;

constexpr char kFilteredJoin[] = R"(
    input_stream: ["a", "b"]
    filter: b -> filtered
    join: a filtered ->)";

TEST_F(Bounds, WithoutAnOffsetASilentCallHoldsUpTheJoin) {
  script("filter").process = EmitNothing;
  script("join").process = NotingInputs("join");
  WEFT_ASSERT_OK(Start(kFilteredJoin));
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(Add("b", {1}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("join"), Strings{});
  EXPECT_THAT(graph_->Diagnose(), HasSubstr("\"filter\" has had all its input up to 1"));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("join"), Strings{"1: 1@1 -@Max"});
}

TEST_F(Bounds, AnOffsetPassesBoundsOnWithoutACall) {
  script("filter") = {.contract = [](auto* cc) { cc->SetTimestampOffset(2); },
                      .process = Noting("filter", "call")};
  script("join").process = NotingInputs("join");
  WEFT_ASSERT_OK(Start(kFilteredJoin));
  WEFT_ASSERT_OK(Add("a", {5, 6, 7}));
  WEFT_ASSERT_OK(Bound("b", 5));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("join"), (Strings{"5: 5@5 -@6", "6: 6@6 -@6"}));
  EXPECT_EQ(Noted("filter"), Strings{});
}

TEST_F(Bounds, AnEmptyInputIsStampedJustBeforeItsQueuesHead) {
  script("join").process = NotingInputs("join");
  WEFT_ASSERT_OK(Start("input_stream: ['a', 'b']\n join: a b ->"));
  WEFT_ASSERT_OK(Add("b", {9}));
  WEFT_ASSERT_OK(Add("a", {2}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("join"), Strings{"2: 2@2 -@8"});
}

TEST_F(Bounds, ProcessTimestampBoundsCallsOncePerAdvance) {
  script("n") = {.contract = [](auto* cc) { cc->SetProcessTimestampBounds(true); },
                 .process = NotingInputs("n")};
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a ->"));
  for (const int bound : {4, 4, 9}) {
    WEFT_ASSERT_OK(Bound("a", bound));
    WEFT_ASSERT_OK(Idle());
  }
  WEFT_ASSERT_OK(Add("a", {9}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("n"), (Strings{"3: -@3", "8: -@8", "9: 9@9"}));
}

TEST_F(Bounds, OrderIsEnforcedOnlyWhereSomebodyReads) {
  script("n").process = [](CalculatorContext* cc) {
    cc->Outputs().Index(0).AddPacket(IntAt(3));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out"));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  WEFT_ASSERT_OK(CloseAndWait());

  WEFT_ASSERT_OK(Observe("out"));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  EXPECT_THAT(CloseAndWait(), StatusIs(StatusCode::kInvalidArgument,
                                       HasSubstr("test.pbtxt:2: node \"n\": output stream \"out\": "
                                                 "a packet at 3 is out of order")));
  EXPECT_EQ(Noted("out"), Strings{"3@3"});
}

TEST_F(Bounds, ALoweredBoundFailsAndARepeatedOneDoesNot) {
  script("n").process = [](CalculatorContext* cc) {
    cc->Outputs().Index(0).SetNextTimestampBound(
        Timestamp(cc->InputTimestamp().Value() < 3 ? 9 : 8));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(Add("a", {3}));
  EXPECT_THAT(Idle(),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("cannot go back from 9 to 8")));
}

TEST_F(Bounds, APacketAtAnEndOfTimeClosesTheNode) {
  script("n") = {.process = NotingInputs("n"), .close = Noting("n", "close")};
  WEFT_ASSERT_OK(Start("input_stream: ['a', 'b', 'c']\n n: a b c ->"));
  WEFT_ASSERT_OK(graph_->AddPacketToInputStream("a", IntAt(1).At(Timestamp::PreStream())));
  WEFT_ASSERT_OK(graph_->AddPacketToInputStream("b", IntAt(2).At(Timestamp::Max())));
  WEFT_ASSERT_OK(graph_->AddPacketToInputStream("c", IntAt(3).At(Timestamp::PostStream())));
  WEFT_ASSERT_OK(Idle());
  ASSERT_EQ(Noted("n").size(), 4);
  EXPECT_EQ(Noted("n").back(), "close");
}

TEST_F(Bounds, ObserversHearOfBoundsButNotOfDone) {
  script("n") = {.contract = ZeroOffset, .process = EmitNothing};
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n n: a -> out"));
  WEFT_ASSERT_OK(Observe("out", /*with_bounds=*/true));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {4}));
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out"), Strings{"-@4"});
}

TEST_F(Bounds, ConsumersHaveAPacketBeforeAnObserverDoes) {
  WEFT_ASSERT_OK(Load("input_stream: ['a', 'b']\n n: a -> out\n join: out b ->"));
  WEFT_ASSERT_OK(graph_->ObserveOutputStream("out", [this](const Packet&) {
    Note("seen", graph_->Diagnose());
    return absl::OkStatus();
  }));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_THAT(Noted("seen").at(0), HasSubstr("1 packet waits on \"out\""));
}

TEST_F(Bounds, WithOneThreadObserversGoInTheOrderTheyWereAttached) {
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n n: a -> out"));
  for (const char* name : {"first", "second"}) {
    WEFT_ASSERT_OK(graph_->ObserveOutputStream("out", [this, name](const Packet&) {
      Note("order", name);
      return absl::OkStatus();
    }));
  }
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("order"), (Strings{"first", "second"}));
}

TEST_F(Bounds, ANodeWithAnOffsetCannotEmitForAPastTimestamp) {
  script("late") = {.contract = ZeroOffset, .process = [](CalculatorContext* cc) {
                      if (cc->InputTimestamp() == Timestamp(2))
                        cc->Outputs().Index(0).AddPacket(IntAt(1));
                      return absl::OkStatus();
                    }};
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n late: a -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kInvalidArgument, HasSubstr("at 1 is out of order")));
}

TEST_F(Bounds, AConsumerThatHasClosedMindsNoOrder) {
  script("n").process = [](CalculatorContext* cc) {
    cc->Outputs().Index(0).AddPacket(IntAt(-cc->InputTimestamp().Value()));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start(R"(input_stream: ['a', 'b']
      n: a -> out
      early: out b -> | input_stream_handler { input_stream_handler: 'EarlyCloseInputStreamHandler' })"));
  WEFT_ASSERT_OK(graph_->CloseInputStream("b"));
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(Add("a", {2}));
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Bounds, ALoopThatPushesItsOwnBoundUpFailsInsteadOfSpinning) {
  script("n") = {.contract = [](auto* cc) { cc->SetTimestampOffset(1); },
                 .open =
                     [](CalculatorContext* cc) {
                       cc->Outputs().Index(0).SetNextTimestampBound(Timestamp(0));
                       return absl::OkStatus();
                     }};
  WEFT_ASSERT_OK(Start("n: loop -> loop | input_stream_info { back_edge: true }"));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kFailedPrecondition, HasSubstr("without end")));
}

using LifeCycle = ScriptedGraphTest;

TEST_F(LifeCycle, OpensGoFirstThenTheLatestNodeThenSources) {
  for (const std::string name : {"source", "first", "second"}) {
    script(name) = {.open = Noting("order", "open " + name),
                    .process = Noting("order", name, name == "source" ? CountTo(2) : Forward)};
  }
  WEFT_ASSERT_OK(Start("source: -> s\n first: s ->\n second: s ->"));
  WEFT_ASSERT_OK(Done());
  EXPECT_EQ(Noted("order"), (Strings{"open source", "open first", "open second", "source", "second",
                                     "first", "source", "second", "first", "source"}));
}

TEST_F(LifeCycle, SourcesRunByLayerAndThenByTheirBounds) {
  for (const std::string name : {"a", "b", "late"}) {
    script(name).process = Noting("order", name, CountTo(1));
  }
  WEFT_ASSERT_OK(Start("late: -> z | source_layer: 1\n a: -> x\n b: -> y"));
  WEFT_ASSERT_OK(Done());
  EXPECT_EQ(Noted("order"), (Strings{"a", "b", "a", "b", "late", "late"}));
}

TEST_F(LifeCycle, ASourceThatCanNeverOpenFailsTheRun) {
  WEFT_ASSERT_OK(Start("idle: -> $config\n source: $config -> s"));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kFailedPrecondition,
                               AllOf(HasSubstr("can never open"), HasSubstr("\"config\""))));
}

TEST_F(LifeCycle, StopFromAnotherNodeClosesTheSources) {
  script("source").process = CountTo(1'000'000'000);
  script("n").process = [](CalculatorContext* cc) {
    WEFT_EXPECT_OK(Forward(cc));
    return cc->InputTimestamp() == Timestamp(1) ? StatusStop() : absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("source: -> s\n n: s -> out", {"out"}));
  WEFT_ASSERT_OK(Done());
  EXPECT_EQ(Noted("out"), (Strings{"0@0", "1@1"}));
}

TEST_F(LifeCycle, AConsumerOpensOnceItsSidePacketIsSetAndItsPacketsWait) {
  script("last").close = [](CalculatorContext* cc) {
    cc->OutputSidePackets().Index(0).Set(MakePacket<int>(42));
    return absl::OkStatus();
  };
  script("n").open = [this](CalculatorContext* cc) {
    Note("side", Show(cc->InputSidePackets().Index(0)));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n last: a -> $total\n n: a $total -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  WEFT_ASSERT_OK(Idle());
  EXPECT_THAT(graph_->Diagnose(), HasSubstr("until node \"last\" sets side packet \"total\""));
  EXPECT_EQ(graph_->GetOutputSidePacket("total").status().code(), StatusCode::kUnavailable);
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("side"), Strings{"42@Unset"});
  EXPECT_EQ(Noted("out"), (Strings{"1@1", "2@2"}));
  EXPECT_EQ(Show(*graph_->GetOutputSidePacket("total")), "42@Unset");
}

TEST_F(LifeCycle, AMissingSidePacketFailsUnlessItIsOptional) {
  script("n") = {.contract = [](auto* cc) { cc->InputSidePackets().Tag("MAYBE").Optional(); },
                 .open =
                     [](CalculatorContext* cc) {
                       EXPECT_FALSE(cc->InputSidePackets().HasTag("MAYBE"));
                       EXPECT_EQ(cc->InputSidePackets().Tag("SURE").Get<int>(), 1);
                       return absl::OkStatus();
                     }};
  WEFT_ASSERT_OK(Load("n: $MAYBE:maybe $SURE:sure ->"));
  EXPECT_THAT(graph_->StartRun({{"sore", MakePacket<int>(1)}}),
              StatusIs(StatusCode::kInvalidArgument, HasSubstr("\"sure\" is neither supplied")));
  WEFT_EXPECT_OK(graph_->Run({{"sure", MakePacket<int>(1)}}));
}

TEST_F(LifeCycle, HeadersArriveBeforeOpenAndAreNotForwarded) {
  for (const std::string name : {"first", "second"}) {
    script(name).open = [this](CalculatorContext* cc) {
      Note("headers", Show(cc->Inputs().Index(0).Header()));
      return absl::OkStatus();
    };
  }
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n second: b -> \n first: a -> b"));
  WEFT_ASSERT_OK(graph_->StartRun({}, {{"a", MakePacket<int>(7)}}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("headers"), (Strings{"7@Unset", "-@Unset"}));
}

TEST_F(LifeCycle, ANodeWithoutStreamsClosesAtTheEndAndIsSkippedWhenRerunAlike) {
  script("n") = {.open = Noting("n", "open",
                                [](CalculatorContext* cc) {
                                  cc->OutputSidePackets().Index(0).Set(MakePacket<int>(5));
                                  return absl::OkStatus();
                                }),
                 .process = Noting("n", "process"),
                 .close = Noting("n", "close")};
  const PacketMap side = {{"in", MakePacket<int>(1)}};
  WEFT_ASSERT_OK(Start("n: $in -> $out", {}, side));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("n"), Strings{"open"});
  WEFT_ASSERT_OK(Done());
  WEFT_ASSERT_OK(graph_->Run(side));
  WEFT_ASSERT_OK(graph_->Run(side));
  EXPECT_EQ(Show(*graph_->GetOutputSidePacket("out")), "5@Unset");
  EXPECT_EQ(Noted("n"), (Strings{"open", "close"}));
  WEFT_ASSERT_OK(graph_->Run({{"in", MakePacket<int>(1)}}));
  EXPECT_EQ(Noted("n").size(), 4);
}

TEST_F(LifeCycle, ACycleNeedNotCloseItself) {
  script("n").close = Noting("n", "close", [](CalculatorContext* cc) {
    cc->Outputs().Index(0).AddPacket(IntAt(9));
    return absl::InternalError("ignored");
  });
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "a"
      n: a LOOP:out -> out | input_stream_info { tag_index: "LOOP" back_edge: true })",
                       {"out"}));
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("n"), Strings{"close"});
  EXPECT_EQ(Noted("out"), Strings{});
  EXPECT_TRUE(graph_->IsStalled());
  EXPECT_THAT(graph_->Diagnose(), HasSubstr("closes a loop at node \"n\""));
}

TEST_F(LifeCycle, ACommitComesLastAndOnlyInARunThatSucceeds) {
  absl::Status closed, committed;
  script("first").open = [&](CalculatorContext* cc) {
    cc->OnSuccess([&] {
      Note("log", "commit");
      return committed;
    });
    return absl::OkStatus();
  };
  script("last").close = Noting("log", "close", [&](CalculatorContext*) { return closed; });
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n first: a -> b\n last: b ->"));
  WEFT_EXPECT_OK(CloseAndWait());
  EXPECT_EQ(Noted("log"), (Strings{"close", "commit"}));

  closed = absl::DataLossError("late");
  WEFT_ASSERT_OK(graph_->StartRun());
  EXPECT_THAT(CloseAndWait().ToString(), HasSubstr("late"));
  EXPECT_EQ(Noted("log"), (Strings{"close", "commit", "close"}));

  closed = absl::OkStatus();
  committed = absl::DataLossError("full");
  WEFT_ASSERT_OK(graph_->StartRun());
  EXPECT_THAT(CloseAndWait().ToString(), HasSubstr("node \"first\": full"));
}

TEST_F(LifeCycle, ANodeInACycleThatFailsToCloseCommitsNothing) {
  script("n").open = [&](CalculatorContext* cc) {
    cc->OnSuccess([&] { return Noting("log", "commit")(nullptr); });
    return absl::OkStatus();
  };
  script("n").close = [](CalculatorContext*) { return absl::DataLossError("full"); };
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "a"
      n: a LOOP:out -> out | input_stream_info { tag_index: "LOOP" back_edge: true })"));
  EXPECT_THAT(CloseAndWait().ToString(), HasSubstr("full"));
  EXPECT_EQ(Noted("log"), Strings{});
}

TEST_F(LifeCycle, TheOnlyConsumerOwnsThePayload) {
  script("sink").process = [](CalculatorContext* cc) {
    return cc->Inputs().Index(0).Value().Consume<int>().status();
  };
  options_.threads = 2;
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> b\n sink: b ->"));
  for (int t = 0; t < 500; ++t) WEFT_ASSERT_OK(Add("a", {t}));
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(LifeCycle, ServicesAreSuppliedOrMadeOnDemand) {
  static constexpr GraphService<int> kSupplied{"supplied"};
  static constexpr GraphService<int> kMade{"made", kAllowDefaultInitialization};
  static constexpr GraphService<int> kAbsent{"absent"};
  script("n") = {.contract =
                     [](CalculatorContract* cc) {
                       cc->UseService(kSupplied);
                       cc->UseService(kMade);
                       cc->UseService(kAbsent).Optional();
                     },
                 .open =
                     [](CalculatorContext* cc) {
                       EXPECT_FALSE(cc->Service(kAbsent).IsAvailable());
                       cc->Service(kMade).GetObject() = cc->Service(kSupplied).GetObject();
                       cc->GetCounter("Opens")->Increment();
                       return cc->GetResources().Get("no/such.file").status();
                     }};
  WEFT_ASSERT_OK(Load("n: ->"));
  EXPECT_THAT(graph_->StartRun(),
              StatusIs(StatusCode::kFailedPrecondition, HasSubstr("\"supplied\"")));
  WEFT_ASSERT_OK(graph_->SetServiceObject(kSupplied, std::make_shared<int>(3)));
  EXPECT_THAT(graph_->Run(), StatusIs(StatusCode::kNotFound, HasSubstr("no/such.file")));
  EXPECT_EQ(*graph_->GetServiceObject(kMade), 3);
  EXPECT_EQ(graph_->GetCounterFactory()->GetCounter("n-Opens")->Get(), 1);
}

using Errors = ScriptedGraphTest;

TEST_F(Errors, OutOfOrderInputIsRefusedAndTheRunGoesOn) {
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {10, 20}));
  for (const int late : {20, 15}) {
    EXPECT_THAT(Add("a", {late}),
                StatusIs(StatusCode::kInvalidArgument,
                         "graph input \"a\": a packet at " + std::to_string(late) +
                             " is out of order; the stream is settled up to 20"));
  }
  WEFT_ASSERT_OK(Add("a", {30}));
  WEFT_ASSERT_OK(CloseAndWait());
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {0}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out"), (Strings{"10@10", "20@20", "30@30", "0@0"}));
}

TEST_F(Errors, AWrongTypeFailsAtOnceAndEndsTheRun) {
  script("n").contract = [](CalculatorContract* cc) { cc->Inputs().Index(0).Set<float>(); };
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n n: a ->"));
  EXPECT_EQ(Add("a", {1}).code(), StatusCode::kFailedPrecondition);
  WEFT_ASSERT_OK(graph_->StartRun());
  const auto is_type_error = StatusIs(StatusCode::kInvalidArgument, HasSubstr("expected float"));
  EXPECT_THAT(Add("a", {1}), is_type_error);
  EXPECT_THAT(Done(), is_type_error);
}

TEST_F(Errors, AFailedCallPublishesNothingAndTheOthersCloseKnowingWhy) {
  script("n").process = [](CalculatorContext* cc) -> absl::Status {
    WEFT_EXPECT_OK(Forward(cc));
    throw std::runtime_error("boom");
  };
  script("n").close = [this](CalculatorContext* cc) {
    Note("close", std::string(cc->GraphStatus().message()));
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(graph_->SetErrorCallback(
      [this](const absl::Status& error) { Note("callback", std::string(error.message())); }));
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {1}));
  const std::string message = "test.pbtxt:2: node \"n\" failed in Process at 1: exception: boom";
  EXPECT_THAT(Done(), StatusIs(StatusCode::kUnknown, message));
  EXPECT_EQ(Noted("out"), Strings{});
  EXPECT_EQ(Noted("close"), Strings{message});
  EXPECT_EQ(Noted("callback"), Strings{message});
}

TEST_F(Errors, AccumulateAndAFailedOpenGetsNoClose) {
  script("a") = {.open = [](auto*) { return absl::NotFoundError("x"); },
                 .close = Noting("close", "a")};
  script("b").open = [](auto*) { return absl::DataLossError("y"); };
  WEFT_ASSERT_OK(Start("a: ->\n b: ->"));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kUnknown, AllOf(HasSubstr("\"a\" failed in Open: x"),
                                                           HasSubstr("\"b\" failed in Open: y"))));
  EXPECT_EQ(Noted("close"), Strings{});
}

TEST_F(Errors, MisuseOfTheContextFailsTheRun) {
  const std::pair<void (*)(CalculatorContext*), const char*> cases[] = {
      {[](auto* cc) { cc->Inputs().Tag("NOPE"); }, "port \"NOPE\" is not connected"},
      {[](auto* cc) { cc->Inputs().Index(0).template Get<float>(); }, "expected float"},
      {[](auto* cc) { cc->SetOffset(0); }, "only be called in Open"},
      {[](auto* cc) { cc->Outputs().Index(0).SetHeader({}); }, "only be called in Open"},
      {[](auto* cc) { cc->Outputs().Index(0).AddPacket(MakePacket<int>(1)); }, "Unset"},
      {[](auto* cc) { cc->Outputs().Index(0).SetNextTimestampBound(Timestamp::Done()); }, "Close"},
      {[](auto* cc) { cc->Defer(); }, "its completion dropped"},
  };
  for (const auto& [misuse, message] : cases) {
    graph_ = std::make_unique<CalculatorGraph>();
    script("n").process = [misuse](CalculatorContext* cc) {
      misuse(cc);
      return absl::OkStatus();
    };
    WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out"));
    WEFT_ASSERT_OK(Add("a", {1}));
    EXPECT_THAT(std::string(Done().message()), HasSubstr(message));
  }
}

TEST_F(Errors, AnObserverMayFailButMayNotWait) {
  WEFT_ASSERT_OK(Load("input_stream: 'a'"));
  WEFT_ASSERT_OK(graph_->ObserveOutputStream("a", [this](const Packet&) { return Idle(); }));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1}));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kFailedPrecondition,
                               HasSubstr("the observer of \"a\" failed at 1: a graph's own")));
}

}  // namespace
}  // namespace weft
