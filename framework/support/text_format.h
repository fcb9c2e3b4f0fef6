// What the readers of graph files and of protobuf's text format have in common.

#ifndef WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_
#define WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "weft/framework/support/protobuf_versions.h"

namespace weft::internal {

inline constexpr size_t kMaxGraphBytes = 64 << 20;
inline constexpr int kMaxMessageDepth = 100;

inline bool IsBinaryGraph(const std::string& path) {
  return absl::EndsWithIgnoreCase(path, ".binarypb");
}

struct TextError {
  int line = 0;         // From 0.
  std::string message;  // Empty if there is no error.
  // If the error is an unknown field: its name, and the nearest known one, if any is near.
  std::string field = {};
  std::string meant_field = {};
};

struct TextErrorCatcher final : ErrorCollector {
  void Collect(int line, std::string_view message) override {
    if (first.message.empty()) first = {std::max(line, 0), std::string(message)};
  }

  TextError first;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_
