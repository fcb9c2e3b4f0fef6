// From YUV to RGB on a GPU.

#ifndef WEFT_GPU_STORAGE_YUV_KERNEL_H_
#define WEFT_GPU_STORAGE_YUV_KERNEL_H_

#include <memory>

#include "weft/formats/memory/yuv_storage.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {

// Queues the conversion into a dense buffer, after uploading the planes if the device lacks them.
absl::StatusOr<std::shared_ptr<Buffer>> ConvertYuv(YuvAllocation& yuv, Storages& storages);

}  // namespace weft::internal

#endif  // WEFT_GPU_STORAGE_YUV_KERNEL_H_
