// The port names that SwitchContainer shares with the calculators it expands to.

#ifndef WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_
#define WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_

#include <string>
#include <string_view>

#include "weft/framework/node.h"

namespace weft::internal {

inline constexpr Input<int>::Optional kSelect{
    "SELECT",
    "The channel to use from this timestamp on, counted from 0. A channel that does not exist is "
    "an error. It excludes the stream ENABLE."};
inline constexpr Input<bool>::Optional kEnable{
    "ENABLE",
    "The channel to use from this timestamp on: false for channel 0, and true for channel 1. It "
    "excludes the stream SELECT."};
inline constexpr SideInput<int>::Optional kSideSelect{
    "SELECT",
    "The initial channel, counted from 0. It replaces the options select and enable. Give this or "
    "the side packet ENABLE."};
inline constexpr SideInput<bool>::Optional kSideEnable{
    "ENABLE",
    "The initial channel: false for channel 0, and true for channel 1. It replaces the options "
    "select and enable. Give this or the side packet SELECT."};

inline bool IsControlTag(std::string_view tag) {
  return tag == kSelect.Tag() || tag == kEnable.Tag();
}

inline std::string ChannelTag(int channel, std::string_view tag) {
  return "C" + std::to_string(channel) + "__" + std::string(tag);
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_CORE_SWITCH_PORTS_H_
