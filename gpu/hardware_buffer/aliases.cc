#include "weft/gpu/hardware_buffer/aliases.h"

#include <utility>

namespace weft::internal {
namespace {

class HostAlias final : public HostAllocation {
 public:
  explicit HostAlias(HardwareMemory memory) : memory_(std::move(memory)) {}

  absl::Status BeginAccess(Access access) override { return memory_.buffer->Lock(access); }
  void EndAccess(Access /*access*/) override { memory_.buffer->Unlock(); }
  std::byte* data() const override { return memory_.buffer->locked_data(); }
  bool IsWritable() const override {
    return memory_.is_writable && memory_.buffer->AllowsHost(Access::kWrite);
  }
  void AddAliases(std::vector<Replica>& aliases) const override { memory_.AddAliases(aliases); }

 private:
  const HardwareMemory memory_;
};

struct GpuAlias final : DeviceAllocation {
  explicit GpuAlias(HardwareMemory memory) : memory(std::move(memory)) {}

  void AddAliases(std::vector<Replica>& aliases) const override { memory.AddAliases(aliases); }

  const HardwareMemory memory;
};

}  // namespace

Replica HardwareMemory::Own() const {
  return {placement, std::make_shared<HardwareAllocation>(*this), spec.shape};
}

std::optional<Replica> HardwareMemory::OnHost() const {
  if (!buffer->AllowsHost(Access::kRead)) return std::nullopt;
  Layout layout;
  if (!buffer->is_blob()) {
    if (spec.shape.dims[2] != 4) return std::nullopt;
    if (row_stride() != 4 * spec.shape.dims[1]) layout.row_stride = row_stride();
  }
  return Replica{Placement::Host().With(layout), std::make_shared<HostAlias>(*this), spec.shape};
}

std::optional<Replica> HardwareMemory::OnGpu() const {
  if (!buffer->import_status().ok()) return std::nullopt;
  const GpuMemory kind = buffer->is_blob() ? GpuMemory::kBuffer : GpuMemory::kTexture;
  const absl::StatusOr<Arrangement> arrangement = gpu->Arrange(kind, spec, placement.layout);
  if (!arrangement.ok() || arrangement->footprint.linearized) return std::nullopt;
  const auto alias = std::make_shared<GpuAlias>(*this);
  alias->arrangement = *arrangement;
  alias->writable = is_writable;
  // Whoever keeps the GL object keeps the buffer from its pool.
  if (buffer->is_blob()) {
    if (!alias->CheckBufferSize(buffer->description().width).ok()) return std::nullopt;
    alias->buffer = {buffer, buffer->gpu_buffer()};
  } else {
    alias->textures = {{buffer, buffer->gpu_texture()}};
    alias->writable &=
        buffer->gpu_texture()->suits_kernels && (buffer->description().usage & ndk::kGpuDraws) != 0;
  }
  return Replica{gpu->At(kind, placement.layout), alias, spec.shape};
}

void HardwareMemory::AddAliases(std::vector<Replica>& aliases) const {
  for (const std::optional<Replica>& alias : {std::optional(Own()), OnHost(), OnGpu()}) {
    if (alias) aliases.push_back(*alias);
  }
}

}  // namespace weft::internal
