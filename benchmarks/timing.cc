#include "weft/benchmarks/timing.h"

#include <utility>

namespace weft::internal {

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
void AddBenchmark(const std::string& name, benchmark::TimeUnit unit,
                  std::function<void(benchmark::State&)> measure) {
  benchmark::RegisterBenchmark(name.c_str(), std::move(measure))
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(unit);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace weft::internal
