#include "mediapipe/framework/calculator_framework.h"
