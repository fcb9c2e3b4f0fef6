#include "mediapipe/framework/port/proto_ns.h"
