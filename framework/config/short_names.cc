#include "weft/framework/config/short_names.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "weft/framework/status.h"

namespace weft::internal {

bool IsShortFor(std::string_view name, std::string_view full) {
  return full.ends_with(name) && full.substr(0, full.size() - name.size()).ends_with("__");
}

absl::StatusOr<std::string> FullName(std::string_view name,
                                     std::span<const std::string> full_names) {
  std::vector<std::string> candidates;
  for (const std::string& full : full_names) {
    if (full == name) return full;
    if (IsShortFor(name, full)) candidates.push_back(full);
  }
  if (candidates.empty()) return std::string(name);
  if (candidates.size() == 1) return candidates[0];
  return InvalidArgument() << '"' << name << "\" is ambiguous; write one of "
                           << absl::StrJoin(candidates, ", ");
}

}  // namespace weft::internal
