// Each operation in plain loops. They fold constants, and are what the GPU's kernels are tested
// against.

#ifndef WEFT_MODELS_NETWORK_EVALUATE_H_
#define WEFT_MODELS_NETWORK_EVALUATE_H_

#include <span>
#include <vector>

#include "weft/models/network/network.h"

namespace weft::internal::network {

struct Array {
  Extents extents;
  const float* elements;  // Row by row.
};

// `extents` is what ResultExtents gave.
void Evaluate(const Operation& operation, std::span<const Array> inputs, const Extents& extents,
              float* result);

// About how many elements that reads.
int64_t EvaluationCost(const Operation& operation, std::span<const Extents> inputs,
                       const Extents& extents);

// The elements of each output, given those of each input.
std::vector<std::vector<float>> Evaluate(const Network& network,
                                         std::span<const std::vector<float>> inputs);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_EVALUATE_H_
