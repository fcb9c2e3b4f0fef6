#include "mediapipe/framework/packet.h"
