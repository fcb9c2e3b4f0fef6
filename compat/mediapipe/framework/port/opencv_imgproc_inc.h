#include "mediapipe/framework/port/opencv_core_inc.h"
#include "opencv2/imgproc.hpp"
#include "opencv2/imgproc/imgproc_c.h"
