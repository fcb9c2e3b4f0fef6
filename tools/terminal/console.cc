#include "weft/tools/terminal/console.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace weft::internal {

std::string Harmless(std::string text) {
  const auto is_control = [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; };
  std::ranges::replace_if(text, is_control, '?');
  return text;
}

std::string ErrorLine(const absl::Status& error) {
  return Harmless(
      absl::StrCat("weft: ", absl::StatusCodeToString(error.code()), ": ", error.message()));
}

void Warn(const std::string& warning) { std::cerr << "weft: warning: " + Harmless(warning) + "\n"; }

std::string DurationText(std::chrono::duration<double, std::micro> time) {
  const double microseconds = time.count();
  if (microseconds < 1e3) return absl::StrFormat("%.1f us", microseconds);
  if (microseconds < 1e6) return absl::StrFormat("%.1f ms", microseconds / 1e3);
  return absl::StrFormat("%.2f s", microseconds / 1e6);
}

}  // namespace weft::internal
