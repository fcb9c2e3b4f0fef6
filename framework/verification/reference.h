// The rules of a run, stated as plainly as possible. It shares no code with the framework.

#ifndef WEFT_FRAMEWORK_VERIFICATION_REFERENCE_H_
#define WEFT_FRAMEWORK_VERIFICATION_REFERENCE_H_

#include <vector>

#include "weft/framework/verification/graph_model.h"

namespace weft::verification {

struct Prediction {
  Transcript when_fed;  // Once idle, with every feed given and the graph inputs still open.
  Transcript at_end;
  // By node. One that opens and does not close by itself is closed when the run ends.
  std::vector<bool> opens;
  std::vector<bool> closes_by_itself;
};

Prediction Predict(const GraphModel& model);

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_REFERENCE_H_
