// A video file as a stream of Images.

#ifndef WEFT_MEDIA_VIDEO_READER_H_
#define WEFT_MEDIA_VIDEO_READER_H_

#include <memory>
#include <string>

#include "weft/media/packet_io.h"

namespace weft::internal {

// Frames keep the file's timestamps. One that is not later than the frame before comes 1 us after.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenVideoReader(const std::string& path,
                                                              Pixels pixels);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_READER_H_
