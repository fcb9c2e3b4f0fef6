// A video file as a stream of Images.

#ifndef WEFT_MEDIA_VIDEO_READER_H_
#define WEFT_MEDIA_VIDEO_READER_H_

#include <memory>
#include <string>

#include "weft/media/packet_io.h"

namespace weft::internal {

inline constexpr char kAudioIsDropped[] = "its audio is dropped";  // One of a reader's warnings.

// Frames keep the file's timestamps. One that is not later than the frame before comes 1 us after,
// unless the file's clock has started again: time then runs on.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenVideoReader(const std::string& path,
                                                              Pixels pixels);

// The steady rate at which the file's frames would last as long as they do. What a file states is
// often not that, so this reads it through, without decoding. `nominal` if that cannot be done.
double MeanFrameRate(const std::string& path, double nominal);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_READER_H_
