// Times Raster beside a plain copy of its output's bytes, on the CPU, GL and OpenCL. The counter
// `of_copy` is the copy's time over Raster's: medians of nine interleaved runs, after a warm-up.

#include <algorithm>
#include <cmath>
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
absl::Status CheckOutput(const Case& test, const std::vector<Tensor>& inputs,
                         const Tensor& output) {
  WEFT_ASSIGN_OR_RETURN(const Tensor expected,
                        output.home().on_host() ? RunNaively(test.ops, inputs)
                                                : Runner(test.ops).Run(inputs, Placement::Host()));
  const std::string difference = Difference(output, expected);
  if (difference.empty()) return absl::OkStatus();
  return DataLoss() << "wrong output: " << difference;
}

absl::StatusOr<Timing> Measure(const Case& test, const Placement& where) {
  const auto is_cast = [](const Op& op) { return std::holds_alternative<Cast>(op); };
  const Values values = std::ranges::any_of(test.ops, is_cast) ? Values::kFinite : Values::kAnyBits;
  std::vector<Tensor> inputs(test.input_count);
  for (int i = 0; i < test.input_count; ++i) {
    WEFT_ASSIGN_OR_RETURN(
        inputs[i], RandomTensor(test.input.type, test.input.shape, i, values).WithHome(where));
  }
  Runner runner(test.ops);
  WEFT_ASSIGN_OR_RETURN(const Tensor output, runner.Run(inputs, where));
  WEFT_RETURN_IF_ERROR(CheckOutput(test, inputs, output));

  WEFT_ASSIGN_OR_RETURN(std::vector<Job> jobs, PlainCopies(output));
  jobs.emplace_back([&] { return runner.Run(inputs, where).status(); });
  Device* const device = where.on_host() ? nullptr : Storages::Of(where)->device().get();
  WEFT_ASSIGN_OR_RETURN(const std::vector<double> medians,
                        MedianSeconds(jobs, RepeatsFor(output.bytes(), device), device));
  return Timing{medians.back(), *std::min_element(medians.begin(), medians.end() - 1),
                output.bytes()};
}

class Suite {
 public:
  // Names the cases "GROUP/NAME/TYPE/SHAPE".
  void Add(const std::string& group, const std::vector<Case>& cases, const Placement& where) {
    for (const Case& test : cases) {
      const std::string name =
          absl::StrCat(group, "/", test.name, "/", std::string(ElementTypeName(test.input.type)),
                       "/", absl::StrJoin(test.input.shape.dims, "x"));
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
  void Run(benchmark::State& state, const std::string& group, const Case& test,
           const Placement& where) {
    const absl::StatusOr<Timing> timing = Measure(test, where);
    if (!timing.ok()) {
      failed_ = true;
      return state.SkipWithError(timing.status().ToString().c_str());
    }
    while (state.KeepRunning()) state.SetIterationTime(timing->raster);
    state.counters["of_copy"] = shares_[group].emplace_back(timing->copy / timing->raster);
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
