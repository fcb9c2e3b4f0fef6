// Android's hardware buffers.

#include <memory>

#include "weft/bindings/java/jni/methods.h"
#include "weft/gpu/driver/descriptor.h"
#include "weft/gpu/hardware_buffer/ndk.h"

namespace weft::internal::jni {
namespace {

constexpr char kJavaObject[] = "Ljava/lang/Object;";
using JavaBuffer = Object<kJavaObject>;

// Null, which the C API refuses, for a closed one or for any other object.
AHardwareBuffer* NativeBufferOf(JavaBuffer buffer) {
  const jclass wanted = Checked(Env()->FindClass("android/hardware/HardwareBuffer"));
  if (buffer.reference == nullptr || !Env()->IsInstanceOf(buffer.reference, wanted)) return nullptr;
  const jmethodID is_closed = Checked(Env()->GetMethodID(wanted, "isClosed", "()Z"));
  if (Checked(Env()->CallBooleanMethod(buffer.reference, is_closed))) return nullptr;
  return ndk::Functions().from_java(Env(), buffer.reference);
}

void CloseFence(int32_t fence) { const Descriptor closing(fence); }

// Java closes the caller's own descriptor, even if a call fails before it gets here.
Descriptor CopyOfFence(int32_t fence) {
  Descriptor borrowed(fence);
  absl::StatusOr<Descriptor> copy = borrowed ? borrowed.Duplicate() : Descriptor();
  borrowed.Release();
  if (!copy.ok()) Fail(WEFT_INVALID_ARGUMENT, std::string(copy.status().message()));
  return *std::move(copy);
}

void SetDoneFence(weft_hardware_view* view, int32_t done) {
  Check(weft_hardware_view_set_done_fence(view, CopyOfFence(done).Release()));
}

weft_image* WrapHardwareImage(const weft_hardware_buffers* buffers, JavaBuffer buffer,
                              int32_t colors, int32_t ready, Runnable release) {
  std::unique_ptr<void, weft_release> owner(Retain(release.reference), RunAndRelease);
  AHardwareBuffer* const native = NativeBufferOf(buffer);
  const int32_t fence = CopyOfFence(ready).Release();
  return Get(weft_image_wrap_hardware_buffer, buffers, native, colors, fence, RunAndRelease,
             owner.release());
}

weft_tensor* WrapHardwareTensor(const weft_hardware_buffers* buffers, JavaBuffer buffer,
                                int32_t type, const std::vector<int64_t>& shape, int32_t ready,
                                Runnable release) {
  std::unique_ptr<void, weft_release> owner(Retain(release.reference), RunAndRelease);
  AHardwareBuffer* const native = NativeBufferOf(buffer);
  const int32_t fence = CopyOfFence(ready).Release();
  return Get(weft_tensor_wrap_hardware_buffer, buffers, native, type, shape.data(), shape.size(),
             fence, RunAndRelease, owner.release());
}

JavaBuffer JavaBufferOf(const weft_hardware_view* view) {
  AHardwareBuffer* const native = Get(weft_hardware_view_get_buffer, view);
  return {Checked(static_cast<jobject>(ndk::Functions().to_java(Env(), native)))};
}

}  // namespace

NativeMethods HardwareBufferMethods() {
  return {
      Method<CloseFence>("fenceClose"),
      Getter<weft_hardware_buffers_new>("hardwareBuffersNew"),
      Method<weft_hardware_buffers_free>("hardwareBuffersFree"),
      Method<WrapHardwareImage>("hardwareWrapImage"),
      Method<WrapHardwareTensor>("hardwareWrapTensor"),
      Getter<weft_image_get_hardware_view>("hardwareViewOfImage"),
      Getter<weft_tensor_get_hardware_view>("hardwareViewOfTensor"),
      Method<JavaBufferOf>("hardwareViewBuffer"),
      Getter<weft_hardware_view_take_ready_fence>("hardwareViewTakeReady"),
      Method<SetDoneFence>("hardwareViewSetDone"),
      Method<weft_hardware_view_free>("hardwareViewFree"),
  };
}

}  // namespace weft::internal::jni
