// The calculators that start and end a loop, for collections of your own.

#ifndef WEFT_COMPAT_MEDIAPIPE_CALCULATORS_CORE_BEGIN_LOOP_CALCULATOR_H_
#define WEFT_COMPAT_MEDIAPIPE_CALCULATORS_CORE_BEGIN_LOOP_CALCULATOR_H_

#include "mediapipe/framework/calculator_framework.h"
#include "weft/calculators/core/loop_calculators.h"

namespace mediapipe {

using ::weft::BeginLoopCalculator;
using ::weft::EndLoopCalculator;

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_CALCULATORS_CORE_BEGIN_LOOP_CALCULATOR_H_
