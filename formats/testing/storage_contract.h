// The tests that every storage must pass. A storage inherits them with:
//
//   INSTANTIATE_TEST_SUITE_P(Metal, StorageContract, testing::Values(&MetalPlacement));

#ifndef WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_
#define WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_

#include "gtest/gtest.h"
#include "weft/formats/testing/tensors.h"

namespace weft {

// The parameter opens the storage anew at each call.
class StorageContract : public ::testing::TestWithParam<Placement (*)()> {};

}  // namespace weft

#endif  // WEFT_FORMATS_TESTING_STORAGE_CONTRACT_H_
