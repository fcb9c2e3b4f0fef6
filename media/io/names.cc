#include "weft/media/io/names.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace weft::internal {

bool IsStandardOutput(const std::string& path) {
  if (path == kStandardStream) return true;
  struct stat file, output;
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

bool IsCamera(const std::string& name) {
  constexpr unsigned kVideo4LinuxMajor = 81;
  struct stat file;
  if (stat(name.c_str(), &file) != 0) return name.starts_with("/dev/video");
  return S_ISCHR(file.st_mode) && major(file.st_rdev) == kVideo4LinuxMajor;
}

bool IsUrl(std::string_view name) {
  const size_t end = name.find("://");
  return end != name.npos && end > 0 &&
         std::ranges::all_of(name.substr(0, end), absl::ascii_isalnum);
}

std::string ShownName(const std::string& name) {
  if (name == kStandardInputFile) return "standard input";
  if (!IsUrl(name)) return name;
  const size_t start = name.find("://") + 3;
  const size_t end = std::min(name.find_first_of("/?#", start), name.size());
  const size_t at = name.rfind('@');
  // A password may hold a slash, and a query may hold an @. Then no part is sure to be the host.
  if (at != name.npos && at > end) return name.substr(0, start) + "...";
  const size_t host = at == name.npos ? start : at + 1;
  return name.substr(0, start) + name.substr(host, end - host) + (end < name.size() ? "/..." : "");
}

std::string WithoutPasswords(std::string_view message, std::span<char* const> arguments) {
  std::map<std::string, std::string> shown;
  for (const std::string_view argument : arguments) {
    const size_t colon = argument.find("://");
    const size_t at = argument.rfind('@'), first_colon = argument.find(':');
    if (colon != argument.npos && colon > 0) {
      const std::string url(argument.substr(colon - 1));  // The scheme's last letter will do.
      shown[url] = ShownName(url);
    } else if (at != argument.npos && first_colon < at) {  // Perhaps a mistyped URL.
      shown[std::string(argument.substr(first_colon, at + 1 - first_colon))] = ":...@";
    }
  }
  return absl::StrReplaceAll(std::string(message), shown);
}

}  // namespace weft::internal
