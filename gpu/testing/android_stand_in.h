// A stand-in for Android's hardware buffers, native fences and their GL extensions, over the real
// GL driver. It ends the program when a rule of the NDK's or of Khronos's is broken. A lock gives a
// copy of the memory, and an unlock writes it back late, so a missing wait reads stale bytes.

#ifndef WEFT_GPU_TESTING_ANDROID_STAND_IN_H_
#define WEFT_GPU_TESTING_ANDROID_STAND_IN_H_

#include <cstddef>
#include <functional>
#include <string>

#include "weft/gpu/hardware_buffer/ndk_types.h"

namespace weft::stand_in {

// As the application's call. A picture's rows are padded to 16 pixels, and YUV is NV21.
AHardwareBuffer* Allocate(const internal::ndk::Description& description);
void Release(AHardwareBuffer* buffer);

// As another device would: calls `use` on the memory some time after the fence `ready`, which it
// closes. Gives the fence after that.
int UseLater(AHardwareBuffer* buffer, int ready, bool writes, std::function<void(std::byte*)> use);
// Waits until every fence has been signalled.
void Settle();

// For a buffer that GL has not imported.
std::byte* MemoryOf(AHardwareBuffer* buffer);

// Makes every so many calls fail, of those that can. 0 is none.
void FailEvery(int calls);
// The driver then lacks the extensions whose names contain `text`. An empty one hides none.
void HideExtensions(const std::string& text);

struct Counts {
  int live_buffers;
  int locks;         // So far, as are the next two.
  int device_waits;  // For a native fence.
  int exported_fences;
};
Counts CountsSoFar();

}  // namespace weft::stand_in

#endif  // WEFT_GPU_TESTING_ANDROID_STAND_IN_H_
