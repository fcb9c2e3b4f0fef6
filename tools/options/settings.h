// The --set flags.

#ifndef WEFT_TOOLS_OPTIONS_SETTINGS_H_
#define WEFT_TOOLS_OPTIONS_SETTINGS_H_

#include <memory>
#include <span>
#include <string>

#include "weft/framework/config/expand.h"

namespace weft::internal {

// Applies each NODE.FIELD=VALUE in order, during one expansion. Any that fails is a fault of the
// graph. `services` are for finding subgraphs.
std::shared_ptr<NodeEditor> SettingsEditor(std::span<const std::string> flags,
                                           ServiceObjects services);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_OPTIONS_SETTINGS_H_
