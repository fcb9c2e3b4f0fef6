#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/time/time.h"
#include "mediapipe/framework/port.h"
