#include "weft/models/metadata/label_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/protobuf_versions.h"
#include "weft/framework/support/read_file.h"

namespace weft::internal {
namespace {

// Null for a plain list.
const char* StructuredFormatOf(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    const std::string text = absl::StrReplaceAll(line, {{" ", ""}, {"\t", ""}});
    if (text.starts_with("item{") || text.starts_with("item:{")) return "a TensorFlow label map";
    if (text.starts_with("names:")) return "a data set's YAML file";
  }
  const char first = lines.front()[0], last = lines.back().back();
  const bool is_enclosed =
      lines.size() == 1 || lines.front().find_first_of("]}") == std::string::npos;
  return is_enclosed && ((first == '{' && last == '}') || (first == '[' && last == ']')) ? "JSON"
                                                                                         : nullptr;
}

struct NumberedLine {
  size_t number = 0;
  std::string name;
  bool is_set_off = false;  // By more than the one space that "5 euro" has too.
};

std::optional<NumberedLine> ParseNumbered(const std::string& line) {
  constexpr size_t kMostDigits = 5;
  const size_t digits = line.find_first_not_of("0123456789");
  const size_t name = line.find_first_not_of(" \t:,", digits);
  NumberedLine parsed;
  if (name == std::string::npos || name == digits || digits > kMostDigits ||
      !absl::SimpleAtoi(line.substr(0, digits), &parsed.number))
    return std::nullopt;
  parsed.name = line.substr(name);
  const std::string gap = line.substr(digits, name - digits);
  // "4:3" and "1,000" are names.
  if ((gap == ":" || gap == ",") && absl::ascii_isdigit(parsed.name[0])) return std::nullopt;
  parsed.is_set_off = gap != " ";
  return parsed;
}

}  // namespace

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

absl::StatusOr<std::vector<std::string>> LabelsByClass(std::vector<std::string> lines) {
  if (const char* const format = StructuredFormatOf(lines)) {
    return InvalidArgument() << "it is " << format << ", which Weft does not read; give a text "
                             << "file with lines such as \"0: person\", numbered from 0";
  }
  std::vector<NumberedLine> entries;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    std::optional<NumberedLine> entry = ParseNumbered(line);
    if (!entry) return lines;
    entries.push_back(*std::move(entry));
  }
  const auto [least, most] = std::ranges::minmax(entries, {}, &NumberedLine::number);
  // A long count from 0 with a few gaps, as in COCO, is a numbering however it is spaced.
  constexpr size_t kLongCount = 20;
  const bool is_count = entries.size() >= kLongCount && least.number == 0 &&
                        most.number >= entries.size() && most.number < 2 * entries.size();
  if (!is_count && !std::ranges::any_of(entries, &NumberedLine::is_set_off)) return lines;
  if (least.number != 0) {
    return InvalidArgument() << "its lines are numbered from " << least.number
                             << ", but a model's classes count from 0; number them so";
  }
  std::vector<std::string> labels(most.number + 1);
  for (NumberedLine& entry : entries) {
    if (!labels[entry.number].empty())
      return InvalidArgument() << "two of its lines have the number " << entry.number;
    labels[entry.number] = std::move(entry.name);
  }
  return labels;
}

}  // namespace weft::internal
