// Tag maps for tests.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_TAG_MAP_HELPER_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_TAG_MAP_HELPER_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mediapipe/framework/calculator_base.h"

namespace mediapipe::tool {

inline absl::StatusOr<std::shared_ptr<TagMap>> CreateTagMap(
    const std::vector<std::string>& entries) {
  const std::vector<std::string_view> views(entries.begin(), entries.end());
  MP_ASSIGN_OR_RETURN(TagMap map, TagMap::Create(views));
  return std::make_shared<TagMap>(std::move(map));
}

}  // namespace mediapipe::tool

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_TAG_MAP_HELPER_H_
