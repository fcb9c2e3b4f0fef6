// Brings tensors to the host for a caller that must not block on the device.

#ifndef WEFT_GPU_STORAGE_DOWNLOADS_H_
#define WEFT_GPU_STORAGE_DOWNLOADS_H_

#include <span>

#include "weft/formats/tensor.h"

namespace weft::internal {

// Starts the downloads of those that are at home on a device. Returns whether they are known to
// have arrived. With `may_spin`, it gives a hardware GPU a moment for that: see SpinUntil.
absl::StatusOr<bool> StartDownloads(std::span<const Tensor> tensors, bool may_spin);

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_DOWNLOADS_H_
