#include "weft/models/metadata/label_file.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/protobuf_versions.h"
#include "weft/framework/support/read_file.h"

namespace weft::internal {

absl::StatusOr<std::vector<std::string>> ParseLabelFile(std::string_view contents) {
  const std::string text = absl::StrReplaceAll(std::string(WithoutByteOrderMark(contents)),
                                               {{"\r\n", "\n"}, {"\r", "\n"}});
  std::vector<std::string> labels = absl::StrSplit(text, '\n');
  for (int line = 1; std::string & label : labels) {
    // UTF-16's zero bytes would pass for UTF-8.
    if (!IsUtf8(label) || label.find('\0') != std::string::npos) {
      return InvalidArgument() << "line " << line << " is not UTF-8; save the file with the "
                               << "encoding UTF-8, rather than Windows-1252, UTF-16 or another";
    }
    absl::StripAsciiWhitespace(&label);
    ++line;
  }
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  if (labels.empty()) return InvalidArgument() << "it has no labels";
  return labels;
}

}  // namespace weft::internal
