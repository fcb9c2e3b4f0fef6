// The tests that every storage must pass. A storage inherits them with:
//
//   INSTANTIATE_TEST_SUITE_P(Metal, StorageContract, testing::Values(&MetalPlacement));

#ifndef WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_
#define WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "weft/formats/tensor.h"

namespace weft {

// The parameter opens the storage anew at each call.
class StorageContract : public ::testing::TestWithParam<Placement (*)()> {};

// Opens a tensor at any placement, and shows nothing of it.
struct OpaqueView {
  using Reader = Lease;
  using Writer = Lease;
  static const Placement& Locate(const Placement& placement) { return placement; }
};

// The helpers throw StatusError, which fails the test.

std::vector<uint8_t> RandomBytes(int64_t count, uint64_t seed);

// A uint8 tensor of rank 1, on the host.
Tensor TensorOf(const std::vector<uint8_t>& bytes);

// The same tensor, current at `placement` alone, so that reading it elsewhere moves it.
Tensor OnlyAt(const Placement& placement, Tensor tensor);

std::vector<uint8_t> BytesOf(const Tensor& tensor);

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_
