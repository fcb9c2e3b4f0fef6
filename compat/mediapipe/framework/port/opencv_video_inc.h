#include "mediapipe/framework/port/opencv_core_inc.h"
#include "opencv2/video.hpp"
#include "opencv2/videoio.hpp"
