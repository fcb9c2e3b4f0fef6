// Making and reading tensors in tests.

#ifndef WEFT_FORMATS_TESTING_TENSORS_H_
#define WEFT_FORMATS_TESTING_TENSORS_H_

#include <cstdint>
#include <vector>

#include "weft/formats/tensor.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {

using internal::ValueOrThrow;

// The helpers throw StatusError, which fails the test.

std::vector<uint8_t> RandomBytes(int64_t count, uint64_t seed);

// A uint8 tensor of rank 1, on the host.
Tensor TensorOf(const std::vector<uint8_t>& bytes);

// Any bits at all, NaNs included, but for 0 or 1 in a bool.
Tensor TensorOfRandomBytes(ElementType type, const Shape& shape);

// The same tensor, current at `placement` alone, so that reading it elsewhere moves it.
Tensor OnlyAt(const Placement& placement, Tensor tensor);

std::vector<uint8_t> ReadBytes(const Tensor& tensor);

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_TENSORS_H_
