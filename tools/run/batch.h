// `weft run` on many files, each of which is run by itself.

#ifndef WEFT_TOOLS_RUN_BATCH_H_
#define WEFT_TOOLS_RUN_BATCH_H_

#include "weft/tools/run/run.h"

namespace weft::internal {

// Whether an input is a folder or a glob, or an output is a folder.
bool IsBatch(const RunOptions& options);

// As RunCommand.
absl::StatusOr<int> RunBatch(const RunOptions& options, const Environment::Flags& environment);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_BATCH_H_
