#include "weft/framework/calculator.h"

#include <algorithm>

namespace weft {

Timestamp CalculatorBase::SourceProcessOrder(const CalculatorContext* cc) const {
  Timestamp lowest = Timestamp::Max();
  for (const OutputStream& output : cc->Outputs()) {
    lowest = std::min(lowest, output.NextTimestampBound());
  }
  return lowest;
}

absl::Status StatusStop() { return absl::OutOfRangeError("mediapipe::tool::StatusStop()"); }

}  // namespace weft
