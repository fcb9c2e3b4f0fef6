// Exchanging host tensors with NumPy, PyTorch and others, through DLPack.

#ifndef WEFT_FORMATS_DLPACK_H_
#define WEFT_FORMATS_DLPACK_H_

#include "weft/formats/tensor.h"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace weft {

// Shares the tensor's host copy, downloading it first if need be, in the form of DLPack 1. It is
// flagged read-only, and has strides. The consumer calls the deleter when it is done.
absl::StatusOr<DLManagedTensorVersioned*> ToDlpackVersioned(const Tensor& tensor);
// The same for a consumer that knows only DLPack 0, which has no flag to tell it not to write.
absl::StatusOr<DLManagedTensor*> ToDlpack(const Tensor& tensor);

// Each takes ownership, unless it fails, and never writes to the memory. It is shared if it is
// dense or only its rows are padded; any other strides are copied.
absl::StatusOr<Tensor> FromDlpackVersioned(DLManagedTensorVersioned* managed);
absl::StatusOr<Tensor> FromDlpack(DLManagedTensor* managed);

}  // namespace weft

#endif  // WEFT_FORMATS_DLPACK_H_
