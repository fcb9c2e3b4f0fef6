#include "mediapipe/framework/api2/node.h"
