// How every benchmark here takes its times.

#ifndef WEFT_BENCHMARKS_TIMING_H_
#define WEFT_BENCHMARKS_TIMING_H_

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"

namespace weft::internal {

// Returns the seconds that its timed part took.
using TimedJob = std::function<double()>;

inline double SecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Of nine runs each, in turns, after one that warms them up.
inline std::vector<double> InterleavedMedians(const std::vector<TimedJob>& jobs) {
  constexpr int kRuns = 9;
  for (const TimedJob& job : jobs) job();
  std::vector<std::array<double, kRuns>> times(jobs.size());
  for (int run = 0; run < kRuns; ++run) {
    for (size_t i = 0; i < jobs.size(); ++i) times[i][run] = jobs[i]();
  }
  std::vector<double> medians;
  for (auto& runs : times) {
    std::ranges::sort(runs);
    medians.push_back(runs[kRuns / 2]);
  }
  return medians;
}

// Registers a benchmark that takes its own times, and so runs once.
void AddBenchmark(const std::string& name, benchmark::TimeUnit unit,
                  std::function<void(benchmark::State&)> measure);

}  // namespace weft::internal

#endif  // WEFT_BENCHMARKS_TIMING_H_
