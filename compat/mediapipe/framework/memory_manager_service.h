#include "mediapipe/framework/memory_manager.h"
