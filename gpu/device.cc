#include "weft/gpu/device.h"

#include <algorithm>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

constexpr int64_t kIdleBufferBudget = int64_t{1} << 30;
constexpr size_t kMaxPrograms = 512;

const Buffer& AsBuffer(const std::shared_ptr<Allocation>& allocation) {
  return static_cast<const Buffer&>(*allocation);
}

}  // namespace

Device::Device(std::unique_ptr<Driver> driver, int64_t pinned_budget)
    : driver_(std::move(driver)), storage_(*this, pinned_budget) {}

std::shared_ptr<Device> Device::Of(const Placement& placement) {
  const auto* storage = dynamic_cast<const BufferStorage*>(placement.storage.get());
  return storage != nullptr ? storage->device().shared_from_this() : nullptr;
}

absl::StatusOr<std::shared_ptr<const Program>> Device::GetProgram(const std::string& source,
                                                                  int group_size) {
  std::unique_lock lock(programs_mutex_);
  if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
  lock.unlock();
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<const Program> program,
                        driver_->Compile(source, group_size));
  ++programs_compiled_;
  lock.lock();
  // Whoever uses a program holds it, so eviction costs a running graph nothing.
  if (programs_.size() >= kMaxPrograms) programs_.erase(programs_.begin());
  return programs_.try_emplace(source, std::move(program)).first->second;
}

absl::StatusOr<std::unique_ptr<Buffer>> Device::NewConstant(std::span<const std::byte> data) {
  std::vector<std::byte> padded(PaddedSize(data.size()));
  std::ranges::copy(data, padded.begin());
  return driver_->NewBuffer(padded.size(), padded.data());
}

absl::Status Device::Dispatch(std::span<const Launch> launches) {
  for (const Launch& launch : launches) {
    for (const Launch::Binding& binding : launch.bindings) {
      if (binding.bytes > limits().binding_bytes) {
        return ResourceExhausted()
               << "a buffer of " << binding.bytes << " bytes is over the " << limits().binding_bytes
               << " that a kernel can bind on " << info();
      }
    }
  }
  WEFT_RETURN_IF_ERROR(driver_->Dispatch(launches));
  dispatches_ += std::ssize(launches);
  return absl::OkStatus();
}

absl::Status Device::WaitUntilIdle() {
  WEFT_ASSIGN_OR_RETURN(const std::unique_ptr<Fence> fence, driver_->InsertFence());
  return fence->Wait();
}

void Device::AddStatsTo(GpuStats& stats) const {
  const std::string host(Placement::Host().storage->name());
  const std::string device(storage_.name());
  if (uploads_.count > 0) stats.transfers.push_back({host, device, uploads_.count, uploads_.bytes});
  if (downloads_.count > 0) {
    stats.transfers.push_back({device, host, downloads_.count, downloads_.bytes});
  }
  (info().api == GpuApi::kGl ? stats.gl_dispatches : stats.cl_dispatches) += dispatches_;
  stats.programs_compiled += programs_compiled_;
}

Device::BufferStorage::BufferStorage(Device& device, int64_t pinned_budget)
    : device_(device), pool_(kIdleBufferBudget), staging_(*device.driver_, pinned_budget) {}

std::string_view Device::BufferStorage::name() const {
  return device_.info().api == GpuApi::kGl ? "GL_BUFFER" : "CL_BUFFER";
}

absl::StatusOr<std::shared_ptr<Allocation>> Device::BufferStorage::Allocate(const TensorSpec& spec,
                                                                            const Layout&) {
  const int64_t limit = device_.limits().buffer_bytes;
  if (PaddedSize(spec.bytes) > limit) {
    return ResourceExhausted() << "a tensor of " << spec.bytes << " bytes is over the " << limit
                               << " that one buffer can hold on " << device_.info();
  }
  const int64_t size = std::min(SizeClass(spec.bytes), limit);
  return pool_.Take(size, [&] { return device_.driver_->NewBuffer(size, nullptr); });
}

absl::StatusOr<std::shared_ptr<Allocation>> Device::BufferStorage::Upload(
    const TensorSpec& spec, const HostAllocation& source, const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> made, Allocate(spec, layout));
  if (spec.bytes == 0) return made;
  WEFT_RETURN_IF_ERROR(staging_.Upload(source, AsBuffer(made), spec.bytes));
  device_.uploads_.Add(spec.bytes);
  return made;
}

absl::StatusOr<std::shared_ptr<HostAllocation>> Device::BufferStorage::Download(
    const TensorSpec& spec, const Replica& source) {
  if (spec.bytes == 0) {
    WEFT_ASSIGN_OR_RETURN(const auto empty, Placement::Host().storage->Allocate(spec, Layout()));
    return std::static_pointer_cast<HostAllocation>(empty);
  }
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<HostAllocation> made,
                        staging_.Download(AsBuffer(source.allocation), spec));
  device_.downloads_.Add(spec.bytes);
  return made;
}

absl::StatusOr<std::shared_ptr<Allocation>> Device::BufferStorage::Copy(const TensorSpec& spec,
                                                                        const Replica& source,
                                                                        const Layout& layout) {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> made, Allocate(spec, layout));
  if (spec.bytes == 0) return made;
  WEFT_RETURN_IF_ERROR(
      device_.driver_->Copy(AsBuffer(source.allocation), AsBuffer(made), spec.bytes));
  ++device_.dispatches_;
  return made;
}

}  // namespace weft::internal
