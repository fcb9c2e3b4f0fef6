#include "mediapipe/framework/port/gmock.h"
