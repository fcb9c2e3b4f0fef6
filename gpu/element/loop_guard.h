// Finds out whether a driver cut a kernel's loops short.
//
// Mesa's llvmpipe gives all of an item's loops one allowance of turns. Once that is spent, every
// loop ends after one turn. So a short loop at the kernel's end shows whether any before it was
// cut, whatever its form.

#ifndef WEFT_GPU_ELEMENT_LOOP_GUARD_H_
#define WEFT_GPU_ELEMENT_LOOP_GUARD_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "weft/framework/mutex.h"
#include "weft/gpu/kernel/kernel.h"

namespace weft::internal {

// Thread-safe.
class LoopGuard {
 public:
  // Whether `text` may have a loop, and `device` may cut it.
  static bool IsNeeded(const std::string& text, const Device& device);

  // Adds the check to the end of a body that does not return. It takes one buffer binding.
  static void AddTo(Kernel& kernel);

  static absl::StatusOr<std::unique_ptr<LoopGuard>> Create(std::shared_ptr<Device> device);

  // Completes the launches of such a kernel with what the check needs, runs them, and waits. Fails
  // with ResourceExhausted if a loop was cut, and then their outputs are wrong.
  absl::Status Dispatch(std::span<Launch> launches);

 private:
  LoopGuard(std::shared_ptr<Device> device, Surface last_cut,
            std::unique_ptr<PinnedMemory> last_cut_on_host);

  const std::shared_ptr<Device> device_;
  Mutex mutex_;  // Held for a whole Dispatch.
  uint32_t run_ ABSL_GUARDED_BY(mutex_) = 0;
  // The number of the latest run that was cut short.
  const Surface last_cut_ ABSL_GUARDED_BY(mutex_);
  const std::unique_ptr<PinnedMemory> last_cut_on_host_ ABSL_PT_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_LOOP_GUARD_H_
