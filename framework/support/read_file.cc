#include "weft/framework/support/read_file.h"

#include <cerrno>
#include <fstream>

namespace weft::internal {

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  while (file && bytes.size() <= limit) {
    char block[1 << 14];
    bytes.append(block, file.read(block, sizeof block).gcount());
  }
  if (!file && !file.eof()) return absl::ErrnoToStatus(errno, path);
  return bytes;
}

}  // namespace weft::internal
