// What a graph uses of memory while it runs, and of the CPU while it does not.

#include <malloc.h>
#include <pthread.h>

#include <filesystem>
#include <fstream>

#include "gtest/gtest.h"
#include "weft/framework/verification/trial.h"

namespace weft::verification {
namespace {

// A fan-out and a join that needs bounds. "out" gets every tenth packet of "all".
constexpr char kDiamond[] = R"(
  node { calculator: "ThinningCalculator" input_stream: "all" output_stream: "some" }
  node { calculator: "ThinningCalculator" input_stream: ["all", "some"] output_stream: "out" })";

// Sanitizer builds ask for fewer.
int64_t SoakPackets() {
  const char* chosen = std::getenv("WEFT_SOAK_PACKETS");
  return chosen != nullptr ? std::stoll(chosen) : 10'000'000;
}

// Zero under a sanitizer, which has its own allocator.
int64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Resources, MemoryStaysFlat) {
  const int64_t packets = SoakPackets();
  CalculatorGraph graph(*ParseGraph(std::string(kDiamond) + R"(
      num_threads: 2
      node { calculator: "CountingCalculator" input_side_packet: "count" output_stream: "all" })"));
  int64_t received = 0;
  int64_t most_payloads = 0;
  std::vector<int64_t> heap;
  heap.reserve(100);
  const auto sample = [&](const Packet& /*packet*/) {
    most_payloads = std::max(most_payloads, Alive::count.load());
    if (++received % (packets / 1000) == 0) heap.push_back(HeapBytes());
    return absl::OkStatus();
  };
  ASSERT_EQ(graph.ObserveOutputStream("out", sample), absl::OkStatus());
  ASSERT_EQ(graph.Run({{"count", MakePacket<int64_t>(packets)}}), absl::OkStatus());

  ASSERT_EQ(received, packets / 10);
  EXPECT_LT(most_payloads, 500);  // Four queues of 100.
  EXPECT_LT(std::ranges::max(heap) - heap.front(), 64 << 10);
}

// The state and the context switches of each thread whose name starts with "weft/".
std::map<std::string, std::string> ThreadActivity() {
  std::map<std::string, std::string> activity;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(thread.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.starts_with("Name:\tweft/")) continue;
    while (std::getline(status, line)) {
      if (line.starts_with("State:") || line.find("ctxt_switches:") != std::string::npos) {
        activity[thread.path()] += line + " ";
      }
    }
  }
  return activity;
}

// Threads may take a while to lie down, but one that polls or spins never gets through a window.
testing::AssertionResult AllSleep(size_t fewest_threads) {
  for (const Deadline deadline = kPatience;;) {
    const auto before = ThreadActivity();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    const auto after = ThreadActivity();
    const bool asleep = std::ranges::all_of(
        after, [](const auto& thread) { return thread.second.starts_with("State:\tS"); });
    if (asleep && after == before && after.size() >= fewest_threads) {
      return testing::AssertionSuccess();
    }
    if (deadline.HasPassed()) {
      return testing::AssertionFailure()
             << testing::PrintToString(before) << " became " << testing::PrintToString(after);
    }
  }
}

TEST(Resources, AnIdleGraphAndItsWaitersAreNeverWoken) {
  CalculatorGraph graph(*ParseGraph(std::string(kDiamond) + "num_threads: 8 input_stream: 'all'"));
  OutputStreamPoller poller = *graph.AddOutputStreamPoller("out");
  ASSERT_EQ(graph.StartRun(), absl::OkStatus());
  const std::jthread reader([&] {
    pthread_setname_np(pthread_self(), "weft/reader");
    for (Packet packet; poller.Next(&packet);) {
    }
  });
  const std::jthread waiter([&] {
    pthread_setname_np(pthread_self(), "weft/waiter");
    EXPECT_EQ(graph.WaitUntilDone(), absl::OkStatus());
  });
  constexpr size_t kWaitersAndAWorker = 3;
  int64_t time = 0;
  const auto add = [&](int count) {
    while (count-- > 0) {
      EXPECT_EQ(graph.AddPacketToInputStream("all", MakeValue(0).At(Timestamp(time++))),
                absl::OkStatus());
    }
  };

  add(5000);  // Enough quick calls to set a worker napping.
  EXPECT_TRUE(AllSleep(kWaitersAndAWorker)) << "with nothing to do";
  graph.Pause();
  add(10);
  EXPECT_TRUE(AllSleep(kWaitersAndAWorker)) << "while paused";
  graph.Resume();
  EXPECT_EQ(graph.CloseAllInputStreams(), absl::OkStatus());
}

}  // namespace
}  // namespace weft::verification
