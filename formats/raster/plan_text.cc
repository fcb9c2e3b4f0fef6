#include "weft/formats/raster/plan_text.h"

#include <map>
#include <sstream>
#include <utility>

namespace weft::internal::raster {

std::string Describe(const Plan& plan) {
  constexpr const char* kPatterns[] = {"fill", "copy", "rows", "shuffle", "transpose", "gather"};
  std::ostringstream text;
  if (plan.passes.empty()) text << "shares input " << plan.shared_input << " as " << plan.shape;
  for (const Pass& pass : plan.passes) {
    if (&pass != plan.passes.data()) text << "; then ";
    if (pass.conversion) text << pass.source_type << " to ";
    text << pass.type << " " << pass.shape;
    std::map<Pattern, int64_t> counts;
    for (const Region& region : pass.regions) ++counts[region.pattern];
    const char* separator = ": ";
    for (const auto& [pattern, count] : counts) {
      text << std::exchange(separator, ", ") << count << " "
           << kPatterns[static_cast<int>(pattern)];
    }
  }
  return text.str();
}

}  // namespace weft::internal::raster
