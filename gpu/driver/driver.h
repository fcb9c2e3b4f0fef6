// The few things that GL and OpenCL must each do. Ordering, pools, staging, layouts, counters,
// kernel text and the choice of device are written once, above this interface.

#ifndef WEFT_GPU_DRIVER_DRIVER_H_
#define WEFT_GPU_DRIVER_DRIVER_H_

#include <climits>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "weft/framework/profile.h"
#include "weft/gpu/device_info.h"
#include "weft/gpu/driver/fence.h"

namespace weft::internal {

// Everything that a driver makes keeps it usable, is ready for any of its queues, and may be
// destroyed on any thread, even while queued commands still refer to it.

class Buffer : public Fenced {};

// Two-dimensional, with four lanes to a texel.
struct TextureFormat {
  int64_t texel_bytes() const { return 4 * ElementSize(lane); }
  int64_t bytes() const { return texel_bytes() * width * height; }

  friend bool operator==(const TextureFormat&, const TextureFormat&) = default;

  ElementType lane{};  // A float or an integer, of up to 32 bits.
  bool normalized = false;
  int64_t width = 0;
  int64_t height = 0;
};

class Texture : public Fenced {
 public:
  explicit Texture(const TextureFormat& format) : format(format) {}

  const TextureFormat format;
  bool suits_kernels = true;  // One of the application's may only be fit for sampling.
};

// Host memory that the device reaches by DMA, aligned as a HostAllocation is.
class PinnedMemory : public Fenced {
 public:
  virtual std::byte* data() const = 0;

 protected:
  // Bytes to skip from the start of a mapping, which has kAlignment to spare for this.
  static size_t Misalignment(const void* mapping) {
    return -reinterpret_cast<uintptr_t>(mapping) % HostAllocation::kAlignment;
  }
};

// Memory that another API or process has allocated.
struct ExternalMemory {
  void* hardware_buffer = nullptr;          // An AHardwareBuffer, or else
  const Descriptor* opaque_file = nullptr;  // what Vulkan exports, which is only borrowed.
  int64_t bytes = 0;                        // Of the whole allocation.
  std::shared_ptr<const void> owner;        // Kept for as long as the driver refers to the memory.
};

class Program {
 public:
  virtual ~Program() = default;

  int group_limit = INT_MAX;  // It runs only if it was compiled for groups no larger than this.
};

// One run of a program that gpu/kernel generated.
struct Launch {
  struct Binding {
    const Buffer* buffer;
    Access access;
    int64_t bytes;
    int64_t offset = 0;                // A multiple of 256, which suits every GL.
    const Texture* texture = nullptr;  // In place of the buffer.
  };

  const Program* program = nullptr;
  absl::InlinedVector<Binding, 4> bindings;
  absl::InlinedVector<uint32_t, 8> parameters;
  uint32_t groups = 1;  // At least one.
  int entry = 0;        // Which of the program's kernels.
  bool waits = false;   // For the launches before it in the same Dispatch.
};

struct Use {
  const Fenced* memory;
  Access access;
};

// A copy of the first `bytes` of one memory to the start of the other.
struct Transfer {
  const PinnedMemory& host;
  const Buffer& device;
  int64_t bytes;
};

// What a trace calls some commands.
struct Activity {
  TraceSpan::Kind kind = TraceSpan::Kind::kKernel;
  const char* name = nullptr;  // Null is not traced.
  int64_t bytes = 0;
};

// A fence costs a GL device as much time as two or three small kernels.
enum class Fencing {
  kAtOnce,
  // Later commands may come before the fence, and share it. Whoever waits for it may need the
  // queue's Run, so this is for one queue of a driver, whose tasks wait for no other thread.
  kShared,
};

class Stopwatch;

// A GL context or an OpenCL command queue. Its commands take effect in order, and beside those of
// other queues. Thread-safe. No call waits for the device.
class Queue {
 public:
  Queue();
  virtual ~Queue();

  QueueId id() const { return id_; }

  // Runs `task` where it can queue commands, and alone. On a device whose queues do not
  // overlap, calls may nest.
  virtual absl::Status Run(absl::FunctionRef<absl::Status()> task) = 0;

  // Makes this queue wait, on the device, for other queues' work that conflicts with `uses`.
  absl::Status Order(std::span<const Use> uses);
  // Orders, runs `commands`, and leaves a fence after them on all the memory.
  absl::StatusOr<FencePtr> Submit(std::span<const Use> uses,
                                  absl::FunctionRef<absl::Status()> commands,
                                  const Activity& activity = {},
                                  Fencing fencing = Fencing::kAtOnce);
  // For commands that the application has queued since Order.
  absl::Status FenceOuterCommands(std::span<const Use> uses);
  // A sync file that is signalled once `use` may begin outside the driver, or none if it may now.
  // Where the driver makes no such files, this waits.
  absl::StatusOr<Descriptor> HandOver(const Use& use);

  // The commands, for Submit. Sizes are positive, and offsets are into the buffer.
  virtual absl::Status Upload(const PinnedMemory& from, const Buffer& to, int64_t offset,
                              int64_t bytes) = 0;
  virtual absl::Status Download(const Buffer& from, int64_t offset, const PinnedMemory& to,
                                int64_t bytes) = 0;
  // Both at once, if the driver can. The four memories are distinct.
  virtual absl::Status Exchange(const Transfer& up, const Transfer& down);
  virtual absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) = 0;
  // These two move a whole texture, bit for bit.
  virtual absl::Status CopyToTexture(const Buffer& from, int64_t offset, const Texture& to) = 0;
  virtual absl::Status CopyFromTexture(const Texture& from, const Buffer& to, int64_t offset) = 0;
  // The launches may overlap one another, as far as `waits` allows.
  virtual absl::Status Dispatch(std::span<const Launch> launches) = 0;
  // Makes the kernels so far take effect in order, as other commands do unasked.
  virtual void Barrier() {}

 private:
  // All within Run. A fence is sure to be reached without further calls.
  virtual absl::Status Await(const Fence& fence) = 0;
  virtual absl::StatusOr<FencePtr> InsertFence() = 0;
  virtual absl::StatusOr<FencePtr> PromiseFence() { return InsertFence(); }  // Fencing::kShared.
  // Where the driver has no sync files, these give false and no descriptor.
  virtual bool AwaitSyncFile(const Descriptor& /*file*/) { return false; }
  virtual Descriptor InsertSyncFile() { return Descriptor(); }

  // Returns the fences that it made the queue wait for.
  absl::StatusOr<Fenced::Fences> AwaitConflicts(std::span<const Use> uses);

  const QueueId id_;
  std::unique_ptr<Stopwatch> stopwatch_;  // Made when first needed, within Run.
};

struct DeviceLimits {
  int64_t buffer_bytes = 0;   // The most that one buffer may have.
  int64_t binding_bytes = 0;  // The most of a buffer that a kernel can address.
  int64_t texture_side = 0;   // 0 if it has no textures.
  int group_size = 0;
  int group_memory_bytes = 16 << 10;
  int compute_units = 1;         // How many groups run side by side, at the least. GL guesses it.
  int kernel_buffers = INT_MAX;  // GL counts a buffer once for each width that it is used in.
  int kernel_textures = INT_MAX;
  bool cuts_loops = false;       // An item's loops end early, in silence, after so many turns.
  bool converts_texels = false;  // Kernels see floats and normalized lanes as values, not as bits.
  bool joins_kernels = false;    // One program may hold several kernels.
  bool queues_overlap = true;    // Whether transfers gain from queues of their own.
};

// One open device. Thread-safe. No call waits for a queue.
class Driver {
 public:
  virtual ~Driver() = default;

  const DeviceInfo& info() const { return info_; }
  const DeviceLimits& limits() const { return limits_; }

  virtual absl::StatusOr<std::shared_ptr<Queue>> NewQueue() = 0;
  // `initial` is null or has `bytes` bytes.
  virtual absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes, const void* initial) = 0;
  virtual absl::StatusOr<std::unique_ptr<Texture>> NewTexture(const TextureFormat& format) = 0;
  virtual absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) = 0;
  // These two share the memory. They give UNIMPLEMENTED where the driver cannot. Unlike other
  // memory, theirs must not be destroyed while commands refer to it.
  virtual absl::StatusOr<std::unique_ptr<Buffer>> ImportBuffer(const ExternalMemory& /*memory*/) {
    return absl::UnimplementedError("the driver imports no buffers");
  }
  virtual absl::StatusOr<std::unique_ptr<Texture>> ImportTexture(const ExternalMemory& /*memory*/,
                                                                 const TextureFormat& /*format*/) {
    return absl::UnimplementedError("the driver imports no textures");
  }
  // For use in `queue` alone. Calls from several threads overlap where the driver allows it.
  virtual absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source,
                                                           int group_size, Queue& queue) = 0;
  // A compiled program as bytes, or nothing where the driver has none to give; and back.
  virtual std::string Save(const Program& /*program*/, Queue& /*queue*/) { return ""; }
  virtual absl::StatusOr<std::unique_ptr<Program>> Load(const std::string& /*binary*/,
                                                        int /*group_size*/, Queue& /*queue*/) {
    return absl::UnimplementedError("the driver loads no binaries");
  }

 protected:
  DeviceInfo info_;
  DeviceLimits limits_;
};

// A way to reach a device that may or may not work. Its position in an API's list is the device's
// index.
struct DriverCandidate {
  std::string label;  // For errors: "EGL device 0".
  std::function<absl::StatusOr<std::unique_ptr<Driver>>()> open;
  bool last_resort = false;  // Tried only if none before it opened.
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_DRIVER_H_
