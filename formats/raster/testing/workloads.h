// Random Raster jobs of the kinds that cameras and models bring, at any size.

#ifndef WEFT_FORMATS_RASTER_TESTING_WORKLOADS_H_
#define WEFT_FORMATS_RASTER_TESTING_WORKLOADS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "weft/formats/raster/ops.h"
#include "weft/formats/tensor.h"

namespace weft::internal::raster {

struct Workload {
  std::string name;
  std::vector<Op> ops;
  std::vector<Operand> inputs;
};

// Successive seeds take the kinds in turn. The larger of the inputs and the output has roughly
// `bytes` bytes. Half of the pictures have sides that are multiples of 16, and half have any sides.
Workload RandomWorkload(uint64_t seed, int64_t bytes);

// Any bits, unless the workload casts them.
std::vector<Tensor> RandomInputs(const Workload& work);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_TESTING_WORKLOADS_H_
