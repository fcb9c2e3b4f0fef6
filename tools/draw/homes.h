// Where the data on each stream lives, as far as can be told without a run.

#ifndef WEFT_TOOLS_DRAW_HOMES_H_
#define WEFT_TOOLS_DRAW_HOMES_H_

#include <string>
#include <vector>

namespace weft::internal {

struct ValidatedGraph;

struct Home {
  enum class Side { kUnknown, kHost, kGpu };

  Side side = Side::kUnknown;
  std::string placement;  // On the GPU, such as "GL_TEXTURE, TILED".
};

// By stream id. AUTO storage counts as a GPU's, and a graph input only if it is a GpuBuffer.
std::vector<Home> FindHomes(const ValidatedGraph& graph);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DRAW_HOMES_H_
