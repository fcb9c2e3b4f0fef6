#include "weft/benchmarks/plain_copy.h"

#include <cstring>
#include <memory>
#include <utility>

#include "weft/framework/status.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/testing/buffer_view.h"

namespace weft::internal {
namespace {

Job HostCopy(const Tensor& source, Tensor target) {
  return [source, target = std::move(target)]() mutable -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(const auto from, source.Read<HostView>());
    WEFT_ASSIGN_OR_RETURN(const auto to, target.Write<HostView>());
    std::memcpy(to.bytes().data(), from.bytes().data(), source.bytes());
    return absl::OkStatus();
  };
}

// Updating a shared tensor makes the driver copy it.
Job DriverCopy(const Tensor& source, const std::shared_ptr<Storages>& storages) {
  return [source, storages] { return Tensor(source).Update<BufferView>(*storages).status(); };
}

absl::StatusOr<Job> KernelCopy(const Tensor& source, const std::shared_ptr<Storages>& storages,
                               uint32_t vectors_per_item) {
  const std::shared_ptr<Device> device = storages->device();
  const uint32_t group_size = std::min(device->limits().group_size, 256);
  const Kernel kernel = {.objects = {{"dst", Access::kWrite, {128}}, {"src", Access::kRead, {128}}},
                         .parameters = {"vectors"},
                         .constants = {{"kGroupSize", group_size}, {"kPerItem", vectors_per_item}},
                         .group_size = static_cast<int>(group_size),
                         .body = R"(
        uint first = group_index * kGroupSize * kPerItem + local_index;
        uint4 values[kPerItem];
        for (uint i = 0u; i < kPerItem; ++i) {
          values[i] = src_read128(min(first + i * kGroupSize, vectors - 1u));
        }
        for (uint i = 0u; i < kPerItem; ++i) {
          if (first + i * kGroupSize < vectors) dst_write128(first + i * kGroupSize, values[i]);
        })"};
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<const Program> program, Compile(kernel, *device));
  const uint32_t vectors = PaddedSize(source.bytes()) / 16;
  const uint32_t groups = (vectors - 1) / (group_size * vectors_per_item) + 1;
  return [=]() -> absl::Status {
    Tensor target(source.element_type(), source.shape());
    WEFT_ASSIGN_OR_RETURN(const auto from, source.Read<BufferView>(*storages));
    WEFT_ASSIGN_OR_RETURN(const auto to, target.Write<BufferView>(*storages));
    const Launch launch = {program.get(), {to.binding(), from.binding()}, {vectors}, groups};
    return device->Dispatch({&launch, 1});
  };
}

}  // namespace

absl::StatusOr<std::vector<Job>> PlainCopies(const Tensor& source) {
  const std::shared_ptr<Storages> storages = Storages::Of(source.home());
  if (storages == nullptr) {
    return std::vector{HostCopy(source, Tensor(source.element_type(), source.shape()))};
  }
  std::vector<Job> copies = {DriverCopy(source, storages)};
  for (uint32_t vectors_per_item : {1, 4}) {
    WEFT_ASSIGN_OR_RETURN(copies.emplace_back(), KernelCopy(source, storages, vectors_per_item));
  }
  return copies;
}

}  // namespace weft::internal
