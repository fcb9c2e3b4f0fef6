// Runs one node over lists of packets, for tests.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_RUNNER_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_RUNNER_H_

#include "mediapipe/framework/calculator_framework.h"
#include "weft/framework/testing/calculator_runner.h"

namespace mediapipe {
using ::weft::CalculatorRunner;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_RUNNER_H_
