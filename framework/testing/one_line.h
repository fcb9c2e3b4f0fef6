// A message as text, for comparing in tests.

#ifndef WEFT_FRAMEWORK_TESTING_ONE_LINE_H_
#define WEFT_FRAMEWORK_TESTING_ONE_LINE_H_

#include <string>

#include "absl/strings/ascii.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace weft::internal {

// ShortDebugString will not do: newer versions of protobuf vary it on purpose.
inline std::string OneLine(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  EXPECT_TRUE(printer.PrintToString(message, &text));
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_TESTING_ONE_LINE_H_
