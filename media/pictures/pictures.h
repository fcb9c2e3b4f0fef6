// Reading and writing pictures. The writers fit WriteItem in items.h.

#ifndef WEFT_MEDIA_PICTURES_PICTURES_H_
#define WEFT_MEDIA_PICTURES_PICTURES_H_

#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pixels.h"

namespace weft::internal {

// Keeps libvips from loading all its optional modules as it starts, which takes longer than reading
// most pictures. Those that a file needs are still loaded. It sets an environment variable, so it
// is for a program's main function, before any thread is started.
void LoadPictureModulesOnDemand();

// The file's main picture, as an upright Image in sRGB.
absl::StatusOr<Packet> ReadPicture(const std::string& path, Pixels pixels);

// Likewise, but every frame of an animated GIF or WebP, each at its own time.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenAnimationReader(const std::string& path,
                                                                  Pixels pixels);

// Keeps every bit.
absl::Status WritePng(const Packet& packet, const std::string& path);

// Keeps 8 bits, and lays what is transparent over white.
absl::Status WriteJpeg(const Packet& packet, const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_PICTURES_H_
