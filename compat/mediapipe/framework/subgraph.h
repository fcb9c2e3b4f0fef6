// Graphs that are computed from the node that uses them.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_SUBGRAPH_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_SUBGRAPH_H_

#include "mediapipe/framework/calculator_base.h"
#include "mediapipe/framework/tool/options_util.h"
#include "weft/framework/subgraph.h"

namespace mediapipe {

using ::weft::SubgraphContext;

class Subgraph : public weft::Subgraph {
 public:
  template <typename T>
  static T GetOptions(const SubgraphOptions& node) {
    T options;
    tool::GetNodeOptions(node, &options);
    return options;
  }
};

}  // namespace mediapipe

#define REGISTER_MEDIAPIPE_GRAPH(Name) WEFT_REGISTER_SUBGRAPH(Name);

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_SUBGRAPH_H_
