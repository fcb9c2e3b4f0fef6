// What Protocol Buffers spells differently from one version to another, between 3.21 and 35.

#ifndef WEFT_FRAMEWORK_SUPPORT_PROTOBUF_VERSIONS_H_
#define WEFT_FRAMEWORK_SUPPORT_PROTOBUF_VERSIONS_H_

#include <string>
#include <string_view>

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/stubs/common.h"

namespace weft::internal {

// The line, from 1, on which a ParseInfoTree has seen a field's value, or 0. `index` is -1 unless
// the field is repeated.
int LineOf(const auto& tree, const auto* field, int index) {
  if constexpr (requires { tree.GetFieldLocation(field); }) {
    const auto found =
        index < 0 ? tree.GetFieldLocation(field) : tree.GetFieldLocation(field, index);
    return found.ok() ? found->full.start.line + 1 : 0;
  } else {
    return tree.GetLocation(field, index).line + 1;
  }
}

}  // namespace weft::internal

// Version 22 began to build on Abseil.
#if GOOGLE_PROTOBUF_VERSION >= 4022000

#include "utf8_validity.h"

namespace weft::internal {

class ErrorCollector : public google::protobuf::io::ErrorCollector {
  virtual void Collect(int line, std::string_view message) = 0;
  void RecordError(int line, int /*column*/, absl::string_view message) final {
    Collect(line, message);
  }
};

// These versions say nothing about a proto2 string that is not UTF-8.
struct [[maybe_unused]] QuietParsing {};

inline bool IsUtf8(const std::string& text) { return utf8_range::IsStructurallyValid(text); }

}  // namespace weft::internal

#else

#include "google/protobuf/stubs/logging.h"

namespace weft::internal {

class ErrorCollector : public google::protobuf::io::ErrorCollector {
  virtual void Collect(int line, std::string_view message) = 0;
  void AddError(int line, int /*column*/, const std::string& message) final {
    Collect(line, message);
  }
};

// While one lives, parsing bytes that are no message logs nothing.
using QuietParsing = google::protobuf::LogSilencer;

inline bool IsUtf8(const std::string& text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text);
}

}  // namespace weft::internal

#endif

#endif  // WEFT_FRAMEWORK_SUPPORT_PROTOBUF_VERSIONS_H_
