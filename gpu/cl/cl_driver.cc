#include "weft/gpu/cl/cl_driver.h"

#include <cstring>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/framework/status.h"
#include "weft/gpu/cl/cl_api.h"

namespace weft::internal {
namespace {

// What every object of a driver needs, until it is itself released.
struct ClContext : ClApi {
  explicit ClContext(const ClApi& api) : ClApi(api) {}
  ClContext(const ClContext&) = delete;
  ClContext& operator=(const ClContext&) = delete;
  ~ClContext() {
    for (cl_command_queue each : {queue, mapping_queue}) {
      if (each == nullptr) continue;
      clFinish(each);  // A driver's threads must not be at work when the process exits.
      clReleaseCommandQueue(each);
    }
    if (context != nullptr) clReleaseContext(context);
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_command_queue mapping_queue = nullptr;  // So that pinning need not wait behind kernels.
};

// Owns one reference to an OpenCL object.
template <typename Handle, auto kRelease>
struct ClObject {
  explicit ClObject(std::shared_ptr<const ClContext> context) : cl(std::move(context)) {}
  ClObject(const ClObject&) = delete;
  ClObject& operator=(const ClObject&) = delete;
  ~ClObject() {
    if (handle != nullptr) ((*cl).*kRelease)(handle);
  }

  const std::shared_ptr<const ClContext> cl;
  Handle handle = nullptr;
};

using ClMemory = ClObject<cl_mem, &ClApi::clReleaseMemObject>;

struct ClBuffer final : Buffer, ClMemory {
  using ClMemory::ClMemory;
};

struct ClPinned final : PinnedMemory, ClMemory {
  using ClMemory::ClMemory;

  // The unmapping queues behind any transfer that still uses the memory.
  ~ClPinned() override {
    if (mapping == nullptr) return;
    cl->clEnqueueUnmapMemObject(cl->queue, handle, mapping, 0, nullptr, nullptr);
    cl->clFlush(cl->queue);
  }

  std::byte* data() const override { return mapping + Misalignment(mapping); }

  std::byte* mapping = nullptr;
};

struct ClFence final : Fence, ClObject<cl_event, &ClApi::clReleaseEvent> {
  using ClObject::ClObject;

  bool Passed() const override {
    cl_int state = CL_QUEUED;
    cl->clGetEventInfo(handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    return state <= CL_COMPLETE;  // Failures are negative.
  }

  absl::Status Wait() const override {
    return ClStatus(cl->clWaitForEvents(1, &handle), "clWaitForEvents");
  }
};

struct ClKernel final : Program, ClObject<cl_kernel, &ClApi::clReleaseKernel> {
  using ClObject::ClObject;

  size_t group_size = 0;
  mutable std::mutex arguments;  // They are the kernel's state until it is queued.
};

cl_mem HandleOf(const Buffer& buffer) { return static_cast<const ClBuffer&>(buffer).handle; }

// `query(size, data, size_needed)` is one of the clGet...Info calls.
template <typename Query>
std::string GetText(Query query) {
  size_t size = 0;
  query(0, nullptr, &size);
  std::string text(size, '\0');
  query(size, text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  return text;
}

template <typename T>
T GetInfo(const ClApi& cl, cl_device_id device, cl_device_info name) {
  if constexpr (std::is_same_v<T, std::string>) {
    return GetText([&](size_t size, void* data, size_t* needed) {
      cl.clGetDeviceInfo(device, name, size, data, needed);
    });
  } else {
    T value{};
    cl.clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return value;
  }
}

bool HasType(const ClApi& cl, cl_device_id device, cl_device_type type) {
  return (GetInfo<cl_device_type>(cl, device, CL_DEVICE_TYPE) & type) != 0;
}

class ClDriver final : public Driver {
 public:
  static absl::StatusOr<std::unique_ptr<Driver>> Open(int index, const ClApi& api,
                                                      cl_device_id device) {
    auto cl = std::make_shared<ClContext>(api);
    cl_int code = CL_SUCCESS;
    cl->device = device;
    cl->context = api.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateContext"));
    for (cl_command_queue* queue : {&cl->queue, &cl->mapping_queue}) {
      *queue = api.clCreateCommandQueue(cl->context, device, 0, &code);
      WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateCommandQueue"));
    }
    return std::make_unique<ClDriver>(index, std::move(cl));
  }

  ClDriver(int index, std::shared_ptr<const ClContext> cl) : cl_(std::move(cl)) {
    info_ = {GpuApi::kCl, index, GetInfo<std::string>(*cl_, cl_->device, CL_DEVICE_NAME),
             GetInfo<std::string>(*cl_, cl_->device, CL_DEVICE_VERSION),
             HasType(*cl_, cl_->device, CL_DEVICE_TYPE_CPU)};
    // Pinned memory for the largest buffer needs room to be aligned.
    limits_.buffer_bytes = GetInfo<cl_ulong>(*cl_, cl_->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) -
                           HostAllocation::kAlignment;
    limits_.binding_bytes = limits_.buffer_bytes;
    limits_.group_size = GetInfo<size_t>(*cl_, cl_->device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  }

  absl::StatusOr<std::unique_ptr<Buffer>> NewBuffer(int64_t bytes, const void* initial) override {
    auto buffer = std::make_unique<ClBuffer>(cl_);
    WEFT_RETURN_IF_ERROR(Allocate(*buffer, initial ? CL_MEM_COPY_HOST_PTR : 0, bytes, initial));
    return buffer;
  }

  absl::StatusOr<std::unique_ptr<PinnedMemory>> NewPinned(int64_t bytes) override {
    const int64_t size = bytes + HostAllocation::kAlignment;
    auto pinned = std::make_unique<ClPinned>(cl_);
    WEFT_RETURN_IF_ERROR(Allocate(*pinned, CL_MEM_ALLOC_HOST_PTR, size, nullptr));
    cl_int code = CL_SUCCESS;
    pinned->mapping = static_cast<std::byte*>(
        cl_->clEnqueueMapBuffer(cl_->mapping_queue, pinned->handle, CL_TRUE,
                                CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, &code));
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clEnqueueMapBuffer"));
    return pinned;
  }

  absl::StatusOr<std::unique_ptr<Fence>> Upload(const PinnedMemory& from, const Buffer& to,
                                                int64_t bytes) override {
    return Fenced("clEnqueueWriteBuffer", [&](cl_event* event) {
      return cl_->clEnqueueWriteBuffer(cl_->queue, HandleOf(to), CL_FALSE, 0, bytes, from.data(), 0,
                                       nullptr, event);
    });
  }

  absl::StatusOr<std::unique_ptr<Fence>> Download(const Buffer& from, const PinnedMemory& to,
                                                  int64_t bytes) override {
    return Fenced("clEnqueueReadBuffer", [&](cl_event* event) {
      return cl_->clEnqueueReadBuffer(cl_->queue, HandleOf(from), CL_FALSE, 0, bytes, to.data(), 0,
                                      nullptr, event);
    });
  }

  absl::Status Copy(const Buffer& from, const Buffer& to, int64_t bytes) override {
    return ClStatus(cl_->clEnqueueCopyBuffer(cl_->queue, HandleOf(from), HandleOf(to), 0, 0, bytes,
                                             0, nullptr, nullptr),
                    "clEnqueueCopyBuffer");
  }

  absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source,
                                                   int group_size) override {
    ClObject<cl_program, &ClApi::clReleaseProgram> program(cl_);
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    program.handle = cl_->clCreateProgramWithSource(cl_->context, 1, &text, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateProgramWithSource"));
    code = cl_->clBuildProgram(program.handle, 1, &cl_->device, "-w", nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE) {
      return InvalidArgument() << "cannot compile: " << BuildLog(program.handle);
    }
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clBuildProgram"));
    auto kernel = std::make_unique<ClKernel>(cl_);
    kernel->group_size = group_size;
    kernel->handle = cl_->clCreateKernel(program.handle, "weft_main", &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateKernel"));
    return kernel;
  }

  absl::Status Dispatch(std::span<const Launch> launches) override {
    for (const Launch& launch : launches) WEFT_RETURN_IF_ERROR(Issue(launch));
    return ClStatus(cl_->clFlush(cl_->queue), "clFlush");
  }

  absl::StatusOr<std::unique_ptr<Fence>> InsertFence() override {
    return Fenced("clEnqueueMarkerWithWaitList", [&](cl_event* event) {
      return cl_->clEnqueueMarkerWithWaitList(cl_->queue, 0, nullptr, event);
    });
  }

 private:
  absl::Status Allocate(ClMemory& memory, cl_mem_flags flags, int64_t bytes, const void* initial) {
    cl_int code = CL_SUCCESS;
    memory.handle = cl_->clCreateBuffer(cl_->context, CL_MEM_READ_WRITE | flags, bytes,
                                        const_cast<void*>(initial), &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateBuffer"))
        << "allocating " << bytes << " bytes for " << info_;
    return absl::OkStatus();
  }

  template <typename Enqueue>
  absl::StatusOr<std::unique_ptr<Fence>> Fenced(const char* call, Enqueue enqueue) {
    auto fence = std::make_unique<ClFence>(cl_);
    WEFT_RETURN_IF_ERROR(ClStatus(enqueue(&fence->handle), call));
    WEFT_RETURN_IF_ERROR(ClStatus(cl_->clFlush(cl_->queue), "clFlush"));
    return fence;
  }

  std::string BuildLog(cl_program program) const {
    return GetText([&](size_t size, void* data, size_t* needed) {
      cl_->clGetProgramBuildInfo(program, cl_->device, CL_PROGRAM_BUILD_LOG, size, data, needed);
    });
  }

  absl::Status Issue(const Launch& launch) {
    const auto& kernel = static_cast<const ClKernel&>(*launch.program);
    const std::lock_guard lock(kernel.arguments);
    cl_uint next = 0;
    const auto pass = [&](size_t size, const void* value) {
      return ClStatus(cl_->clSetKernelArg(kernel.handle, next++, size, value), "clSetKernelArg");
    };
    for (const Launch::Binding& binding : launch.bindings) {
      const cl_mem memory = HandleOf(*binding.buffer);
      WEFT_RETURN_IF_ERROR(pass(sizeof(cl_mem), static_cast<const void*>(&memory)));
      const cl_ulong offset = binding.offset / sizeof(cl_uint4);
      WEFT_RETURN_IF_ERROR(pass(sizeof offset, &offset));
    }
    for (const cl_uint value : launch.parameters) WEFT_RETURN_IF_ERROR(pass(sizeof value, &value));
    const size_t items = launch.groups * kernel.group_size;
    return ClStatus(cl_->clEnqueueNDRangeKernel(cl_->queue, kernel.handle, 1, nullptr, &items,
                                                &kernel.group_size, 0, nullptr, nullptr),
                    "clEnqueueNDRangeKernel");
  }

  const std::shared_ptr<const ClContext> cl_;
};

// `query(capacity, items, count)` fails where there are none.
template <typename T, typename Query>
std::vector<T> GetList(Query query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> items(count);
  if (query(count, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

std::vector<cl_device_id> QueryDevices(const ClApi& cl) {
  // Some drivers set themselves up in these calls, and are not ready for two at once.
  static std::mutex discovery;
  const std::lock_guard lock(discovery);
  std::vector<cl_device_id> gpus;
  std::vector<cl_device_id> others;
  for (cl_platform_id platform : GetList<cl_platform_id>(cl.clGetPlatformIDs)) {
    const auto query = [&](cl_uint size, cl_device_id* ids, cl_uint* count) {
      return cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, size, ids, count);
    };
    for (cl_device_id device : GetList<cl_device_id>(query)) {
      (HasType(cl, device, CL_DEVICE_TYPE_GPU) ? gpus : others).push_back(device);
    }
  }
  gpus.insert(gpus.end(), others.begin(), others.end());
  return gpus;
}

}  // namespace

std::vector<DriverCandidate> ClCandidates(const std::string& library) {
  const absl::StatusOr<ClApi> api = ClApi::Load(library);
  if (!api.ok()) return {{"OpenCL library", [error = api.status()] { return error; }}};
  std::vector<DriverCandidate> candidates;
  for (cl_device_id device : QueryDevices(*api)) {
    const int index = static_cast<int>(candidates.size());
    candidates.push_back({absl::StrCat("OpenCL device ", index), [index, cl = *api, device] {
                            return ClDriver::Open(index, cl, device);
                          }});
  }
  if (candidates.empty()) {
    return {{library, [] { return absl::UnavailableError("no driver offers a device"); }}};
  }
  return candidates;
}

}  // namespace weft::internal
