// Packets as rows of comma-separated values. docs/files.md lists the columns.

#ifndef WEFT_MEDIA_TABLES_CSV_H_
#define WEFT_MEDIA_TABLES_CSV_H_

#include <string>

#include "weft/framework/packet.h"
#include "weft/framework/status.h"

namespace weft::internal {

// With its line feed. It fails for a type that has no rows.
absl::StatusOr<std::string> CsvHeaderFor(TypeId type);

// There may be none. `input` is for the column `file`.
absl::StatusOr<std::string> CsvRowsOf(const Packet& packet, const std::string& input);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TABLES_CSV_H_
