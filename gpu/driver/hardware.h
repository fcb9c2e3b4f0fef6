// Ruling out a hardware GPU without loading a driver, which can take longer than a small job.

#ifndef WEFT_GPU_DRIVER_HARDWARE_H_
#define WEFT_GPU_DRIVER_HARDWARE_H_

namespace weft::internal {

// False if the system has nothing through which a driver could reach a GPU.
bool MayHaveHardwareGpu();

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_HARDWARE_H_
