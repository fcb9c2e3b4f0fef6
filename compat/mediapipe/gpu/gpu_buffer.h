// The picture type of GPU ports, for sources that only name it.

#ifndef WEFT_COMPAT_MEDIAPIPE_GPU_GPU_BUFFER_H_
#define WEFT_COMPAT_MEDIAPIPE_GPU_GPU_BUFFER_H_

#include "mediapipe/framework/formats/image.h"
#include "weft/formats/gpu_buffer.h"

namespace mediapipe {
using ::weft::GpuBuffer;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_GPU_GPU_BUFFER_H_
