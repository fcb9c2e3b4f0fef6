// What the command says of devices and of the work they did.

#ifndef WEFT_TOOLS_REPORT_H_
#define WEFT_TOOLS_REPORT_H_

#include <iosfwd>
#include <string>

#include "weft/gpu/gpu.h"

namespace weft::internal {

// Each device with the flags that choose it, then why any other is missing.
void PrintDevices(const Gpu::Listing& listing, std::ostream& out);

void PrintDevicesInUse(const Gpu& gpu, std::ostream& out);

// The contents of --stats-file.
std::string StatsToJson(const GpuStats& stats);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_REPORT_H_
