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
                                                              Staging& staging,
                                                              const StreamInfo& source);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_WRITER_H_
