// What --stats prints and --stats-file writes.

#ifndef WEFT_TOOLS_RUN_STATS_H_
#define WEFT_TOOLS_RUN_STATS_H_

#include <iosfwd>

#include "weft/calculators/inference/model_list.h"
#include "weft/framework/profile.h"
#include "weft/gpu/gpu.h"

namespace weft::internal {

struct RunStats {
  GraphProfile profile;
  GpuStats gpu;
  ModelList::Reports models;
};

void PrintStats(const RunStats& run, std::ostream& out);
void WriteStatsAsJson(const RunStats& run, std::ostream& out);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_STATS_H_
