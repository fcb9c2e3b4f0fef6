// The GPUs that a graph uses.

#ifndef WEFT_GPU_GPU_H_
#define WEFT_GPU_GPU_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device_info.h"

namespace weft {

struct GpuOptions {
  // What AUTO storage means. kAuto takes the first of: GL in hardware, OpenCL in hardware, GL in
  // software, OpenCL in software, host memory. With kNone it is host memory, and no driver is ever
  // loaded.
  GpuApi api = GpuApi::kAuto;

  // An index from Gpu::ListDevices, within `api`; with kAuto, within either API.
  std::optional<int> device;

  // The OpenCL loader or vendor library, as dlopen takes it.
  std::string opencl_library = "libOpenCL.so.1";

  // The application's EGLDisplay and EGLContext, or its cl_context. If one is given, it decides
  // that API's device, and objects are shared with it.
  void* egl_display = nullptr;
  void* egl_context = nullptr;
  void* cl_context = nullptr;

  GpuBudget budget;

  // Where compiled programs are kept between runs: by default weft/programs in $XDG_CACHE_HOME or
  // ~/.cache. An empty string keeps none.
  std::optional<std::string> program_cache;
};

// Opens at most one device of each API, when it is first needed. Thread-safe. Graphs may share one,
// and tensors may outlive it. To give a graph other options than the defaults, see gpu_service.h.
class Gpu {
 public:
  struct Listing {
    std::vector<DeviceInfo> devices;
    std::vector<std::string> problems;  // Why a driver or device that was tried is not listed.
  };

  // Loads every driver. Of the options, only opencl_library matters.
  static Listing ListDevices(const GpuOptions& options = {});

  // Loads no driver.
  static absl::StatusOr<std::shared_ptr<Gpu>> Create(GpuOptions options = {});

  ~Gpu();

  // Dense buffers or aligned textures of the given API's device, for Tensor::WithHome; its `With`
  // gives another layout. kAuto follows the options, and kNone is host memory. A failure lists each
  // attempt.
  absl::StatusOr<Placement> GetPlacement(GpuApi api = GpuApi::kAuto,
                                         GpuMemory memory = GpuMemory::kBuffer);

  // For work that the CPU's own code can do too. As GetPlacement(), but it is host memory where
  // that would settle for a software driver. A machine that has no GPU's device file loads no
  // driver.
  absl::StatusOr<Placement> GetFastestPlacement();

  // For Tensor::CreateFor, by a producer that does not know where its tensors go: the first device
  // in use, or the host while there is none. Loads no driver.
  Placement LikelyDestination() const;

  // The devices for which GetPlacement has given out a placement.
  std::vector<DeviceInfo> DevicesInUse() const;

  // If GetPlacement settled for a software device or for the host, why. Otherwise empty.
  std::string FallbackReason() const;

  GpuStats Stats() const;

 private:
  class State;

  explicit Gpu(GpuOptions options);

  const std::unique_ptr<State> state_;
};

}  // namespace weft

#endif  // WEFT_GPU_GPU_H_
