// Every phone has a GPU.

#include "weft/gpu/driver/hardware.h"

namespace weft::internal {

bool MayHaveHardwareGpu() { return true; }

}  // namespace weft::internal
