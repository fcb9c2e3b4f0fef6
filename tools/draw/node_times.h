// Each node's time, summed from the file that `weft run --trace` wrote.

#ifndef WEFT_TOOLS_DRAW_NODE_TIMES_H_
#define WEFT_TOOLS_DRAW_NODE_TIMES_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace weft::internal {

struct NodeTime {
  using Duration = std::chrono::duration<double, std::micro>;

  int64_t calls = 0;  // Of Process.
  Duration total{};
  // The work that they set off, by kind of span, such as "kernel". It may outlast them.
  std::map<std::string, Duration> spans;
};

using NodeTimes = std::map<std::string, NodeTime>;  // By the node's name.

absl::StatusOr<NodeTimes> ReadNodeTimes(const std::string& trace_file);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DRAW_NODE_TIMES_H_
