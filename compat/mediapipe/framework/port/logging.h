// Logging and assertions. Ported code expects both glog's names and Abseil's from here.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_LOGGING_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_LOGGING_H_

// Where both have a macro, Abseil's replaces glog's, and that needs no warning.
#pragma GCC system_header

#include "glog/logging.h"
// This comment keeps the order.
#include "absl/log/absl_check.h"
#include "absl/log/absl_log.h"
#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/time/time.h"
#include "mediapipe/framework/port.h"

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_LOGGING_H_
