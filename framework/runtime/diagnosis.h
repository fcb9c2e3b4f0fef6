// Says in words why a run is not getting on.

#ifndef WEFT_FRAMEWORK_RUNTIME_DIAGNOSIS_H_
#define WEFT_FRAMEWORK_RUNTIME_DIAGNOSIS_H_

#include <span>
#include <string>

#include "weft/framework/runtime/run_state.h"

namespace weft::internal {

// What the node waits for, what that waits for, and so on to the root cause, as sentences.
std::string ExplainWait(const RunState& run_state, const RunNode& node);

// Whether packets wait at a node, other than on a back edge, where that is normal.
bool HasWaitingPackets(const RunState& run_state);

// One line for each finding. Empty if there is none.
std::string Diagnose(const RunState& run_state, std::span<RunQueue* const> full_queues);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_DIAGNOSIS_H_
