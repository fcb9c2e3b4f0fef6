// Exchanging host tensors with NumPy, PyTorch and others, through DLPack.

#ifndef WEFT_FORMATS_DLPACK_H_
#define WEFT_FORMATS_DLPACK_H_

#include "weft/formats/tensor.h"

struct DLManagedTensor;

namespace weft {

// Shares the tensor's host copy, downloading it first if need be. The consumer must not write to
// it, and calls the deleter when it is done.
absl::StatusOr<DLManagedTensor*> ToDlpack(const Tensor& tensor);

// Takes ownership, unless it fails, and never writes to the memory. It is shared if it is dense or
// only its rows are padded; any other strides are copied.
absl::StatusOr<Tensor> FromDlpack(DLManagedTensor* managed);

}  // namespace weft

#endif  // WEFT_FORMATS_DLPACK_H_
