#include "weft/gpu/storage/downloads.h"

#include <algorithm>

#include "weft/formats/memory/yuv_storage.h"
#include "weft/framework/threads/spin.h"
#include "weft/gpu/storage/bundle.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

// A download that has been queued is among its source's readers. Empty if there is no telling.
absl::StatusOr<Fenced::Fences> ReadersOf(const Tensor& tensor) {
  if (Storages::Of(tensor.home()) == nullptr || !tensor.ready_on_gpu()) return Fenced::Fences();
  WEFT_ASSIGN_OR_RETURN(const Lease lease, tensor.Read<PlacementView>(tensor.home()));
  const DeviceAllocation& memory = MemoryOf(lease);
  const Fenced* source = memory.buffer.get();
  if (memory.part != nullptr) source = &memory.part->whole_buffer();
  if (!memory.textures.empty()) source = memory.textures.back().get();
  if (source == nullptr) return Fenced::Fences();
  WEFT_ASSIGN_OR_RETURN(Fenced::Fences users, source->FencesBefore(Access::kWrite));
  WEFT_ASSIGN_OR_RETURN(const Fenced::Fences writer, source->FencesBefore(Access::kRead));
  // GL may not yet have noticed that the writer is done, though a reader that followed it is.
  if (!writer.empty()) users.erase(std::ranges::find(users, writer[0]));
  return users;
}

}  // namespace

absl::StatusOr<bool> StartDownloads(std::span<const Tensor> tensors, bool may_spin) {
  Fenced::Fences awaited;
  bool can_tell = true;
  std::chrono::microseconds patience{};
  for (const Tensor& tensor : tensors) {
    if (tensor.home().on_host() || IsHeldAsYuv(tensor)) continue;
    const bool had_host_copy = tensor.ready_on_cpu();
    WEFT_RETURN_IF_ERROR(tensor.WithHome(Placement::Host()).status());
    WEFT_ASSIGN_OR_RETURN(const Fenced::Fences readers, ReadersOf(tensor));
    if (had_host_copy && readers.empty() && Storages::Of(tensor.home())) continue;  // Uploaded.
    awaited.insert(awaited.end(), readers.begin(), readers.end());
    can_tell = can_tell && !readers.empty();
    if (may_spin && can_tell)
      patience = PatienceFor(Storages::Of(tensor.home())->device()->info().software);
  }
  const auto have_arrived = [&] { return std::ranges::all_of(awaited, &Fence::Passed); };
  return can_tell && SpinUntil(have_arrived, patience);
}

}  // namespace weft::internal
