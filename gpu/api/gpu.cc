#include "weft/gpu/gpu.h"

#include <array>
#include <mutex>
#include <sstream>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/framework/support/cache_folder.h"
#include "weft/gpu/driver/cl/cl_driver.h"
#include "weft/gpu/driver/device_choice.h"
#include "weft/gpu/driver/gl/gl_driver.h"
#include "weft/gpu/driver/hardware.h"
#include "weft/gpu/storage/storages.h"

namespace weft {
namespace {

using internal::Storages;

constexpr std::array kApis = {GpuApi::kGl, GpuApi::kCl};

std::vector<internal::DriverCandidate> Candidates(GpuApi api, const GpuOptions& options) {
  if (api == GpuApi::kCl) return internal::ClCandidates(options.opencl_library, options.cl_context);
  if (options.egl_context == nullptr) return internal::GlCandidates();
  return {internal::GlCandidateSharing(options.egl_display, options.egl_context)};
}

bool NamesDriver(const GpuOptions& options) {
  return options.egl_context != nullptr || options.cl_context != nullptr ||
         options.opencl_library != GpuOptions().opencl_library;
}

// Tensors may outlive the Gpu, and must not keep its other device open.
Storages::StandIn OpenClOf(const std::weak_ptr<Gpu>& owner) {
  return [owner]() -> absl::StatusOr<Placement> {
    if (const std::shared_ptr<Gpu> gpu = owner.lock()) return gpu->GetPlacement(GpuApi::kCl);
    return FailedPrecondition() << "the Gpu has been destroyed";
  };
}

absl::StatusOr<std::shared_ptr<Storages>> OpenStorages(GpuApi api, const GpuOptions& options,
                                                       const std::weak_ptr<Gpu>& owner) {
  const bool indexed = options.api == api || options.api == GpuApi::kAuto;
  WEFT_ASSIGN_OR_RETURN(auto driver, internal::OpenOne(api, Candidates(api, options),
                                                       indexed ? options.device : std::nullopt));
  WEFT_ASSIGN_OR_RETURN(
      auto device,
      internal::Device::Open(std::move(driver), options.budget,
                             options.program_cache.value_or(internal::CacheFolder("programs"))));
  const bool is_last_resort = options.api == GpuApi::kAuto && device->info().software;
  // GL in software starts sooner than OpenCL in software, but can do less.
  const bool has_stand_in = is_last_resort && api == GpuApi::kGl;
  return std::make_shared<Storages>(std::move(device), has_stand_in ? OpenClOf(owner) : nullptr,
                                    is_last_resort);
}

}  // namespace

class Gpu::State {
 public:
  explicit State(GpuOptions options) : options_(std::move(options)) {}

  // Before any other call.
  void set_owner(std::weak_ptr<Gpu> owner) { owner_ = std::move(owner); }

  absl::StatusOr<Placement> GetPlacement(GpuApi api, GpuMemory memory) {
    if (api == GpuApi::kAuto) api = options_.api;
    if (api == GpuApi::kAuto) {
      WEFT_ASSIGN_OR_RETURN(const Choice choice, ChooseOnce());
      api = choice.api;
      const internal::MutexLock lock(mutex_);
      fallback_reason_ = choice.fallback_reason;
    }
    if (api == GpuApi::kNone) return Placement::Host();
    if (options_.api == GpuApi::kNone) {
      return FailedPrecondition() << api << " is needed, but the GPU option is none";
    }
    WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<Storages> device, Open(api));
    const internal::MutexLock lock(mutex_);
    if (std::ranges::count(in_use_, device) == 0) in_use_.push_back(device);
    return device->At(memory);
  }

  absl::StatusOr<Placement> GetFastestPlacement() {
    if (options_.api == GpuApi::kAuto && !options_.device.has_value()) {
      if (!NamesDriver(options_) && !internal::MayHaveHardwareGpu()) return Placement::Host();
      WEFT_ASSIGN_OR_RETURN(const Choice choice, ChooseOnce());
      if (!choice.fallback_reason.empty()) return Placement::Host();
    }
    return GetPlacement(GpuApi::kAuto, GpuMemory::kBuffer);
  }

  std::vector<std::shared_ptr<Storages>> in_use() const {
    const internal::MutexLock lock(mutex_);
    return in_use_;
  }

  std::string fallback_reason() const {
    const internal::MutexLock lock(mutex_);
    return fallback_reason_;
  }

 private:
  struct Choice {
    GpuApi api;
    std::string fallback_reason;  // Empty if the device is hardware.
  };
  struct Slot {
    std::once_flag tried;
    absl::StatusOr<std::shared_ptr<Storages>> device;
  };

  absl::StatusOr<std::shared_ptr<Storages>> Open(GpuApi api) {
    Slot& slot = api == GpuApi::kGl ? gl_ : cl_;
    std::call_once(slot.tried, [&] { slot.device = OpenStorages(api, options_, owner_); });
    return slot.device;
  }

  absl::StatusOr<Choice> ChooseOnce() {
    std::call_once(choice_made_, [this] { choice_ = Choose(); });
    return choice_;
  }

  absl::StatusOr<Choice> Choose() {
    GpuApi fallback = GpuApi::kNone;
    std::ostringstream findings;
    for (GpuApi api : kApis) {
      const absl::StatusOr<std::shared_ptr<Storages>> device = Open(api);
      if (device.ok() && !(*device)->device()->info().software) return Choice{api};
      if (api != kApis.front()) findings << "; ";
      if (device.ok()) {
        findings << api << " runs in software";
        if (fallback == GpuApi::kNone) fallback = api;
      } else {
        findings << device.status().message();
      }
    }
    // Asking for a device by number is asking for a device.
    if (fallback == GpuApi::kNone && options_.device.has_value()) {
      return NotFound() << findings.str();
    }
    return Choice{fallback, "no hardware GPU: " + findings.str()};
  }

  const GpuOptions options_;
  std::weak_ptr<Gpu> owner_;
  Slot gl_;
  Slot cl_;
  std::once_flag choice_made_;
  absl::StatusOr<Choice> choice_;

  mutable internal::Mutex mutex_;
  std::vector<std::shared_ptr<Storages>> in_use_ ABSL_GUARDED_BY(mutex_);
  std::string fallback_reason_ ABSL_GUARDED_BY(mutex_);
};

Gpu::Listing Gpu::ListDevices(const GpuOptions& options) {
  Listing listing;
  for (GpuApi api : kApis) {
    internal::OpenedDrivers drivers =
        internal::OpenAll(Candidates(api, {.opencl_library = options.opencl_library}));
    for (const auto& driver : drivers.opened) listing.devices.push_back(driver->info());
    std::ranges::move(drivers.failures, std::back_inserter(listing.problems));
  }
  return listing;
}

absl::StatusOr<std::shared_ptr<Gpu>> Gpu::Create(GpuOptions options) {
  if (options.device.value_or(0) < 0) {
    return InvalidArgument() << "device index " << *options.device << " is negative";
  }
  if (options.device.has_value() && options.api == GpuApi::kNone) {
    return InvalidArgument() << "a device is chosen, but the GPU option is none";
  }
  if ((options.egl_display == nullptr) != (options.egl_context == nullptr)) {
    return InvalidArgument() << "egl_display and egl_context must be given together";
  }
  const GpuBudget& budget = options.budget;
  if (std::min(budget.pinned_bytes, budget.idle_bytes) < 0 || budget.buffer_bytes < 64 ||
      budget.texture_side < 2) {
    return InvalidArgument() << "a GPU budget cannot be negative, or allow less than 64 bytes in a "
                                "buffer or 2 texels along a side";
  }
  std::shared_ptr<Gpu> gpu(new Gpu(std::move(options)));
  gpu->state_->set_owner(gpu);
  return gpu;
}

Gpu::Gpu(GpuOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Gpu::~Gpu() = default;

absl::StatusOr<Placement> Gpu::GetPlacement(GpuApi api, GpuMemory memory) {
  return state_->GetPlacement(api, memory);
}

absl::StatusOr<Placement> Gpu::GetFastestPlacement() { return state_->GetFastestPlacement(); }

Placement Gpu::LikelyDestination() const {
  const std::vector<std::shared_ptr<Storages>> in_use = state_->in_use();
  return in_use.empty() ? Placement::Host() : in_use.front()->At(GpuMemory::kBuffer);
}

std::vector<DeviceInfo> Gpu::DevicesInUse() const {
  std::vector<DeviceInfo> devices;
  for (const auto& device : state_->in_use()) devices.push_back(device->device()->info());
  return devices;
}

std::string Gpu::FallbackReason() const { return state_->fallback_reason(); }

GpuStats Gpu::Stats() const {
  GpuStats stats;
  for (const auto& device : state_->in_use()) device->AddStatsTo(stats);
  return stats;
}

}  // namespace weft
