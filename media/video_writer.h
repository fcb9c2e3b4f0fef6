// A stream of pictures as a video file.

#ifndef WEFT_MEDIA_VIDEO_WRITER_H_
#define WEFT_MEDIA_VIDEO_WRITER_H_

#include <memory>
#include <string>

#include "weft/media/packet_io.h"
#include "weft/media/staging.h"

namespace weft::internal {

// Each packet is one frame, at its timestamp. The extension chooses the container and its usual
// codec. `source` gives the clock, and is read again by Finish() for the last frame's duration.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenVideoWriter(const std::string& path,
                                                              OutputStaging& staging,
                                                              const StreamInfo& source);

struct SteadyVideo {
  std::string codec;  // A four-character code, such as "avc1".
  double frames_per_second = 0;
  std::string audio_path;  // A file whose sound track is copied in, or "".
};

// Each packet is the next frame, whatever its timestamp. `path` may also be an .avi or an .m4v.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenSteadyVideoWriter(const std::string& path,
                                                                    OutputStaging& staging,
                                                                    const SteadyVideo& video);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_WRITER_H_
