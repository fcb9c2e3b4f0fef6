// The --set flags.

#ifndef WEFT_TOOLS_LOADING_SETTINGS_H_
#define WEFT_TOOLS_LOADING_SETTINGS_H_

#include <memory>
#include <span>
#include <string>

#include "weft/framework/config/expand.h"

namespace weft::internal {

// What is wrong with the form of a flag's value, or "" if it is NODE.FIELD=VALUE.
std::string CheckSetting(const std::string& text);

// Applies each well-formed flag in order, during one expansion. Any that fails is a fault of the
// graph. `services` are for finding subgraphs.
std::shared_ptr<NodeEditor> SettingsEditor(std::span<const std::string> flags,
                                           ServiceObjects services);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_LOADING_SETTINGS_H_
