// What the scheduler costs, beside oneTBB's flow graph and GStreamer. Every figure comes from the
// medians of nine interleaved runs.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <new>
#include <thread>
#include <vector>

#include "benchmark/benchmark.h"
#include "weft/benchmarks/timing.h"
#include "weft/benchmarks/trivial_graphs.h"

namespace {
std::atomic<bool> counts_allocations = false;
std::atomic<int64_t> allocations = 0;
}  // namespace

void* operator new(size_t size) {
  if (counts_allocations.load(std::memory_order_relaxed)) ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}

namespace weft::internal {
namespace {

using Runner = void (*)(const Workload&);
using Contender = std::pair<Runner, Workload>;

// In nanoseconds. The first contender's is the benchmark's time.
std::vector<double> MedianTimes(benchmark::State& state, const std::vector<Contender>& contenders) {
  std::vector<TimedJob> jobs;
  jobs.reserve(contenders.size());
  for (const Contender& each : contenders) {
    jobs.emplace_back([&each] { return 1e9 * SecondsOf([&] { each.first(each.second); }); });
  }
  std::vector<double> medians = InterleavedMedians(jobs);
  while (state.KeepRunning()) state.SetIterationTime(medians[0] / 1e9);
  return medians;
}

Workload With(Workload workload, const std::function<void(Workload&)>& change) {
  change(workload);
  return workload;
}

void BesideTbb(benchmark::State& state, const Workload& workload) {
  const auto ns = MedianTimes(state, {{RunOnWeft, workload}, {RunOnTbb, workload}});
  state.counters["ns_per_hop"] = ns[0] / workload.Hops();
  state.counters["tbb_ns_per_hop"] = ns[1] / workload.Hops();
  state.counters["of_tbb"] = ns[0] / ns[1];
}

void BesideGStreamer(benchmark::State& state, const Workload& workload) {
  const Workload start_only = With(workload, [](Workload& w) { w.packets = 1; });
  const auto ns = MedianTimes(
      state, {{RunOnWeft, workload}, {RunOnGStreamer, workload}, {RunOnGStreamer, start_only}});
  state.counters["ns_per_hop"] = ns[0] / workload.Hops();
  state.counters["gstreamer_ns_per_hop"] = (ns[1] - ns[2]) / workload.Hops();
  state.counters["of_gstreamer"] = ns[0] / (ns[1] - ns[2]);
}

void BesideOneThread(benchmark::State& state, const Workload& workload) {
  const Workload alone = With(workload, [](Workload& w) { w.threads = 1; });
  const auto ns = MedianTimes(
      state, {{RunOnWeft, workload}, {RunOnWeft, alone}, {RunOnTbb, workload}, {RunOnTbb, alone}});
  state.counters["speed_up"] = ns[1] / ns[0];
  state.counters["tbb_speed_up"] = ns[3] / ns[2];
}

// From building the config to the end of a run with one packet.
void StartUp(benchmark::State& state, const Workload& workload) {
  state.counters["ns_per_node"] = MedianTimes(state, {{RunOnWeft, workload}})[0] / workload.nodes;
}

// What twice the packets cost in allocations, less the one that makes each packet.
void Allocations(benchmark::State& state, const Workload& workload) {
  const auto count = [](const Workload& counted) {
    allocations = 0;
    counts_allocations = true;
    RunOnWeft(counted);
    counts_allocations = false;
    return allocations - counted.packets;
  };
  for ([[maybe_unused]] const auto iteration : state) {
    const int64_t extra =
        count(With(workload, [](Workload& w) { w.packets *= 2; })) - count(workload);
    state.counters["allocations_per_hop"] = static_cast<double>(extra) / workload.Hops();
  }
}

void Add(const std::string& name, void (*measure)(benchmark::State&, const Workload&),
         const Workload& workload) {
  AddBenchmark("runtime/" + name, benchmark::kMillisecond,
               [=](auto& state) { measure(state, workload); });
}

void AddAll() {
  const Workload chain;
  const Workload fan_out{.topology = Topology::kFanOut, .nodes = 8};
  const Workload fed{.fed_by_application = true};
  Add("chain", BesideTbb, chain);
  Add("fan_out", BesideTbb, fan_out);
  Add("chain_fed_by_application", BesideTbb, fed);
  Add("gstreamer_chain", BesideGStreamer, chain);
  Add("allocations/chain", Allocations, chain);
  Add("allocations/fan_out", Allocations, fan_out);

  for (unsigned threads = 2; threads <= std::max(2U, std::thread::hardware_concurrency());
       threads *= 2) {
    const auto add = [threads](const std::string& name, Workload workload) {
      workload.threads = static_cast<int>(threads);
      Add("threads:" + std::to_string(threads) + "/" + name, BesideOneThread, workload);
    };
    add("chain", chain);
    add("fan_out", fan_out);
    add("chain_fed_by_application", fed);
    add("chain_of_1ms", {.nodes = static_cast<int>(2 * threads),
                         .packets = 100,
                         .work = std::chrono::milliseconds(1)});
  }
  for (const int nodes : {100, 1'000, 10'000, 99'998}) {  // With source and sink, the limit.
    Add("start_up/" + std::to_string(nodes), StartUp, {.nodes = nodes, .packets = 1});
  }
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  weft::internal::AddAll();
  benchmark::RunSpecifiedBenchmarks();
}
