// What raster_benchmark times.

#ifndef WEFT_BENCHMARKS_RASTER_CASES_H_
#define WEFT_BENCHMARKS_RASTER_CASES_H_

#include <string>
#include <vector>

#include "weft/formats/raster/ops.h"

namespace weft::internal::raster {

struct Case {
  std::string name;
  std::vector<Op> ops;
  Operand input;
  int input_count = 1;
};

std::vector<Case> CpuCases();

// The `small` ones suit a software driver, which is slow and binds little memory at once.
std::vector<Case> GpuCases(bool small);

// Work on one picture, and the fixed cost of a tiny tensor.
std::vector<Case> ExtraCases();

}  // namespace weft::internal::raster

#endif  // WEFT_BENCHMARKS_RASTER_CASES_H_
