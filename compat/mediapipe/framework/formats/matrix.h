// The matrix type. It needs Eigen, which Weft does not.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_MATRIX_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_MATRIX_H_

#include "Eigen/Core"
#include "mediapipe/framework/port/status.h"

namespace mediapipe {
using Matrix = Eigen::MatrixXf;
}

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_MATRIX_H_
