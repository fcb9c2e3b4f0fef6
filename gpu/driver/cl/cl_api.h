// The OpenCL 1.2 functions that Weft calls. They are found at run time, so a machine needs no
// OpenCL library to start a program.

#ifndef WEFT_GPU_DRIVER_CL_CL_API_H_
#define WEFT_GPU_DRIVER_CL_CL_API_H_

#include <CL/cl.h>

#include <string>

#include "absl/status/statusor.h"

#define WEFT_CL_FUNCTIONS(X)      \
  X(clBuildProgram)               \
  X(clCreateBuffer)               \
  X(clCreateCommandQueue)         \
  X(clCreateContext)              \
  X(clCreateImage)                \
  X(clCreateKernel)               \
  X(clCreateProgramWithBinary)    \
  X(clCreateProgramWithSource)    \
  X(clEnqueueBarrierWithWaitList) \
  X(clEnqueueCopyBuffer)          \
  X(clEnqueueCopyBufferToImage)   \
  X(clEnqueueCopyImageToBuffer)   \
  X(clEnqueueMapBuffer)           \
  X(clEnqueueMarkerWithWaitList)  \
  X(clEnqueueNDRangeKernel)       \
  X(clEnqueueReadBuffer)          \
  X(clEnqueueUnmapMemObject)      \
  X(clEnqueueWriteBuffer)         \
  X(clFinish)                     \
  X(clFlush)                      \
  X(clGetCommandQueueInfo)        \
  X(clGetContextInfo)             \
  X(clGetDeviceIDs)               \
  X(clGetDeviceInfo)              \
  X(clGetEventInfo)               \
  X(clGetImageInfo)               \
  X(clGetKernelInfo)              \
  X(clGetKernelWorkGroupInfo)     \
  X(clGetMemObjectInfo)           \
  X(clGetPlatformIDs)             \
  X(clGetProgramBuildInfo)        \
  X(clGetProgramInfo)             \
  X(clReleaseCommandQueue)        \
  X(clReleaseContext)             \
  X(clReleaseEvent)               \
  X(clReleaseKernel)              \
  X(clReleaseMemObject)           \
  X(clReleaseProgram)             \
  X(clRetainCommandQueue)         \
  X(clRetainContext)              \
  X(clRetainMemObject)            \
  X(clSetKernelArg)               \
  X(clWaitForEvents)

namespace weft::internal {

struct ClApi {
  // The library stays loaded for good: drivers start threads that outlive their last context.
  static absl::StatusOr<ClApi> Load(const std::string& library);

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator.
#define WEFT_CL_MEMBER(name) decltype(&::name) name = nullptr;
  WEFT_CL_FUNCTIONS(WEFT_CL_MEMBER)
#undef WEFT_CL_MEMBER
};

// What `call` returned, as a status.
absl::Status ClStatus(cl_int code, const char* call);

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_CL_CL_API_H_
