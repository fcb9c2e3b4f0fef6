// A GPU that is as late and as disorderly as GL and OpenCL allow, which no software driver is.

#ifndef WEFT_GPU_TESTING_SIMULATED_DRIVER_H_
#define WEFT_GPU_TESTING_SIMULATED_DRIVER_H_

#include <functional>
#include <memory>

#include "weft/gpu/driver/driver.h"

namespace weft::internal {

struct Simulation {
  uint64_t seed = 0;
  int fail_every = 0;  // Allocations and transfers.
  bool queues_overlap = true;
  std::function<void()> on_exchange;
  // Where a hardware buffer's bytes are. Without it, the driver imports none.
  std::function<std::byte*(void*)> map_hardware_buffer;
  // Each plays a fault in the code above the driver, to show that a test would notice.
  bool skips_waits = false;
  bool skips_barriers = false;
  bool skips_host_waits = false;
};

// Commands run only when somebody waits, from queues picked at random, and a kernel's only at the
// next barrier. It compiles nothing, so its tensors must need no packing.
std::unique_ptr<Driver> NewSimulatedDriver(const Simulation& simulation, DeviceInfo info = {});

// Queues a kernel of the application's on a buffer or texture of such a driver.
void QueueKernel(Queue& queue, const Fenced& memory, std::function<void(std::byte*)> kernel);

}  // namespace weft::internal

#endif  // WEFT_GPU_TESTING_SIMULATED_DRIVER_H_
