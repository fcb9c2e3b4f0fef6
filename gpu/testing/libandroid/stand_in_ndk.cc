// The NDK's half of the stand-in.

#include <jni.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "weft/gpu/testing/stand_in_state.h"

namespace ndk = weft::internal::ndk;

void AHardwareBuffer::Load() {
  if (!imports.empty()) imports.front().load(memory.data());
}

void AHardwareBuffer::Store() {
  for (const Import& import : imports) import.store(memory.data());
}

namespace weft::stand_in {

State& TheState() {
  static auto& state = *new State;
  return state;
}

void Demand(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "Android's rule is broken: %s\n", rule);
  std::abort();
}

bool ShouldFail() {
  State& state = TheState();
  return state.fail_every > 0 && ++state.calls % state.fail_every == 0;
}

void AwaitFence(int fence) {
  pollfd watched = {.fd = fence, .events = POLLIN};
  Demand(poll(&watched, 1, 60'000) == 1 && watched.revents == POLLIN, "a fence is open and ends");
}

int Later(int ready, std::function<void()> task) {
  const int done = eventfd(0, EFD_CLOEXEC);
  const Locked locked;
  ++TheState().late_tasks;
  std::thread([ready, task = std::move(task), own = dup(done)]() mutable {
    if (ready >= 0) {
      AwaitFence(ready);
      close(ready);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    const Locked locked;
    std::exchange(task, nullptr)();
    eventfd_write(own, 1);
    close(own);
    --TheState().late_tasks;
  }).detach();
  return done;
}

AHardwareBuffer* Allocate(const ndk::Description& description) {
  const bool is_blob = description.format == ndk::kBlob;
  Demand(description.width > 0 && description.height > 0, "a buffer is not empty");
  Demand(description.reserved == 0 && description.more_reserved == 0, "reserved fields are 0");
  Demand(!is_blob || (description.height == 1 && description.layers == 1), "a blob is one row");
  Demand(is_blob || (description.usage & ndk::kGpuDataBuffer) == 0, "a data buffer is a blob");
  auto* const buffer = new AHardwareBuffer{description};
  const size_t stride = is_blob ? description.width : (description.width + 15) / 16 * 16;
  buffer->description.stride = stride;
  buffer->memory.assign(stride * description.height * (is_blob ? 1 : 4), std::byte{0xee});
  const Locked locked;
  ++TheState().counts.live_buffers;
  return buffer;
}

void Release(AHardwareBuffer* buffer) {
  const Locked locked;
  if (--buffer->references > 0) return;
  Demand(buffer->locks == 0, "a buffer is unlocked before it is freed");
  Demand(buffer->imports.empty(), "a buffer outlives the GL buffers that refer to it");
  --TheState().counts.live_buffers;
  delete buffer;
}

int UseLater(AHardwareBuffer* buffer, int ready, bool writes, std::function<void(std::byte*)> use) {
  const Locked locked;
  ++buffer->references;
  buffer->late_writes += writes;
  return Later(ready, [buffer, writes, use = std::move(use)] {
    buffer->Load();
    use(buffer->memory.data());
    if (writes) buffer->Store();
    buffer->late_writes -= writes;
    Release(buffer);
  });
}

void Settle() {
  while (true) {
    if (const Locked locked; TheState().late_tasks == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::byte* MemoryOf(AHardwareBuffer* buffer) { return buffer->memory.data(); }

void FailEvery(int calls) {
  const Locked locked;
  TheState().fail_every = calls;
  TheState().calls = 0;
}

void HideExtensions(const std::string& text) {
  const Locked locked;
  TheState().hidden = text;
}

Counts CountsSoFar() {
  const Locked locked;
  return TheState().counts;
}

}  // namespace weft::stand_in

namespace stand_in = weft::stand_in;
using stand_in::Demand;
using stand_in::Locked;

extern "C" {

int AHardwareBuffer_allocate(const ndk::Description* description, AHardwareBuffer** buffer) {
  const Locked locked;
  if (stand_in::ShouldFail()) return -ENOMEM;
  *buffer = stand_in::Allocate(*description);
  return 0;
}

void AHardwareBuffer_acquire(AHardwareBuffer* buffer) {
  const Locked locked;
  ++buffer->references;
}

void AHardwareBuffer_release(AHardwareBuffer* buffer) { stand_in::Release(buffer); }

void AHardwareBuffer_describe(const AHardwareBuffer* buffer, ndk::Description* description) {
  *description = buffer->description;
}

int AHardwareBuffer_lock(AHardwareBuffer* buffer, uint64_t usage, int32_t fence,
                         const void* /*rect*/, void** address) {
  if (fence >= 0) {
    stand_in::AwaitFence(fence);
    close(fence);
  }
  const Locked locked;
  const bool writes = (usage & ndk::kCpuWritesOften) != 0;
  Demand(usage != 0 && (usage & ~(ndk::kCpuReadsOften | ndk::kCpuWritesOften)) == 0,
         "a lock is for the CPU");
  Demand((usage & ~buffer->description.usage) == 0, "a lock is within the buffer's usage");
  Demand(buffer->late_writes == 0, "writes are complete before a lock");
  Demand(buffer->locks == 0 || (!writes && !buffer->is_locked_to_write), "a writer locks alone");
  if (stand_in::ShouldFail()) return -EIO;
  ++stand_in::TheState().counts.locks;
  if (buffer->locks++ == 0) {
    buffer->Load();
    buffer->mapping = new (std::align_val_t{4096}) std::byte[buffer->memory.size()];
    std::copy_n(buffer->memory.data(), buffer->memory.size(), buffer->mapping);
  }
  buffer->is_locked_to_write = writes;
  *address = buffer->mapping;
  return 0;
}

int AHardwareBuffer_lockPlanes(AHardwareBuffer* buffer, uint64_t usage, int32_t fence,
                               const void* rect, ndk::Planes* planes) {
  void* start = nullptr;
  *planes = {};
  if (const int error = AHardwareBuffer_lock(buffer, usage, fence, rect, &start)) return error;
  const uint32_t stride = buffer->description.stride;
  std::byte* const chroma = static_cast<std::byte*>(start) + stride * buffer->description.height;
  *planes = {3, {{start, 1, stride}, {chroma + 1, 2, stride}, {chroma, 2, stride}}};
  return 0;
}

int AHardwareBuffer_unlock(AHardwareBuffer* buffer, int32_t* fence) {
  const Locked locked;
  Demand(buffer->locks > 0, "an unlock follows a lock");
  if (fence != nullptr) *fence = -1;
  if (--buffer->locks > 0) return 0;
  const std::vector written(buffer->mapping, buffer->mapping + buffer->memory.size());
  operator delete[](std::exchange(buffer->mapping, nullptr), std::align_val_t{4096});
  if (stand_in::ShouldFail()) return -EIO;
  const bool writes = buffer->is_locked_to_write;
  const auto write_back = [writes, written](std::byte* memory) {
    if (writes) std::copy_n(written.data(), written.size(), memory);
  };
  if (fence != nullptr) {
    *fence = stand_in::UseLater(buffer, -1, writes, write_back);
  } else if (writes) {
    write_back(buffer->memory.data());
    buffer->Store();
  }
  return 0;
}

// The tests' own android.hardware.HardwareBuffer holds the address, and no reference.
AHardwareBuffer* AHardwareBuffer_fromHardwareBuffer(JNIEnv* env, jobject object) {
  const jfieldID address = env->GetFieldID(env->GetObjectClass(object), "address", "J");
  return std::bit_cast<AHardwareBuffer*>(env->GetLongField(object, address));
}

jobject AHardwareBuffer_toHardwareBuffer(JNIEnv* env, AHardwareBuffer* buffer) {
  const jclass type = env->FindClass("android/hardware/HardwareBuffer");
  return env->NewObject(type, env->GetMethodID(type, "<init>", "(J)V"),
                        std::bit_cast<jlong>(buffer));
}

}  // extern "C"
