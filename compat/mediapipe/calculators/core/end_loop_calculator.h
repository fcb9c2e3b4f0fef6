#include "mediapipe/calculators/core/begin_loop_calculator.h"
