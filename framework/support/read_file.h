// Reading a whole file.

#ifndef WEFT_FRAMEWORK_SUPPORT_READ_FILE_H_
#define WEFT_FRAMEWORK_SUPPORT_READ_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "weft/framework/status.h"

namespace weft::internal {

// Stops reading soon after `limit` bytes. If the result is longer than `limit`, so is the file.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit = SIZE_MAX);

inline std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_READ_FILE_H_
