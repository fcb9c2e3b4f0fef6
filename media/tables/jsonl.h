// JSON Lines, with one event a line: {"t": 10, "int": 3} or {"bound": 15}.

#ifndef WEFT_MEDIA_TABLES_JSONL_H_
#define WEFT_MEDIA_TABLES_JSONL_H_

#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"

namespace weft::internal {

absl::StatusOr<std::unique_ptr<PacketReader>> OpenJsonlReader(const std::string& path);

// With its line feed. It has the key "file" unless `input` is null.
absl::StatusOr<std::string> JsonLineOf(const Packet& packet, const std::string* input);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TABLES_JSONL_H_
