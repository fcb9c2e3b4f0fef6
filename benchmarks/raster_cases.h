// What raster_benchmark times.

#ifndef WEFT_BENCHMARKS_RASTER_CASES_H_
#define WEFT_BENCHMARKS_RASTER_CASES_H_

#include <cstdint>
#include <vector>

#include "weft/formats/raster/testing/workloads.h"

namespace weft::internal::raster {

std::vector<Workload> CpuCases();

// The `small` ones suit a software driver, which is slow and binds little memory at once.
std::vector<Workload> GpuCases(bool small);

// Work on one picture, and the fixed cost of a tiny tensor.
std::vector<Workload> ExtraCases();

// Of 2 to 32 MiB, or if `large` of 16 to 128 MiB. Each seed gives other cases.
std::vector<Workload> RandomCases(uint64_t seed, bool large);

}  // namespace weft::internal::raster

#endif  // WEFT_BENCHMARKS_RASTER_CASES_H_
