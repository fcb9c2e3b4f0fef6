#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mediapipe/framework/deps/message_matchers.h"
#include "mediapipe/framework/port/status_matchers.h"
