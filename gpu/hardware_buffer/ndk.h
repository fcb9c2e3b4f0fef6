// The functions of AHardwareBuffer. Which of them a device has depends on its version of Android.

#ifndef WEFT_GPU_HARDWARE_BUFFER_NDK_H_
#define WEFT_GPU_HARDWARE_BUFFER_NDK_H_

#include <memory>

#include "absl/status/status.h"
#include "weft/gpu/hardware_buffer/ndk_types.h"

namespace weft::internal::ndk {

struct Api {
  absl::Status status;  // If it is not OK, the functions are null.
  int (*allocate)(const Description*, AHardwareBuffer**);
  void (*acquire)(AHardwareBuffer*);
  void (*release)(AHardwareBuffer*);
  void (*describe)(const AHardwareBuffer*, Description*);
  int (*lock)(AHardwareBuffer*, uint64_t usage, int32_t fence, const void* rect, void** address);
  int (*unlock)(AHardwareBuffer*, int32_t* fence);
  // Null before Android 10.
  int (*lock_planes)(AHardwareBuffer*, uint64_t usage, int32_t fence, const void* rect, Planes*);
  // Between this and android.hardware.HardwareBuffer. `env` is a JNIEnv.
  AHardwareBuffer* (*from_java)(void* env, void* object);
  void* (*to_java)(void* env, AHardwareBuffer*);
};

// Thread-safe.
const Api& Functions();

// The rest requires that those were found.

using Reference = std::shared_ptr<AHardwareBuffer>;
Reference Acquire(AHardwareBuffer* buffer);
Reference TakeOver(AHardwareBuffer* buffer);
Description Describe(const AHardwareBuffer* buffer);

// For the result of a call.
absl::Status StatusOf(int result, const char* call);

}  // namespace weft::internal::ndk

#endif  // WEFT_GPU_HARDWARE_BUFFER_NDK_H_
