#include "mediapipe/framework/resources.h"
