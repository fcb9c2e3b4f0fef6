// OpenCL 1.2.

#ifndef WEFT_GPU_CL_CL_DRIVER_H_
#define WEFT_GPU_CL_CL_DRIVER_H_

#include <string>
#include <vector>

#include "weft/gpu/driver.h"

namespace weft::internal {

// The devices of every platform that `library` offers, GPUs first. Loads the library.
std::vector<DriverCandidate> ClCandidates(const std::string& library);

}  // namespace weft::internal

#endif  // WEFT_GPU_CL_CL_DRIVER_H_
