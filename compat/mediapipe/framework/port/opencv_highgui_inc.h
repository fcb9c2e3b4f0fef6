#include "mediapipe/framework/port/opencv_core_inc.h"
#include "opencv2/highgui.hpp"
