// Raster's ops by their definitions, one element at a time. Shares no code with the planner or the
// executors, which are tested against it.

#ifndef WEFT_FORMATS_RASTER_TESTING_NAIVE_H_
#define WEFT_FORMATS_RASTER_TESTING_NAIVE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "weft/formats/raster/ops.h"
#include "weft/formats/tensor.h"

namespace weft::internal::raster {

// The ops must be valid for the inputs. A `rearrange` takes a tensor that is not empty, and has
// names of one letter and parentheses around every axis.
Tensor RunNaively(std::span<const Op> ops, std::vector<Tensor> inputs);

// Stores `value` as a cast would.
void StoreNaively(long double value, ElementType type, std::byte* element);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_TESTING_NAIVE_H_
