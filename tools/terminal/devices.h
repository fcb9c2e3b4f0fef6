// What the command says of devices.

#ifndef WEFT_TOOLS_TERMINAL_DEVICES_H_
#define WEFT_TOOLS_TERMINAL_DEVICES_H_

#include <iosfwd>

#include "weft/gpu/gpu.h"

namespace weft::internal {

// Each device with the flags that choose it, then why any other is missing.
void PrintDevices(const Gpu::Listing& listing, std::ostream& out);

void PrintDevicesInUse(const Gpu& gpu, std::ostream& out);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_TERMINAL_DEVICES_H_
