// Times Raster beside a plain copy of its output's bytes, on the CPU, GL and OpenCL. The counter
// `of_copy` is the copy's time over Raster's: medians of nine interleaved runs, after a warm-up.
// `of_like_copy` allows for an op that must read more than it writes.
// WEFT_SEED chooses the cases in the groups `random/...`.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "benchmark/benchmark.h"
#include "weft/benchmarks/plain_copy.h"
#include "weft/benchmarks/raster_cases.h"
#include "weft/benchmarks/timing.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/formats/raster/planner.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/gpu/gpu.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal::raster {
namespace {

struct Timing {
  double raster = 0;  // In seconds.
  double copy = 0;
  int64_t bytes = 0;
  double traffic = 1;  // What the op must read and write, as a multiple of what the copy does.
};

// Per job. A GPU's queue is empty before and after.
absl::StatusOr<std::vector<double>> MedianSeconds(const std::vector<Job>& jobs, int repeats,
                                                  Device* device) {
  absl::Status status;
  const auto repeat = [&](const Job& job) {
    for (int i = 0; i < repeats; ++i) status.Update(job());
    if (device != nullptr) status.Update(device->WaitUntilIdle());
  };
  std::vector<TimedJob> timed;
  timed.reserve(jobs.size());
  for (const Job& job : jobs) {
    timed.emplace_back([&] { return SecondsOf([&] { repeat(job); }) / repeats; });
  }
  std::vector<double> medians = InterleavedMedians(timed);
  WEFT_RETURN_IF_ERROR(status);
  return medians;
}

// Enough that neither the clock nor the wait for a real GPU shows in the time.
int RepeatsFor(int64_t bytes, const Device* device) {
  if (bytes < 64 << 10) return 200;
  return device != nullptr && !device->info().software ? 20 : 1;
}

// The CPU is checked against the naive loop, and a GPU, whose cases are too large for that, against
// the CPU.
absl::Status CheckOutput(const Workload& test, const std::vector<Tensor>& inputs,
                         const Tensor& output) {
  WEFT_ASSIGN_OR_RETURN(const Tensor expected,
                        output.home().on_host() ? RunNaively(test.ops, inputs)
                                                : Runner(test.ops).Run(inputs, Placement::Host()));
  const std::string difference = Difference(output, expected);
  if (difference.empty()) return absl::OkStatus();
  return DataLoss() << "wrong output: " << difference;
}

// Memory comes in whole cache lines, so what lies in short gaps between the elements counts too.
int64_t BytesRead(const Plan& plan) {
  if (plan.passes.empty()) return 0;
  const Pass& pass = plan.passes.front();
  int64_t total = 0;
  for (Region region : pass.regions) {
    if (region.is_fill()) continue;
    const auto step = [&](const Loop& loop) {
      return std::abs(loop.stride.src) * ElementSize(pass.source_type);
    };
    std::ranges::sort(region.loops, {}, step);
    int64_t bytes = ElementSize(pass.source_type);
    for (const Loop& loop : region.loops) {
      bytes = step(loop) < bytes + 64 ? bytes + step(loop) * (loop.size - 1) : bytes * loop.size;
    }
    total += bytes;
  }
  return total;
}

absl::StatusOr<Timing> Measure(const Workload& test, const Placement& where) {
  std::vector<Tensor> inputs = RandomInputs(test);
  for (Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(input, input.WithHome(where));
  }
  Runner runner(test.ops);
  WEFT_ASSIGN_OR_RETURN(const Tensor output, runner.Run(inputs, where));

  WEFT_RETURN_IF_ERROR(CheckOutput(test, inputs, output));

  WEFT_ASSIGN_OR_RETURN(std::vector<Job> jobs, PlainCopies(output));
  jobs.emplace_back([&] { return runner.Run(inputs, where).status(); });
  Device* const device = where.on_host() ? nullptr : Storages::Of(where)->device().get();
  WEFT_ASSIGN_OR_RETURN(const std::vector<double> medians,
                        MedianSeconds(jobs, RepeatsFor(output.bytes(), device), device));
  const double copy = *std::min_element(medians.begin(), medians.end() - 1);
  const double read = BytesRead(MakePlan(test.ops, test.inputs).value());
  return Timing{medians.back(), copy, output.bytes(),
                std::max(1.0, (read / output.bytes() + 1) / 2)};
}

uint64_t Seed() {
  const char* const text = std::getenv("WEFT_SEED");
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

class Suite {
 public:
  // Names the cases "GROUP/NAME/TYPE/SHAPE".
  void Add(const std::string& group, const std::vector<Workload>& cases, const Placement& where) {
    for (const Workload& test : cases) {
      const std::string name = absl::StrCat(group, "/", test.name, "/",
                                            std::string(ElementTypeName(test.inputs[0].type)), "/",
                                            absl::StrJoin(test.inputs[0].shape.dims, "x"));
      const auto run = [=, this](benchmark::State& state) { Run(state, group, test, where); };
      AddBenchmark(name, benchmark::kMicrosecond, run);
    }
  }

  void AddGpu(const std::string& group, GpuApi api, Gpu& gpu) {
    const absl::StatusOr<Placement> where = gpu.GetPlacement(api);
    if (!where.ok())
      return benchmark::AddCustomContext(group, std::string(where.status().message()));
    const DeviceInfo& device = Storages::Of(*where)->device()->info();
    benchmark::AddCustomContext(group, (std::ostringstream() << device).str());
    Add(group, GpuCases(/*small=*/device.software), *where);
    Add("extra/" + group, ExtraCases(), *where);
    if (!device.software) Add("random/" + group, RandomCases(Seed(), /*large=*/true), *where);
  }

  void PrintSummary() const {
    for (const auto& [group, shares] : shares_) {
      if (group.starts_with("extra")) continue;
      const double product = std::reduce(shares.begin(), shares.end(), 1.0, std::multiplies());
      std::cerr << absl::StrFormat("%s: %.2f of a plain copy (geometric mean of %d), least %.2f\n",
                                   group, std::pow(product, 1.0 / shares.size()), shares.size(),
                                   std::ranges::min(shares));
    }
  }

  bool failed() const { return failed_; }

 private:
  void Run(benchmark::State& state, const std::string& group, const Workload& test,
           const Placement& where) {
    const absl::StatusOr<Timing> timing = Measure(test, where);
    if (!timing.ok()) {
      failed_ = true;
      return state.SkipWithError(timing.status().ToString().c_str());
    }
    while (state.KeepRunning()) state.SetIterationTime(timing->raster);
    const double share = timing->copy / timing->raster;
    state.counters["of_copy"] = shares_[group].emplace_back(share);
    state.counters["of_like_copy"] = share * timing->traffic;
    if (group.starts_with("random"))
      shares_[group + ", beside as much traffic"].push_back(share * timing->traffic);
    state.counters["copy_us"] = timing->copy * 1e6;
    state.counters["GB_per_s"] = timing->bytes / timing->raster / 1e9;  // Of output.
  }

  std::map<std::string, std::vector<double>> shares_;
  bool failed_ = false;
};

int Main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const std::shared_ptr<Gpu> gpu = Gpu::Create().value();
  Suite suite;
  suite.Add("cpu", CpuCases(), Placement::Host());
  suite.Add("extra/cpu", ExtraCases(), Placement::Host());
  suite.Add("random/cpu", RandomCases(Seed(), /*large=*/false), Placement::Host());
  suite.AddGpu("gl", GpuApi::kGl, *gpu);
  suite.AddGpu("cl", GpuApi::kCl, *gpu);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // They hold the devices, which must close before exit.
  suite.PrintSummary();
  return suite.failed() ? 1 : 0;
}

}  // namespace
}  // namespace weft::internal::raster

int main(int argc, char** argv) { return weft::internal::raster::Main(argc, argv); }
