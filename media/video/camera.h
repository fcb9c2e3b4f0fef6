// A camera as a stream of Images.

#ifndef WEFT_MEDIA_VIDEO_CAMERA_H_
#define WEFT_MEDIA_VIDEO_CAMERA_H_

#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pixels.h"

namespace weft::internal {

enum class CameraMode { kAsItIs, k640x480At30 };

// `device` is a Video4Linux one, such as /dev/video0. Frames are mirrored, and stamped with the
// time since the first one came. A camera that lacks the mode takes its nearest.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenCamera(const std::string& device, Pixels pixels,
                                                         CameraMode mode);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_CAMERA_H_
