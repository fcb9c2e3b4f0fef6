// Files as streams of packets. The extension, in any case, chooses the format: see docs/files.md.

#ifndef WEFT_MEDIA_FILES_H_
#define WEFT_MEDIA_FILES_H_

#include <memory>
#include <string>

#include "weft/media/packet_io.h"
#include "weft/media/staging.h"

namespace weft::internal {

absl::StatusOr<std::unique_ptr<PacketReader>> OpenReader(const std::string& path);

// As OpenReader, but only for pictures and videos. A name that is no picture's is a video's.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenImageReader(const std::string& path,
                                                              Pixels pixels);

// Nothing appears at `path` until `staging` is committed. A video keeps the clock of `source`, the
// input that its frames come from. Both must outlive the writer.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWriter(const std::string& path,
                                                         OutputStaging& staging,
                                                         const StreamInfo* source = nullptr);

// Whether the two may name one file: through links, or as an item of a sequence.
bool Overlap(const std::string& a, const std::string& b);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_FILES_H_
