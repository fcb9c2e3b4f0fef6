// Tells the frames of a video from photographs that have only been numbered.

#ifndef WEFT_TOOLS_RUN_CONTINUITY_H_
#define WEFT_TOOLS_RUN_CONTINUITY_H_

#include <string>

namespace weft::internal {

// Whether the input is one picture, or a sequence or an animation whose first few pictures mostly
// differ from one to the next. An input that cannot be read gets either answer.
bool HoldsStills(const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_CONTINUITY_H_
