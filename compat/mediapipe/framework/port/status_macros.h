#include "mediapipe/framework/port/status.h"
