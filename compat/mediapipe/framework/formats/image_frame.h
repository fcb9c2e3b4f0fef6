// A picture in host memory.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_H_

#include <memory>

#include "mediapipe/framework/packet.h"
#include "weft/formats/image_frame.h"

namespace mediapipe {

using ::weft::ImageFrame;
using ImageFrameSharedPtr = std::shared_ptr<ImageFrame>;

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_H_
