// Still pictures. The writers fit WriteItem in items.h.

#ifndef WEFT_MEDIA_PICTURE_H_
#define WEFT_MEDIA_PICTURE_H_

#include <string>

#include "weft/media/packet_io.h"

namespace weft::internal {

// An upright Image. Of a file that holds several pictures, the first.
absl::StatusOr<Packet> ReadPicture(const std::string& path, Pixels pixels);

// Keeps every bit.
absl::Status WritePng(const Packet& packet, const std::string& path);

// Drops alpha, and keeps 8 bits.
absl::Status WriteJpeg(const Packet& packet, const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURE_H_
