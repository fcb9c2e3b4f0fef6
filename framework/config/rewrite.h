// The hook by which calculators simplify a graph before it runs, such as by fusing two nodes.

#ifndef WEFT_FRAMEWORK_CONFIG_REWRITE_H_
#define WEFT_FRAMEWORK_CONFIG_REWRITE_H_

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "weft/framework/config/validate.h"

namespace weft::internal {

// Replaces some nodes with one. Errors name the first of the originals.
struct Replacement {
  std::vector<int> node_ids;
  NodeConfig node;
};

// Proposes replacements that leave the graph's results as they are. `kept` has the streams that
// the application can see; a replacement that would lose one of those is ignored, as is one that
// overlaps an earlier one.
using Rewrite = std::vector<Replacement> (*)(const ValidatedGraph& graph,
                                             const std::set<std::string>& kept);

// The rewrite is only of use to graphs that have a node of `calculator`.
bool RegisterRewrite(std::string_view name, Rewrite rewrite, const char* calculator,
                     const char* source_file = __builtin_FILE()) noexcept;

// The source files of the rewrites that are of use to a graph with that calculator.
std::vector<std::string> RewriteFilesFor(std::string_view calculator);

// Applies each registered rewrite once, in order of name. Gives `graph` back if none has anything
// to do.
absl::StatusOr<std::shared_ptr<const ValidatedGraph>> ApplyRewrites(
    std::shared_ptr<const ValidatedGraph> graph, const std::set<std::string>& kept,
    const SuppliedExecutors& executors);

}  // namespace weft::internal

#define WEFT_REGISTER_REWRITE(function, calculator) \
  WEFT_INTERNAL_AT_STARTUP(::weft::internal::RegisterRewrite(#function, function, calculator))

#endif  // WEFT_FRAMEWORK_CONFIG_REWRITE_H_
