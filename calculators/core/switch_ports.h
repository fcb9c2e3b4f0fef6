// The port names that SwitchContainer shares with the calculators it expands to.

#ifndef WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_
#define WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_

#include <string>
#include <string_view>

#include "weft/framework/node.h"

namespace weft::internal {

inline constexpr Input<int>::Optional kSelect{"SELECT"};
inline constexpr Input<bool>::Optional kEnable{"ENABLE"};

inline bool IsControlTag(std::string_view tag) {
  return tag == kSelect.Tag() || tag == kEnable.Tag();
}

inline std::string ChannelTag(int channel, std::string_view tag) {
  return "C" + std::to_string(channel) + "__" + std::string(tag);
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_
