#include "weft/gpu/device/device.h"

#include <bit>
#include <utility>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using Uses = absl::InlinedVector<Use, 8>;

Uses UsesOf(const Buffer& buffer, Access buffer_access, Device::Textures textures) {
  Uses uses = {{&buffer, buffer_access}};
  for (const auto& texture : textures) {
    uses.push_back(
        {texture.get(), buffer_access == Access::kRead ? Access::kWrite : Access::kRead});
  }
  return uses;
}

Activity CopyOf(Device::Textures textures) {
  return {.name = "texture copy",
          .bytes = textures.empty() ? 0 : std::ssize(textures) * textures[0]->format.bytes()};
}

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> Device::Open(std::unique_ptr<Driver> driver,
                                                     const GpuBudget& budget,
                                                     const std::string& program_directory) {
  std::shared_ptr<Device> device(new Device(std::move(driver), budget));
  WEFT_ASSIGN_OR_RETURN(device->queue_, device->driver_->NewQueue());
  WEFT_ASSIGN_OR_RETURN(device->staging_, Staging::Create(device->driver_, device->queue_, budget));
  device->programs_.emplace(*device->driver_, *device->queue_, program_directory);
  return device;
}

Device::Device(std::unique_ptr<Driver> driver, const GpuBudget& budget)
    : driver_(std::move(driver)),
      limits_(driver_->limits()),
      buffers_(budget.idle_bytes),
      textures_(budget.idle_bytes) {
  limits_.texture_side = std::min(limits_.texture_side, budget.texture_side);
  limits_.buffer_bytes = std::min(limits_.buffer_bytes, budget.buffer_bytes);
}

template <typename Make>
auto Device::Allocate(Make make) {
  ++allocations_;
  auto made = make();
  if (!absl::IsResourceExhausted(made.status())) return made;
  const bool had_buffers = buffers_.Clear();
  if (textures_.Clear() || had_buffers) made = make();
  return made;
}

absl::StatusOr<std::shared_ptr<Buffer>> Device::TakeBuffer(int64_t bytes,
                                                           std::optional<QueueId> writer) {
  if (PaddedSize(bytes) > limits_.buffer_bytes) {
    return ResourceExhausted() << "a tensor of " << bytes << " bytes is over the "
                               << limits_.buffer_bytes << " that one buffer can hold on " << info();
  }
  const int64_t size = std::min(SizeClass(bytes), limits_.buffer_bytes);
  return buffers_.Take(
      size, size, [&] { return Allocate([&] { return driver_->NewBuffer(size, nullptr); }); },
      [&](const Buffer& idle) { return idle.IsBusy(writer.value_or(queue_->id())); });
}

absl::StatusOr<std::shared_ptr<Texture>> Device::TakeTexture(const TextureFormat& format) {
  return textures_.Take(
      format, format.bytes(), [&] { return Allocate([&] { return driver_->NewTexture(format); }); },
      [&](const Texture& idle) { return idle.IsBusy(queue_->id()); });
}

absl::StatusOr<Surface> Device::TakeSurface(int64_t bytes,
                                            const std::optional<TextureFormat>& texture) {
  Surface surface = {.bytes = bytes};
  if (texture) {
    WEFT_ASSIGN_OR_RETURN(surface.texture, TakeTexture(*texture));
  } else {
    WEFT_ASSIGN_OR_RETURN(surface.buffer, TakeBuffer(bytes));
  }
  return surface;
}

absl::StatusOr<Surface> Device::NewConstant(std::span<const std::byte> data) {
  std::vector<std::byte> padded(PaddedSize(data.size()));
  std::copy_n(data.data(), data.size(), padded.data());
  Surface constant = {.bytes = std::ssize(data)};
  WEFT_ASSIGN_OR_RETURN(constant.buffer,
                        Allocate([&] { return driver_->NewBuffer(padded.size(), padded.data()); }));
  return constant;
}

int64_t Device::window_bytes() const {
  return std::bit_floor<uint64_t>(std::min(int64_t{1} << 31, limits_.binding_bytes));
}

absl::Status Device::Dispatch(std::span<const Launch> launches) {
  Uses uses;
  int64_t written = 0;
  for (const Launch& launch : launches) {
    for (const Launch::Binding& binding : launch.bindings) {
      if (binding.bytes > limits_.binding_bytes) {
        return ResourceExhausted()
               << "a buffer of " << binding.bytes << " bytes is over the " << limits_.binding_bytes
               << " that a kernel can bind on " << info();
      }
      uses.push_back({binding.buffer, binding.access});
      if (binding.texture != nullptr) uses.back().memory = binding.texture;
      if (binding.access == Access::kWrite)
        written = std::max(written, binding.offset + binding.bytes);
    }
  }
  return Submit(uses, std::ssize(launches), {.name = "output", .bytes = written},
                [&] { return queue_->Dispatch(launches); });
}

absl::Status Device::Copy(const Buffer& from, const Buffer& to, int64_t bytes) {
  const Use uses[] = {{&from, Access::kRead}, {&to, Access::kWrite}};
  return Submit(uses, 1, {.name = "copy", .bytes = bytes},
                [&] { return queue_->Copy(from, to, bytes); });
}

absl::Status Device::CopyToTextures(const Buffer& from, Textures to) {
  return Submit(UsesOf(from, Access::kRead, to), std::ssize(to), CopyOf(to), [&]() -> absl::Status {
    for (size_t i = 0; i < to.size(); ++i) {
      WEFT_RETURN_IF_ERROR(queue_->CopyToTexture(from, i * to[i]->format.bytes(), *to[i]));
    }
    return absl::OkStatus();
  });
}

absl::Status Device::CopyFromTextures(Textures from, const Buffer& to) {
  return Submit(
      UsesOf(to, Access::kWrite, from), std::ssize(from), CopyOf(from), [&]() -> absl::Status {
        for (size_t i = 0; i < from.size(); ++i) {
          WEFT_RETURN_IF_ERROR(queue_->CopyFromTexture(*from[i], to, i * from[i]->format.bytes()));
        }
        return absl::OkStatus();
      });
}

absl::Status Device::Submit(std::span<const Use> uses, int64_t dispatches, const Activity& activity,
                            absl::FunctionRef<absl::Status()> commands) {
  const auto commands_in_order = [&] {
    absl::Status status = commands();
    queue_->Barrier();
    return status;
  };
  WEFT_RETURN_IF_ERROR(
      queue_->Submit(uses, commands_in_order, activity, Fencing::kShared).status());
  dispatches_ += dispatches;
  return absl::OkStatus();
}

void Device::WhenUnused(std::shared_ptr<const Fenced> memory, std::function<void()> then) {
  releaser_.Post([memory = std::move(memory), then = std::move(then)]() mutable {
    memory->WaitOnHost(Access::kWrite).IgnoreError();
    memory = nullptr;
    then();
  });
}

absl::Status Device::WaitUntilIdle() {
  WEFT_ASSIGN_OR_RETURN(const FencePtr fence, queue_->Submit({}, absl::OkStatus));
  return fence->Wait();
}

void Device::AddStatsTo(GpuStats& stats) const {
  (info().api == GpuApi::kGl ? stats.gl_dispatches : stats.cl_dispatches) += dispatches_;
  stats.programs_compiled += programs_->compiled();
  stats.allocations += allocations_ + staging_->blocks_made();
}

}  // namespace weft::internal
