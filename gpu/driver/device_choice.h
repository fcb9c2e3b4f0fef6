// Choosing among the devices of one API.

#ifndef WEFT_GPU_DRIVER_DEVICE_CHOICE_H_
#define WEFT_GPU_DRIVER_DEVICE_CHOICE_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/gpu/driver/driver.h"

namespace weft::internal {

struct OpenedDrivers {
  std::vector<std::unique_ptr<Driver>> opened;
  std::vector<std::string> failures;  // "LABEL: why", for each attempt that failed.
};

OpenedDrivers OpenAll(std::span<const DriverCandidate> candidates);

// The device at `index`; without one, the first in hardware, else the first that works. The error
// lists the devices that there are, and each failed attempt.
absl::StatusOr<std::unique_ptr<Driver>> OpenOne(GpuApi api,
                                                std::span<const DriverCandidate> candidates,
                                                std::optional<int> index);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_DEVICE_CHOICE_H_
