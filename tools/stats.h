// What --stats prints and --stats-file writes.

#ifndef WEFT_TOOLS_STATS_H_
#define WEFT_TOOLS_STATS_H_

#include <iosfwd>

#include "weft/framework/profile.h"
#include "weft/gpu/gpu.h"

namespace weft::internal {

void PrintStats(const GraphProfile& profile, const GpuStats& gpu, std::ostream& out);
void WriteStatsAsJson(const GraphProfile& profile, const GpuStats& gpu, std::ostream& out);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_STATS_H_
