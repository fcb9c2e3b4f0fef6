// A node runs without an optional side packet, so a slip in its name would otherwise go unseen.

#ifndef WEFT_FRAMEWORK_CONFIG_MISSPELT_SIDE_PACKETS_H_
#define WEFT_FRAMEWORK_CONFIG_MISSPELT_SIDE_PACKETS_H_

#include <set>
#include <string>
#include <vector>

#include "weft/framework/config/validated_graph.h"

namespace weft::internal {

struct Misspelling {
  std::string message;
  bool is_sure;  // A node lacks one name, and no node reads another that is much like it.
};

// Finds each optional side input that gets nothing although a similar name is produced, declared
// or `supplied`, and each supplied name that the graph does not know.
std::vector<Misspelling> FindMisspeltSidePackets(const ValidatedGraph& graph,
                                                 const std::set<std::string>& supplied);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_MISSPELT_SIDE_PACKETS_H_
