#include "weft/gpu/testing/raw_access.h"

#include <cstring>

#include "weft/formats/testing/layouts.h"

namespace weft {
namespace {

using Bytes = std::vector<std::byte>;

void Check(const absl::Status& status) {
  if (!status.ok()) throw StatusError(status);
}

void Check(cl_int code) {
  if (code != CL_SUCCESS) throw StatusError(Internal() << "OpenCL error " << code);
}

// `fill` writes to a buffer of the device's, which is bound for copies to it.
Bytes ThroughGlBuffer(int64_t size, absl::FunctionRef<void(GLuint)> fill) {
  GLuint buffers[2] = {};
  glGenBuffers(2, buffers);
  glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[0]);
  glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STREAM_COPY);
  fill(buffers[0]);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  glBindBuffer(GL_COPY_READ_BUFFER, buffers[0]);
  glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[1]);
  glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STREAM_READ);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, size);
  Bytes bytes(size);
  std::memcpy(bytes.data(), glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, GL_MAP_READ_BIT), size);
  glUnmapBuffer(GL_COPY_WRITE_BUFFER);
  glDeleteBuffers(2, buffers);
  return bytes;
}

Bytes Sample(GLuint texture, const Footprint& footprint) {
  const GLuint program = NewGlProgram(R"(
      layout(local_size_x = 1) in;
      uniform highp sampler2D image;
      layout(std430, binding = 0) buffer Texels { vec4 texels[]; };
      void main() {
        uvec2 p = gl_GlobalInvocationID.xy;
        texels[p.y * gl_NumWorkGroups.x + p.x] = texelFetch(image, ivec2(p), 0);
      })");
  Bytes bytes = ThroughGlBuffer(footprint.width * footprint.height * 16, [&](GLuint buffer) {
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(footprint.width, footprint.height, 1);
  });
  glDeleteProgram(program);
  return bytes;
}

Bytes ReadClBuffer(const ClQueue& cl, cl_mem buffer, int64_t size) {
  Bytes bytes(size);
  Check(
      clEnqueueReadBuffer(cl.queue(), buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr));
  return bytes;
}

Bytes Sample(const ClQueue& cl, cl_mem image, const Footprint& footprint) {
  const char* source = R"(
      __constant sampler_t kExact = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
      __kernel void sample(__read_only image2d_t image, __global float4* texels) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        texels[p.y * get_global_size(0) + p.x] = read_imagef(image, kExact, p);
      })";
  const size_t extents[] = {static_cast<size_t>(footprint.width),
                            static_cast<size_t>(footprint.height)};
  const size_t size = extents[0] * extents[1] * 16;
  cl_program program = clCreateProgramWithSource(cl.context(), 1, &source, nullptr, nullptr);
  Check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "sample", nullptr);
  cl_mem texels = clCreateBuffer(cl.context(), CL_MEM_READ_WRITE, size, nullptr, nullptr);
  Check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&image)));
  Check(clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<void*>(&texels)));
  constexpr size_t kGroup[] = {1, 1};
  Check(
      clEnqueueNDRangeKernel(cl.queue(), kernel, 2, nullptr, extents, kGroup, 0, nullptr, nullptr));
  Bytes bytes = ReadClBuffer(cl, texels, size);
  clReleaseMemObject(texels);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return bytes;
}

std::vector<float> EachTexture(const Footprint& footprint, absl::FunctionRef<Bytes(int)> sample) {
  std::vector<float> lanes;
  for (int i = 0; i < footprint.textures; ++i) {
    std::ranges::copy(ToFloats(sample(i), ElementType::kFloat32), std::back_inserter(lanes));
  }
  return lanes;
}

}  // namespace

std::vector<float> RawLanes(const GlContext& gl, const Tensor& tensor, GpuMemory memory,
                            const Layout& layout, Footprint& footprint) {
  std::vector<float> lanes;
  Check(gl.Run([&]() -> absl::Status {
    if (memory == GpuMemory::kTexture) {
      WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Read<GlTextureView>(gl, layout));
      footprint = view.footprint();
      lanes = EachTexture(footprint, [&](int i) { return Sample(view.name(i), footprint); });
      return absl::OkStatus();
    }
    WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Read<GlBufferView>(gl, layout));
    footprint = view.footprint();
    const auto copy = [&](GLuint /*buffer*/) {
      glBindBuffer(GL_COPY_READ_BUFFER, view.name());
      glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, footprint.bytes);
    };
    lanes = ToFloats(ThroughGlBuffer(footprint.bytes, copy), footprint.type);
    return absl::OkStatus();
  }));
  return lanes;
}

std::vector<float> RawLanes(const ClQueue& cl, const Tensor& tensor, GpuMemory memory,
                            const Layout& layout, Footprint& footprint) {
  if (memory == GpuMemory::kTexture) {
    const auto view = ValueOrThrow(tensor.Read<ClImageView>(cl, layout));
    footprint = view.footprint();
    return EachTexture(footprint, [&](int i) { return Sample(cl, view.memory(i), footprint); });
  }
  const auto view = ValueOrThrow(tensor.Read<ClBufferView>(cl, layout));
  footprint = view.footprint();
  return ToFloats(ReadClBuffer(cl, view.memory(), footprint.bytes), footprint.type);
}

GLuint NewGlProgram(const std::string& body) {
  const std::string source = "#version 310 es\n" + body;
  const char* text = source.c_str();
  const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  const GLuint program = glCreateProgram();
  glAttachShader(program, shader);
  glDeleteShader(shader);
  glLinkProgram(program);
  return program;
}

}  // namespace weft
