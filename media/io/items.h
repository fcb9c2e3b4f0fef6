// Files that hold one packet each, alone or in a numbered sequence.

#ifndef WEFT_MEDIA_IO_ITEMS_H_
#define WEFT_MEDIA_IO_ITEMS_H_

#include <functional>
#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pending_outputs.h"

namespace weft::internal {

using ReadItem = std::function<absl::StatusOr<Packet>(const std::string& path)>;
using WriteItem = absl::Status (*)(const Packet& packet, const std::string& path);

// The items are 1/30 s apart, starting at 0. A file that exists is never taken for a sequence.
absl::StatusOr<std::unique_ptr<PacketReader>> OpenItemReader(const std::string& path, ReadItem read,
                                                             bool pictures);

// A sequence is numbered from 0. A lone file takes exactly one packet.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenItemWriter(const std::string& path,
                                                             WriteItem write,
                                                             PendingOutputs& pending, bool is_lone);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_ITEMS_H_
