// What a video stream says of itself.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_VIDEO_STREAM_HEADER_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_VIDEO_STREAM_HEADER_H_

#include "weft/formats/video_header.h"

namespace mediapipe {
using ::weft::VideoHeader;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_VIDEO_STREAM_HEADER_H_
