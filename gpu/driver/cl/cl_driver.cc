#include "weft/gpu/driver/cl/cl_driver.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/gpu/driver/cl/cl_command_queue.h"
#include "weft/gpu/driver/cl/signal_guard.h"

namespace weft::internal {
namespace {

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
    return ClInfo<T>(cl.clGetDeviceInfo, device, name);
  }
}

bool HasType(const ClApi& cl, cl_device_id device, cl_device_type type) {
  return (GetInfo<cl_device_type>(cl, device, CL_DEVICE_TYPE) & type) != 0;
}

// Weft's groups have one dimension.
int LargestGroup(const ClApi& cl, cl_device_id device) {
  std::vector<size_t> extents(
      std::max(GetInfo<cl_uint>(cl, device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 1U), INT_MAX);
  cl.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents.size() * sizeof(size_t),
                     extents.data(), nullptr);
  const auto items = GetInfo<size_t>(cl, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return static_cast<int>(std::clamp<size_t>(std::min(items, extents[0]), 1, INT_MAX));
}

absl::StatusOr<cl_command_queue> CreateQueue(const ClContext& cl) {
  cl_int code = CL_SUCCESS;
  const cl_command_queue queue = cl.clCreateCommandQueue(cl.context, cl.device, 0, &code);
  WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateCommandQueue"));
  return queue;
}

class ClDriver final : public Driver {
 public:
  // `shared` is null or the application's.
  static absl::StatusOr<std::unique_ptr<Driver>> Open(int index, const ClApi& api,
                                                      cl_device_id device, cl_context shared) {
    auto cl = std::make_shared<ClContext>(api);
    cl_int code = shared != nullptr ? api.clRetainContext(shared) : CL_SUCCESS;
    cl->device = device;
    cl->context = shared != nullptr
                      ? shared
                      : api.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateContext"));
    WEFT_ASSIGN_OR_RETURN(cl->mapping_queue, CreateQueue(*cl));
    return std::make_unique<ClDriver>(index, std::move(cl));
  }

  ClDriver(int index, std::shared_ptr<const ClContext> cl) : cl_(std::move(cl)) {
    info_ = {GpuApi::kCl, index, GetInfo<std::string>(*cl_, cl_->device, CL_DEVICE_NAME),
             absl::StrCat(GetInfo<std::string>(*cl_, cl_->device, CL_DEVICE_VERSION), ", driver ",
                          GetInfo<std::string>(*cl_, cl_->device, CL_DRIVER_VERSION)),
             HasType(*cl_, cl_->device, CL_DEVICE_TYPE_CPU)};
    limits_.buffer_bytes = GetInfo<cl_ulong>(*cl_, cl_->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    limits_.binding_bytes = limits_.buffer_bytes;
    limits_.converts_texels = true;
    limits_.group_size = LargestGroup(*cl_, cl_->device);
    limits_.group_memory_bytes = static_cast<int>(std::min<cl_ulong>(
        GetInfo<cl_ulong>(*cl_, cl_->device, CL_DEVICE_LOCAL_MEM_SIZE), INT_MAX));
    limits_.compute_units =
        std::max<int>(GetInfo<cl_uint>(*cl_, cl_->device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    limits_.joins_kernels = true;
    limits_.texture_side =
        std::min(GetInfo<size_t>(*cl_, cl_->device, CL_DEVICE_IMAGE2D_MAX_WIDTH),
                 GetInfo<size_t>(*cl_, cl_->device, CL_DEVICE_IMAGE2D_MAX_HEIGHT));
  }

  absl::StatusOr<std::shared_ptr<Queue>> NewQueue() override {
    WEFT_ASSIGN_OR_RETURN(const cl_command_queue queue, CreateQueue(*cl_));
    return std::make_shared<ClCommandQueue>(cl_, queue);
  }

  absl::StatusOr<std::unique_ptr<Texture>> NewTexture(const TextureFormat& format) override {
    auto image = std::make_unique<ClImage>(format, cl_);
    const cl_image_format texel = ClFormatOf(format);
    const cl_image_desc extents = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                   .image_width = static_cast<size_t>(format.width),
                                   .image_height = static_cast<size_t>(format.height)};
    cl_int code = CL_SUCCESS;
    image->handle =
        cl_->clCreateImage(cl_->context, CL_MEM_READ_WRITE, &texel, &extents, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateImage"))
        << "allocating an image of " << format.bytes() << " bytes for " << info_;
    return image;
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

  absl::StatusOr<std::unique_ptr<Program>> Compile(const std::string& source, int group_size,
                                                   Queue& /*queue*/) override {
    auto program = std::make_unique<ClProgram>(cl_);
    const char* text = source.c_str();
    cl_int code = CL_SUCCESS;
    program->handle = cl_->clCreateProgramWithSource(cl_->context, 1, &text, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateProgramWithSource"));
    return Build(std::move(program), group_size);
  }

  std::string Save(const Program& program, Queue& /*queue*/) override {
    const cl_program built = static_cast<const ClProgram&>(program).handle;
    // This gives 0 in a context of several devices.
    std::string binary(ClInfo<size_t>(cl_->clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES), '\0');
    char* data = binary.data();
    const bool saved =
        !binary.empty() && cl_->clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof data,
                                                 static_cast<void*>(&data), nullptr) == CL_SUCCESS;
    return saved ? binary : "";
  }

  absl::StatusOr<std::unique_ptr<Program>> Load(const std::string& binary, int group_size,
                                                Queue& /*queue*/) override {
    auto program = std::make_unique<ClProgram>(cl_);
    const size_t size = binary.size();
    const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int code = CL_SUCCESS;
    program->handle =
        cl_->clCreateProgramWithBinary(cl_->context, 1, &cl_->device, &size, &data, nullptr, &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateProgramWithBinary"));
    return Build(std::move(program), group_size);
  }

 private:
  absl::StatusOr<std::unique_ptr<Program>> Build(std::unique_ptr<ClProgram> program,
                                                 int group_size) {
    // 0.5 is a float, as in GLSL.
    const cl_int code = cl_->clBuildProgram(program->handle, 1, &cl_->device,
                                            "-w -cl-single-precision-constant", nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE) {
      return InvalidArgument() << "cannot compile: " << BuildLog(program->handle);
    }
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clBuildProgram"));
    program->group_size = group_size;
    const auto count =
        ClInfo<size_t>(cl_->clGetProgramInfo, program->handle, CL_PROGRAM_NUM_KERNELS);
    do {
      WEFT_RETURN_IF_ERROR(AddKernel(*program));
    } while (program->kernels.size() < count);
    return program;
  }

  absl::Status AddKernel(ClProgram& program) {
    const std::string name = absl::StrCat("weft_main", program.kernels.size());
    cl_int code = CL_SUCCESS;
    const cl_kernel kernel = cl_->clCreateKernel(program.handle, name.c_str(), &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateKernel"));
    program.kernels.emplace_back(cl_).handle = kernel;
    program.kernels.back().arguments =
        ClInfo<cl_uint>(cl_->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    size_t limit = 0;
    code = cl_->clGetKernelWorkGroupInfo(kernel, cl_->device, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof limit, &limit, nullptr);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clGetKernelWorkGroupInfo"));
    program.group_limit = static_cast<int>(std::clamp<size_t>(limit, 1, program.group_limit));
    return absl::OkStatus();
  }

  absl::Status Allocate(ClMemory& memory, cl_mem_flags flags, int64_t bytes, const void* initial) {
    cl_int code = CL_SUCCESS;
    memory.handle = cl_->clCreateBuffer(cl_->context, CL_MEM_READ_WRITE | flags, bytes,
                                        const_cast<void*>(initial), &code);
    WEFT_RETURN_IF_ERROR(ClStatus(code, "clCreateBuffer"))
        << "allocating " << bytes << " bytes for " << info_;
    return absl::OkStatus();
  }

  std::string BuildLog(cl_program program) const {
    return GetText([&](size_t size, void* data, size_t* needed) {
      cl_->clGetProgramBuildInfo(program, cl_->device, CL_PROGRAM_BUILD_LOG, size, data, needed);
    });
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
  // Serialises these calls: some drivers set themselves up in them, and cannot take two at once.
  static Mutex discovery;
  const MutexLock lock(discovery);
  const SignalGuard signals;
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

absl::StatusOr<std::unique_ptr<Driver>> OpenShared(const ClApi& cl, cl_context context) {
  std::vector<cl_device_id> devices(
      std::max(ClInfo<cl_uint>(cl.clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1U));
  WEFT_RETURN_IF_ERROR(ClStatus(
      cl.clGetContextInfo(context, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id),
                          static_cast<void*>(devices.data()), nullptr),
      "clGetContextInfo"));
  return ClDriver::Open(0, cl, devices[0], context);
}

}  // namespace

std::vector<DriverCandidate> ClCandidates(const std::string& library, void* context) {
  const absl::StatusOr<ClApi> api = ClApi::Load(library);
  if (!api.ok()) return {{"OpenCL library", [error = api.status()] { return error; }}};
  if (const auto shared = static_cast<cl_context>(context)) {
    return {{"the application's OpenCL context",
             [cl = *api, shared] { return OpenShared(cl, shared); }}};
  }
  std::vector<DriverCandidate> candidates;
  for (cl_device_id device : QueryDevices(*api)) {
    const int index = static_cast<int>(candidates.size());
    candidates.push_back({absl::StrCat("OpenCL device ", index), [index, cl = *api, device] {
                            return ClDriver::Open(index, cl, device, nullptr);
                          }});
  }
  if (candidates.empty()) {
    return {{library, [] { return absl::UnavailableError("no driver offers a device"); }}};
  }
  return candidates;
}

}  // namespace weft::internal
