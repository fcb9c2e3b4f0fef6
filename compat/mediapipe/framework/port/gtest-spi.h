#include "gtest/gtest-spi.h"
