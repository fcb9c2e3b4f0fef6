// Making and reading tensors in tests.

#ifndef WEFT_FORMATS_TESTING_TENSORS_H_
#define WEFT_FORMATS_TESTING_TENSORS_H_

#include <cstdint>
#include <vector>

#include "weft/formats/tensor.h"

namespace weft {

// Opens a tensor at any placement, and shows nothing of it.
struct OpaqueView {
  using Reader = Lease;
  using Writer = Lease;
  static Placement Locate(const Placement& placement) { return placement; }
};

// The helpers throw StatusError, which fails the test.

std::vector<uint8_t> RandomBytes(int64_t count, uint64_t seed);

// A uint8 tensor of rank 1, on the host.
Tensor TensorOf(const std::vector<uint8_t>& bytes);

// The same tensor, current at `placement` alone, so that reading it elsewhere moves it.
Tensor OnlyAt(const Placement& placement, Tensor tensor);

std::vector<uint8_t> ReadBytes(const Tensor& tensor);

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_TENSORS_H_
