// Cameras and network streams, as streams of Images.

#ifndef WEFT_MEDIA_VIDEO_LIVE_H_
#define WEFT_MEDIA_VIDEO_LIVE_H_

#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pixels.h"

namespace weft::internal {

struct CameraOptions {
  bool is_mirrored = false;
  bool is_small = false;  // 640 by 480 at 30 frames a second, or the camera's nearest to that.
};

// `device` is a Video4Linux one, such as /dev/video0. Frames are stamped with the time since the
// first one came.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenCamera(const std::string& device, Pixels pixels,
                                                         CameraOptions options);

// A file on a server is read as a local one is. A live stream's timestamps count from its first
// frame. The reader names itself by ShownName.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenUrl(const std::string& url, Pixels pixels);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_LIVE_H_
