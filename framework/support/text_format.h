// What the readers of graph files and of protobuf's text format have in common.

#ifndef WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_
#define WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "google/protobuf/descriptor.h"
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

// The rest is defined in framework/authoring/unknown_names.cc.

// `error` is what the parser said about `text`, a message of `type`. If its cause is an unknown
// field, extension, message type or enum value, gives an error that says what may have been meant.
// Otherwise gives `error` back.
TextError ExplainUnknownName(const TextError& error, std::string_view text,
                             const google::protobuf::Descriptor& type);

// For a field that `type` lacks: `; did you mean "x"?`, or else a list of its fields.
std::string FieldHint(const google::protobuf::Descriptor& type, std::string_view name);

// Such as "CONSTANT, EDGE, REFLECT".
std::string EnumValues(const google::protobuf::EnumDescriptor& type);

// Names the enum field, suggests the nearest of its values and lists them all.
std::string NoSuchEnumValue(const google::protobuf::FieldDescriptor& field,
                            const std::string& value);

// The full name of the known message type that is most like `name`. Empty if none is near.
std::string NearestMessageType(std::string_view name);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_TEXT_FORMAT_H_
