#include "weft/tools/terminal/printable.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "weft/framework/support/protobuf_versions.h"

namespace weft::internal {
namespace {

constexpr size_t kLongestName = 300;

// The bytes of the first character. Empty if they are not UTF-8.
std::string FirstCharacter(std::string_view text) {
  const std::string bytes(text.substr(0, std::max(1, std::countl_one<uint8_t>(text[0]))));
  return IsUtf8(bytes) ? bytes : "";
}

uint32_t CodePointOf(std::string_view character) {
  uint32_t code = static_cast<uint8_t>(character[0]);
  if (character.size() > 1) code &= 0x7f >> character.size();
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

bool DisturbsLayout(uint32_t code) {
  const auto within = [code](uint32_t first, uint32_t last) {
    return code >= first && code <= last;
  };
  return within(0x80, 0x9f) || code == 0x61c || within(0x200e, 0x200f) || within(0x2028, 0x202e) ||
         within(0x2066, 0x2069);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string character = FirstCharacter(text);
    const uint32_t code = character.empty() ? 0 : CodePointOf(character);
    if (code < 0x20 || code == 0x7f) {
      absl::StrAppendFormat(&result, "\\x%02x", static_cast<uint8_t>(text[0]));
    } else if (DisturbsLayout(code)) {
      absl::StrAppendFormat(&result, "\\u%04x", code);
    } else {
      result += character;
    }
    text.remove_prefix(std::max<size_t>(character.size(), 1));
  }
  return result;
}

std::string AsUtf8(const std::string& text) { return IsUtf8(text) ? text : Printable(text); }

std::string QuotedName(std::string_view name) {
  const std::string start(name.substr(0, kLongestName));
  return '"' + Printable(absl::StrReplaceAll(start, {{"\\", "\\\\"}, {"\"", "\\\""}})) +
         (name.size() > kLongestName ? "\"..." : "\"");
}

}  // namespace weft::internal
