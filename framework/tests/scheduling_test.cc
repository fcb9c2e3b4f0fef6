// Threads, back pressure and waiting.

#include <atomic>
#include <future>
#include <latch>
#include <set>
#include <sstream>
#include <thread>

#include "weft/framework/testing/scripted_graph.h"
#include "weft/framework/threads/spin.h"
#include "weft/framework/threads/workers.h"

namespace weft {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::HasSubstr;
using WhenFull = OutputStreamPoller::WhenFull;

constexpr std::chrono::milliseconds kMoment{20};

absl::Status ForwardEven(CalculatorContext* cc) {
  return cc->InputTimestamp().Value() % 2 == 0 ? Forward(cc) : absl::OkStatus();
}

using Threads = ScriptedGraphTest;

TEST_F(Threads, SiblingsThatWaitForEachOtherFinishEvenAfterManyTrivialCalls) {
  std::latch both_running(2);
  const auto meet_at_last = [&](CalculatorContext* cc) {
    if (cc->InputTimestamp() == Timestamp(10'000)) both_running.arrive_and_wait();
    return absl::OkStatus();
  };
  script("source").process = CountTo(10'001);
  script("left").process = script("right").process = meet_at_last;
  options_.threads = 2;
  WEFT_ASSERT_OK(Start("source: -> s\n left: s ->\n right: s ->"));
  WEFT_EXPECT_OK(Done());
}

TEST_F(Threads, ACallBorrowsIdleWorkersAndNoMore) {
  for (const int threads : {1, 3}) {
    std::mutex mutex;
    std::set<std::thread::id> helpers;
    std::vector<int> runs(100);
    script("n").process = [&](CalculatorContext* /*cc*/) {
      std::latch all_helping(threads);
      internal::ParallelFor(100, [&](int64_t part) {
        if (part < threads) all_helping.arrive_and_wait();
        ++runs[part];
        const std::lock_guard lock(mutex);
        helpers.insert(std::this_thread::get_id());
      });
      return absl::OkStatus();
    };
    options_.threads = threads;
    graph_ = std::make_unique<CalculatorGraph>();
    WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a ->"));
    WEFT_ASSERT_OK(Add("a", {1, 2, 3, 4, 5}));
    WEFT_ASSERT_OK(CloseAndWait());
    EXPECT_THAT(runs, testing::Each(5));
    EXPECT_EQ(std::ssize(helpers), threads);
  }
}

TEST_F(Threads, NoWakeUpIsLostWhetherOrNotThreadsAreStillSpinning) {
  const internal::ScopedSpinnerLimit limit(8);
  const auto pause = [](int64_t t) {  // Mostly about as long as a worker's or a waiter's spin.
    std::this_thread::sleep_for(std::chrono::microseconds(t % 50 == 0 ? 1000 : t % 7 * 20));
  };
  std::atomic<int> parts = 0;
  script("left").process = script("right").process = [&](CalculatorContext* cc) {
    internal::ParallelFor(3, [&](int64_t part) {
      pause(cc->InputTimestamp().Value() + part);
      ++parts;
    });
    return Forward(cc);
  };
  options_.threads = 4;
  WEFT_ASSERT_OK(
      Start("input_stream: 'a' output_stream: ['b', 'c']\n left: a -> b\n right: a -> c"));
  for (int t = 0; t < 300; ++t) {
    WEFT_ASSERT_OK(graph_->Process(Timestamp(t), {{"a", MakePacket<int>(t)}}, kPatience).status());
    ASSERT_EQ(parts, 6 * (t + 1));
    WEFT_ASSERT_OK(graph_->WaitUntilIdle(kPatience));
    pause(3 * t);
  }
  WEFT_EXPECT_OK(CloseAndWait());
}

// Which thread made each call of a node or an observer, while this one calls Process.
class StandingIn : public ScriptedGraphTest {
 protected:
  static constexpr int kFrames = 2000;

  void NoteThread(const std::string& key) {
    if (std::this_thread::get_id() == caller_) Note(key, "caller");
  }

  void ProcessFrames(int threads, Deadline deadline = {}) {
    options_.threads = threads;
    graph_ = std::make_unique<CalculatorGraph>();
    WEFT_ASSERT_OK(Load("input_stream: 'a' output_stream: 'c'\n one: a -> b\n two: b -> c"));
    WEFT_ASSERT_OK(graph_->ObserveOutputStream("c", [this](const Packet& /*packet*/) {
      NoteThread("observer");
      return absl::OkStatus();
    }));
    graph_->SetOptions(options_);
    WEFT_ASSERT_OK(graph_->StartRun());
    for (int t = 0; t < kFrames; ++t) {
      WEFT_ASSERT_OK_AND_ASSIGN(PacketMap outputs,
                                graph_->Process(Timestamp(t), {{"a", IntAt(t)}}, deadline));
      ASSERT_EQ(Show(outputs.at("c")), Show(IntAt(t)));
      WEFT_ASSERT_OK(Idle());
    }
    WEFT_ASSERT_OK(CloseAndWait());
  }

  const std::thread::id caller_ = std::this_thread::get_id();
};

TEST_F(StandingIn, NeverTakesASlowCallOrAnObserver) {
  script("two").process = [this](CalculatorContext* cc) {
    NoteThread("slow");
    std::this_thread::sleep_for(std::chrono::microseconds(10));
    return Forward(cc);
  };
  ProcessFrames(2);
  EXPECT_THAT(Noted("slow"), ::testing::IsEmpty());
  script("two").process = Forward;
  ProcessFrames(2);
  EXPECT_THAT(Noted("observer"), ::testing::IsEmpty());
}

TEST_F(StandingIn, NeedsSeveralThreadsAndNoDeadline) {
  std::atomic<int> by_caller = 0;
  script("one").process = [&](CalculatorContext* cc) {
    by_caller += std::this_thread::get_id() == caller_;
    return Forward(cc);
  };
  ProcessFrames(1);
  ProcessFrames(2, kPatience);
  EXPECT_EQ(by_caller, 0);
  ProcessFrames(2);
  EXPECT_GT(by_caller, 0);
}

TEST_F(Threads, AnInterruptionEndsAWaitButNeitherTheRunNorTheDestructor) {
  std::promise<void> release;
  script("n").process = [&, released = release.get_future().share()](CalculatorContext* cc) {
    released.wait();
    return Forward(cc);
  };
  int asked = 0;
  options_.is_interrupted = [&] {
    if (++asked == 5) release.set_value();
    return asked > 1;
  };
  WEFT_ASSERT_OK(Start("input_stream: 'a' output_stream: 'b'\n n: a -> b"));
  EXPECT_THAT(graph_->Process(Timestamp(0), {{"a", IntAt(0)}}).status(),
              StatusIs(StatusCode::kDeadlineExceeded, HasSubstr("the outputs")));
  EXPECT_EQ(asked, 2);
  EXPECT_FALSE(graph_->HasError());
  graph_.reset();
  EXPECT_GE(asked, 5);
}

TEST_F(Threads, AnEndlessLoopOfQuickCallsDoesNotStarveAnotherNode) {
  std::atomic<bool> was_served = false;
  script("loop").open = script("loop").process = [&, next = std::make_shared<int>(0)](auto* cc) {
    if (*next == 1000) Add("a", {1}).IgnoreError();
    if (!was_served) cc->Outputs().Index(0).AddPacket(IntAt((*next)++));
    return absl::OkStatus();
  };
  script("other").process = [&](auto*) {
    was_served = true;
    return absl::OkStatus();
  };
  options_.threads = 2;
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "a"
      other: a ->
      loop: again -> again | input_stream_info { back_edge: true })"));
  WEFT_EXPECT_OK(Idle());
  EXPECT_TRUE(was_served);
}

TEST_F(Threads, AnEndlessQuickSourceDoesNotStarveOneWithLaterTimestamps) {
  std::atomic<int> slow_calls = 0;
  script("quick").process = [&, next = std::make_shared<int>(0)](auto* cc) {
    cc->Outputs().Index(0).AddPacket(IntAt((*next)++));
    return slow_calls < 2000 ? absl::OkStatus() : StatusStop();
  };
  script("slow").process = [&](auto* cc) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    cc->Outputs().Index(0).AddPacket(IntAt(2'000'000'000 + slow_calls));
    return ++slow_calls < 2000 ? absl::OkStatus() : StatusStop();
  };
  options_.threads = 4;
  std::ostringstream graph("slow: -> other\n quick: -> s0", std::ios::ate);
  for (int i = 0; i < 50; ++i) graph << "\n n" << i << ": s" << i << " -> s" << i + 1;
  WEFT_ASSERT_OK(Start(graph.str()));
  WEFT_EXPECT_OK(Done());
}

TEST_F(Threads, OverlappingCallsArePublishedInOrder) {
  std::promise<void> second_done;
  script("n").process = [&](CalculatorContext* cc) {
    if (cc->InputTimestamp() == Timestamp(1)) second_done.get_future().wait();
    if (cc->InputTimestamp() == Timestamp(3)) second_done.set_value();
    return Forward(cc);
  };
  options_.threads = 2;
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out | max_in_flight: 3", {"out"}));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out"), (Strings{"1@1", "2@2", "3@3"}));
}

TEST_F(Threads, WithOneThreadOtherNodesRunWhileACallIsDeferred) {
  std::promise<std::function<void()>> finish;
  script("slow").process = [&](CalculatorContext* cc) {
    finish.set_value([cc, done = cc->Defer()] { done(Forward(cc)); });
    return absl::OkStatus();
  };
  WEFT_ASSERT_OK(Load("input_stream: ['a', 'b']\n slow: a -> late\n other: b -> early"));
  WEFT_ASSERT_OK(Observe("late"));
  WEFT_ASSERT_OK_AND_ASSIGN(OutputStreamPoller early, graph_->AddOutputStreamPoller("early"));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {1}));
  const std::function<void()> complete = finish.get_future().get();
  WEFT_ASSERT_OK(Add("b", {2}));
  EXPECT_EQ(Show(*early.Next(kPatience)), "2@2");
  EXPECT_THAT(graph_->WaitUntilIdle(kMoment),
              StatusIs(StatusCode::kDeadlineExceeded,
                       HasSubstr("node \"slow\" has not finished its call at 1")));
  complete();
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("late"), Strings{"1@1"});
}

TEST_F(Threads, NodesRunOnTheExecutorsTheyName) {
  script("n").process = script("m").process = [this](CalculatorContext* cc) {
    char name[16];
    pthread_getname_np(pthread_self(), name, sizeof name);
    Note("threads", name);
    return Forward(cc);
  };
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "a"
      executor { type: "ApplicationThreadExecutor" }
      executor { name: "own" type: "ThreadPoolExecutor" options {
        [mediapipe.ThreadPoolExecutorOptions.ext] { num_threads: 1 thread_name_prefix: "mine" } } }
      n: a -> b | executor: "own"
      m: b ->)"));
  pthread_setname_np(pthread_self(), "caller");
  WEFT_ASSERT_OK(Add("a", {1}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("threads"), (Strings{"mine", "caller"}));
}

TEST_F(Threads, APausedGraphStartsNoCallUntilResumedOrCancelled) {
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out", {"out"}));
  graph_->Pause();
  WEFT_ASSERT_OK(Add("a", {1}));
  EXPECT_THAT(graph_->WaitUntilIdle(kMoment),
              StatusIs(StatusCode::kDeadlineExceeded, HasSubstr("paused")));
  EXPECT_EQ(Noted("out"), Strings{});
  graph_->Resume();
  WEFT_ASSERT_OK(graph_->WaitForObservedOutput(kPatience));
  graph_->Pause();
  WEFT_ASSERT_OK(Add("a", {2}));
  graph_->Cancel();
  EXPECT_EQ(Done().code(), StatusCode::kCancelled);
  EXPECT_EQ(Noted("out"), Strings{"1@1"});
}

TEST_F(Threads, TracingChangesNoOutputAndRecordsEveryCall) {
  options_.trace_events = 1000;
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out", {"out"}));
  Strings expected;
  for (int t = 0; t < 100; ++t) {
    WEFT_ASSERT_OK(Add("a", {t}));
    expected.push_back(Show(IntAt(t)));
  }
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out"), expected);

  const GraphProfile profile = graph_->Profile();
  EXPECT_EQ(std::ranges::count(profile.events, TraceEvent::Call::kProcess, &TraceEvent::call), 100);
  EXPECT_EQ(profile.nodes.at(0).process.count, 100);
  EXPECT_LE(profile.nodes[0].process.p50, profile.nodes[0].process.p99);
  EXPECT_GE(profile.nodes[0].queue_peak, 1);
  EXPECT_EQ(profile.outputs.at(0).latency.count, 100);
  std::ostringstream trace;
  WriteTrace(profile, trace);
  EXPECT_THAT(trace.str(), HasSubstr(R"({"args":{"timestamp":"99"},"cat":"Process")"));
}

using Waiting = ScriptedGraphTest;

TEST_F(Waiting, APollerWithBoundsAnswersEveryFrame) {
  script("n") = {.contract = ZeroOffset, .process = ForwardEven};
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n n: a -> out"));
  WEFT_ASSERT_OK_AND_ASSIGN(OutputStreamPoller poller, graph_->AddOutputStreamPoller("out", true));
  WEFT_ASSERT_OK(graph_->StartRun());
  for (int t = 0; t < 10; ++t) {
    WEFT_ASSERT_OK(Add("a", {t}));
    EXPECT_EQ(Show(*poller.Next(kPatience)),
              Show(t % 2 == 0 ? IntAt(t) : Packet().At(Timestamp(t))));
  }
  EXPECT_EQ(poller.Next(kMoment).status().code(), StatusCode::kDeadlineExceeded);
  WEFT_ASSERT_OK(Add("a", {10}));
  WEFT_ASSERT_OK(CloseAndWait());
  graph_.reset();
  EXPECT_EQ(Show(*poller.Next(kPatience)), "10@10");
  EXPECT_EQ(poller.Next(kPatience).status().code(), StatusCode::kOutOfRange);
}

TEST_F(Waiting, ProcessReturnsEveryOutputEvenIfNoBoundMoves) {
  script("even").process = ForwardEven;
  options_.threads = 2;
  WEFT_ASSERT_OK(Start(R"(
      input_stream: ["a", "unused"] output_stream: ["EVEN:some", "all"]
      even: a -> some
      join: a unused -> all)"));
  for (int t = 0; t < 10; ++t) {
    WEFT_ASSERT_OK_AND_ASSIGN(
        PacketMap outputs, graph_->Process(Timestamp(t), {{"a", MakePacket<int>(t)}}, kPatience));
    EXPECT_EQ(Show(outputs.at("all")), Show(IntAt(t)));
    EXPECT_EQ(outputs.at("some").IsEmpty(), t % 2 == 1);
  }
  EXPECT_EQ(graph_->Process(Timestamp(3), {}).status().code(), StatusCode::kInvalidArgument);
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Waiting, AStallIsTracedToItsRootCause) {
  script("relay").contract = ZeroOffset;
  WEFT_ASSERT_OK(Start("input_stream: ['a', 'b']\n relay: b -> c\n join: a c -> out", {"out"}));
  WEFT_ASSERT_OK(Add("a", {0, 1, 2, 3, 4}));
  WEFT_ASSERT_OK(Bound("b", 0));
  WEFT_ASSERT_OK(Idle());
  EXPECT_TRUE(graph_->IsStalled());
  EXPECT_THAT(graph_->Diagnose(),
              ::testing::StartsWith(
                  "node \"join\" waits for stream \"c\", whose bound is 0; 5 packets wait on \"a\" "
                  "(at 0 to 4).\n"
                  "node \"relay\" waits for stream \"b\", whose bound is 0.\n"
                  "graph input \"b\" is open at bound 0;"));
  WEFT_ASSERT_OK(Bound("b", 5));
  WEFT_ASSERT_OK(Idle());
  EXPECT_EQ(Noted("out").size(), 5);
  EXPECT_FALSE(graph_->IsStalled());
}

using Queues = ScriptedGraphTest;

constexpr char kJoinOnClose[] = R"(
    input_stream: "a"
    summary: a -> total
    join: a total -> out)";

TEST_F(Queues, AFullQueueThrottlesTheGraphInput) {
  WEFT_ASSERT_OK(Start("input_stream: 'a' max_queue_size: 2\n n: a -> out", {"out"}));
  graph_->Pause();
  WEFT_ASSERT_OK(Add("a", {1, 2}));
  EXPECT_THAT(graph_->AddPacketToInputStream("a", IntAt(3), kMoment),
              StatusIs(StatusCode::kDeadlineExceeded, HasSubstr("is full at 2 packets")));
  graph_->SetGraphInputStreamAddMode(CalculatorGraph::GraphInputStreamAddMode::ADD_IF_NOT_FULL);
  EXPECT_EQ(Add("a", {3}).code(), StatusCode::kUnavailable);
  graph_->Resume();
  WEFT_ASSERT_OK(Idle());
  WEFT_ASSERT_OK(Add("a", {3}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out").size(), 3);
}

TEST_F(Queues, GrowToResolveADeadlock) {
  script("summary").process = EmitNothing;
  WEFT_ASSERT_OK(Start(std::string("max_queue_size: 1") + kJoinOnClose, {"out"}));
  WEFT_ASSERT_OK(Add("a", {1, 2, 3, 4, 5}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out").size(), 5);
}

TEST_F(Queues, ReportADeadlockWhenAskedTo) {
  script("summary").process = EmitNothing;
  WEFT_ASSERT_OK(Start(std::string("max_queue_size: 2 report_deadlock: true") + kJoinOnClose));
  EXPECT_THAT(Add("a", {1, 2, 3}),
              StatusIs(StatusCode::kUnavailable,
                       HasSubstr("deadlock: the queue of \"a\" at node \"join\"")));
}

TEST_F(Queues, StopGrowingAtTheBudgetAndSayWhatTheyWaitFor) {
  script("summary").process = EmitNothing;
  options_.queue_budget.bytes = 64 << 20;
  WEFT_ASSERT_OK(Start(std::string("max_queue_size: 4") + kJoinOnClose));
  absl::Status status;
  int frames = 0;
  for (; status.ok() && frames < 200; frames += status.ok()) {
    status = graph_->AddPacketToInputStream(
        "a", MakePacket<std::vector<char>>(1 << 20).At(Timestamp(frames)), kPatience);
  }
  EXPECT_EQ(frames, 64);
  EXPECT_THAT(status, StatusIs(StatusCode::kResourceExhausted,
                               AllOf(HasSubstr("the queue of \"a\" at node \"join\""),
                                     HasSubstr("waits for stream \"total\""))));
}

TEST_F(Queues, TheBudgetAlsoStopsALoopThatNoSourceFeeds) {
  script("loop").open = script("loop").process = [next = std::make_shared<int>(0)](auto* cc) {
    cc->Outputs().Index(0).AddPacket(IntAt((*next)++));
    return absl::OkStatus();
  };
  options_.queue_budget.packets = 500;
  WEFT_ASSERT_OK(Start(R"(
      input_stream: "never"
      loop: again -> again | input_stream_info { back_edge: true }
      join: again never ->)"));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kResourceExhausted, HasSubstr("with 500 packets")));
}

class UnreadPoller : public ScriptedGraphTest {
 protected:
  absl::Status Offer10000Frames(int limit, WhenFull when_full) {
    options_.profile = true;
    options_.queue_budget.packets = 1000;
    script("source").process = CountTo(10'000);
    WEFT_RETURN_IF_ERROR(Load("source: -> out"));
    WEFT_ASSIGN_OR_RETURN(poller_, graph_->AddOutputStreamPoller("out"));
    poller_->SetMaxQueueSize(limit, when_full);
    WEFT_RETURN_IF_ERROR(graph_->StartRun());
    return Idle();
  }

  std::optional<OutputStreamPoller> poller_;
};

TEST_F(UnreadPoller, FailsAtTheBudgetByDefault) {
  EXPECT_THAT(Offer10000Frames(-1, {}),
              StatusIs(StatusCode::kResourceExhausted, HasSubstr("the poller of \"out\"")));
  EXPECT_EQ(poller_->QueueSize(), 1000);
}

TEST_F(UnreadPoller, BlocksAndIsNeverEnlarged) {
  WEFT_ASSERT_OK(Offer10000Frames(3, WhenFull::kBlock));
  EXPECT_EQ(poller_->QueueSize(), 3);
  EXPECT_THAT(graph_->Diagnose(), HasSubstr("poller of \"out\" is full at 3 packets, unread"));
  int count = 0;
  for (Packet packet; poller_->Next(&packet);) ++count;
  EXPECT_EQ(count, 10'000);
}

TEST_F(UnreadPoller, DropsTheOldest) {
  WEFT_ASSERT_OK(Offer10000Frames(3, WhenFull::kDropOldest));
  EXPECT_EQ(Show(*poller_->Next(kPatience)), "9997@9997");
  EXPECT_EQ(graph_->Profile().outputs.at(0).dropped, 9997);
}

TEST_F(UnreadPoller, FailsAtItsLimit) {
  EXPECT_THAT(Offer10000Frames(3, WhenFull::kFail),
              StatusIs(StatusCode::kResourceExhausted, HasSubstr("past its limit of 3")));
}

TEST_F(UnreadPoller, KeepsTheRunGoingWhileItHoldsPacketsBack) {
  options_.queue_budget.packets = 5;
  WEFT_ASSERT_OK(Load("input_stream: 'a'\n n: a -> out"));
  WEFT_ASSERT_OK_AND_ASSIGN(OutputStreamPoller poller, graph_->AddOutputStreamPoller("out"));
  poller.SetMaxQueueSize(100);
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {0, 1, 2, 3}));
  WEFT_ASSERT_OK(Idle());
  graph_->Pause();
  WEFT_ASSERT_OK(Add("a", {4, 5, 6}));
  graph_->Resume();
  WEFT_ASSERT_OK(graph_->CloseAllInputStreams());
  EXPECT_THAT(graph_->WaitUntilDone(kMoment),
              StatusIs(StatusCode::kDeadlineExceeded, HasSubstr("unread by the application")));
  int count = 0;
  for (Packet packet; poller.Next(&packet);) ++count;
  EXPECT_EQ(count, 7);
  WEFT_EXPECT_OK(Done());
}

TEST_F(Queues, TheBudgetAlsoStopsAddsFromACallback) {
  options_.queue_budget.packets = 10;
  WEFT_ASSERT_OK(Load("input_stream: ['a', 'b']\n n: b ->"));
  WEFT_ASSERT_OK(graph_->ObserveOutputStream("a", [this](const Packet&) -> absl::Status {
    for (int t = 0; t < 100; ++t) WEFT_RETURN_IF_ERROR(Add("b", {t}));
    return absl::OkStatus();
  }));
  WEFT_ASSERT_OK(graph_->StartRun());
  WEFT_ASSERT_OK(Add("a", {0}));
  EXPECT_THAT(Done(), StatusIs(StatusCode::kResourceExhausted, HasSubstr("with 10 packets")));
}

TEST_F(Waiting, ANodeThatStaysSilentIsBlamedForAStarvedPollerOrLoop) {
  script("silent").process = EmitNothing;
  script("limiter") = {
      .contract = [](auto* cc) { cc->SetInputStreamHandler("ImmediateInputStreamHandler"); },
      .process =
          [](auto* cc) { return cc->Inputs().Index(0).IsEmpty() ? EmitNothing(cc) : Forward(cc); }};
  for (const char* nodes : {"silent: a -> out",
                            "limiter: a DONE:out -> b | input_stream_info { tag_index: 'DONE' "
                            "back_edge: true }\n silent: b -> out"}) {
    graph_ = std::make_unique<CalculatorGraph>();
    WEFT_ASSERT_OK(Load(std::string("input_stream: 'a'\n") + nodes));
    WEFT_ASSERT_OK_AND_ASSIGN(OutputStreamPoller poller, graph_->AddOutputStreamPoller("out"));
    WEFT_ASSERT_OK(graph_->StartRun());
    WEFT_ASSERT_OK(Add("a", {1}));
    WEFT_ASSERT_OK(Idle());
    EXPECT_THAT(poller.Next(kMoment),
                StatusIs(StatusCode::kDeadlineExceeded,
                         HasSubstr("\"silent\" has had all its input up to 1, but has neither")));
  }
}

TEST_F(Waiting, ProcessAlsoWaitsForTheFrameToGoRoundALoop) {
  std::atomic<int> looped = 0;
  script("head").contract = [](auto* cc) {
    cc->SetInputStreamHandler("ImmediateInputStreamHandler");
  };
  script("head").process = [](auto* cc) {
    return cc->Inputs().Index(0).IsEmpty() ? EmitNothing(cc) : Forward(cc);
  };
  script("slow").process = [&](CalculatorContext* cc) {
    std::this_thread::sleep_for(kMoment);
    ++looped;
    return Forward(cc);
  };
  options_.threads = 2;
  WEFT_ASSERT_OK(Start(R"(input_stream: 'a' output_stream: 'out'
      head: a DONE:done -> out | input_stream_info { tag_index: 'DONE' back_edge: true }
      slow: out -> done)"));
  WEFT_ASSERT_OK(graph_->Process(Timestamp(0), {{"a", IntAt(0)}}, kPatience).status());
  EXPECT_EQ(looped, 1);
}

TEST_F(Threads, APausedRunThatFailsStillEnds) {
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out"));
  graph_->Pause();
  WEFT_ASSERT_OK(Add("a", {1}));
  EXPECT_FALSE(graph_->AddPacketToInputStream("a", MakePacket<int>(0)).ok());
  EXPECT_THAT(Done(), StatusIs(StatusCode::kFailedPrecondition, HasSubstr("cannot be at")));
}

TEST_F(Threads, AnExecutorThatThrowsFailsTheRun) {
  struct Refusing : Executor {
    void Schedule(std::function<void()> /*task*/) override { throw std::runtime_error("full"); }
  };
  WEFT_ASSERT_OK(graph_->SetExecutor("", std::make_shared<Refusing>()));
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a -> out"));
  EXPECT_THAT(Done().ToString(), AllOf(HasSubstr("refused a task"), HasSubstr("full")));
}

TEST_F(Queues, ALosslessRunAdmitsOnlyAFewTimestampsAtOnce) {
  std::atomic<int> finished = 0;
  script("last").process = [&](CalculatorContext* cc) {
    EXPECT_TRUE(cc->IsLossless());
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    ++finished;
    return absl::OkStatus();
  };
  options_ = {.threads = 2, .lossless = true};
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n first: a -> b\n second: b -> c\n last: c ->"));
  for (int t = 0; t < 100; ++t) {
    WEFT_ASSERT_OK(Add("a", {t}));
    ASSERT_LE(t + 1 - finished, 4);
  }
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Queues, ALosslessRunRefusesMoreThanTheChosenTimestamps) {
  std::latch may_go_on(1);
  script("n").process = [&](CalculatorContext* /*cc*/) {
    may_go_on.wait();
    return absl::OkStatus();
  };
  options_ = {.threads = 8, .lossless = true, .timestamps_in_flight = 2};
  WEFT_ASSERT_OK(Start("input_stream: 'a'\n n: a ->"));
  graph_->SetGraphInputStreamAddMode(CalculatorGraph::GraphInputStreamAddMode::ADD_IF_NOT_FULL);
  WEFT_EXPECT_OK(Add("a", {0, 1}));
  EXPECT_EQ(Add("a", {2}).code(), StatusCode::kUnavailable);
  may_go_on.count_down();
  WEFT_ASSERT_OK(Idle());
  WEFT_EXPECT_OK(Add("a", {2}));
  WEFT_EXPECT_OK(CloseAndWait());
}

TEST_F(Queues, ASourceThatCanWaitMakesTheRunLosslessAndStaysJustAhead) {
  std::atomic<int> finished = 0;
  int sent = 0;
  script("reader").contract = [](CalculatorContract* cc) { cc->SetLossless(true); };
  script("reader").process = [&, count = CountTo(100)](CalculatorContext* cc) {
    EXPECT_LE(sent++ - finished, 10);
    return count(cc);
  };
  script("last").process = [&](CalculatorContext* cc) {
    EXPECT_TRUE(cc->IsLossless());
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    ++finished;
    return absl::OkStatus();
  };
  options_.threads = 2;
  WEFT_ASSERT_OK(Start("reader: -> a\n last: a ->"));
  WEFT_EXPECT_OK(Done());
  EXPECT_EQ(finished, 100);
}

TEST_F(Queues, ALosslessRunStillFeedsANodeThatWaitsForLaterInput) {
  script("summary").process = EmitNothing;
  options_.lossless = true;
  WEFT_ASSERT_OK(Start(kJoinOnClose, {"out"}));
  for (int t = 0; t < 20; ++t) WEFT_ASSERT_OK(Add("a", {t}));
  WEFT_ASSERT_OK(CloseAndWait());
  EXPECT_EQ(Noted("out").size(), 20);
}

}  // namespace
}  // namespace weft
