#include "opencv2/core.hpp"
#include "opencv2/core/core_c.h"
