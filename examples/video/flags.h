// The demos' flags: MediaPipe's, and those that `weft run` has for loading a graph.

#ifndef WEFT_EXAMPLES_VIDEO_FLAGS_H_
#define WEFT_EXAMPLES_VIDEO_FLAGS_H_

#include <string>
#include <vector>

#include "weft/framework/status.h"
#include "weft/tools/loading/environment.h"

namespace video_demo {

struct Flags {
  bool help = false;
  std::string graph;
  std::string input;   // Empty for the first camera.
  std::string output;  // Empty for a window.
  std::vector<std::string> settings;
  weft::internal::Environment::Flags environment;
};

extern const char kHelp[];

// As with MediaPipe, a flag has one dash or two, and its value follows "=" or a space.
absl::StatusOr<Flags> ParseFlags(int argc, char** argv);

}  // namespace video_demo

#endif  // WEFT_EXAMPLES_VIDEO_FLAGS_H_
