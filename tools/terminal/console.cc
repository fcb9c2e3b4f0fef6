#include "weft/tools/terminal/console.h"

#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/tools/terminal/printable.h"

namespace weft::internal {

namespace {

std::string PrintableLines(const std::string& text) {
  const auto append = [](std::string* lines, const std::string& line) {
    *lines += Printable(line);
  };
  return absl::StrJoin(std::vector<std::string>(absl::StrSplit(text, '\n')), "\n", append);
}

}  // namespace

std::string ErrorLine(const absl::Status& error) {
  return PrintableLines(
      absl::StrCat("weft: ", absl::StatusCodeToString(error.code()), ": ", error.message()));
}

void Warn(const std::string& warning) {
  std::cerr << "weft: warning: " + PrintableLines(warning) + "\n";
}

std::string DurationText(std::chrono::duration<double, std::micro> time) {
  const double microseconds = time.count();
  if (microseconds < 1e3) return absl::StrFormat("%.1f us", microseconds);
  if (microseconds < 1e6) return absl::StrFormat("%.1f ms", microseconds / 1e3);
  return absl::StrFormat("%.2f s", microseconds / 1e6);
}

}  // namespace weft::internal
