// OpenCL 1.2.

#ifndef WEFT_GPU_DRIVER_CL_CL_DRIVER_H_
#define WEFT_GPU_DRIVER_CL_CL_DRIVER_H_

#include <string>
#include <vector>

#include "weft/gpu/driver/driver.h"

namespace weft::internal {

// The devices of every platform that `library` offers, GPUs first, or else the first device of the
// application's cl_context. Loads the library.
std::vector<DriverCandidate> ClCandidates(const std::string& library, void* context = nullptr);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_CL_CL_DRIVER_H_
