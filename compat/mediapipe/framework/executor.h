#include "mediapipe/framework/calculator_graph.h"
