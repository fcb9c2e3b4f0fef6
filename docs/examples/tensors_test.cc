// The code in tensors.md and interop.md.

#include <algorithm>
#include <future>
#include <numeric>

#include "weft/formats/tensor.h"
#include "weft/formats/wrap.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/cl/cl_views.h"
#include "weft/gpu/gl/gl_views.h"

namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

template <typename T>
std::vector<T> ElementsOf(const weft::Tensor& tensor) {
  const auto view = tensor.GetCpuReadView();
  return {view.elements<T>().begin(), view.elements<T>().end()};
}

// 0, 1, 2, ...
weft::Tensor Counting(const weft::Shape& shape) {
  weft::Tensor tensor(weft::ElementType::kFloat32, shape);
  const auto view = tensor.GetCpuWriteView();
  std::iota(view.elements<float>().begin(), view.elements<float>().end(), 0.0f);
  return tensor;
}

absl::StatusOr<float> WriteAndRead() {
  WEFT_ASSIGN_OR_RETURN(auto tensor, weft::Tensor::Create(weft::ElementType::kFloat32, {2, 3}));
  {
    WEFT_ASSIGN_OR_RETURN(const auto out, tensor.Write<weft::HostView>());
    std::ranges::fill(out.elements<float>(), 1.0f);
  }  // Readable from here on.
  WEFT_ASSIGN_OR_RETURN(const auto in, tensor.Read<weft::HostView>());
  const std::span<const float> ones = in.elements<float>();
  return std::reduce(ones.begin(), ones.end());
}

TEST(TensorsPage, Views) { EXPECT_EQ(WriteAndRead().value(), 6); }

absl::StatusOr<weft::Tensor> Upload(const weft::Tensor& tensor) {
  WEFT_ASSIGN_OR_RETURN(const auto gpu, weft::Gpu::Create({.api = weft::GpuApi::kCl, .device = 0}));
  WEFT_ASSIGN_OR_RETURN(const weft::Placement buffer, gpu->GetPlacement());
  WEFT_ASSIGN_OR_RETURN(weft::Tensor on_gpu, tensor.WithHome(buffer));
  return on_gpu;
}

TEST(TensorsPage, Upload) {
  const weft::Tensor tensor = Counting({3});
  WEFT_ASSERT_OK_AND_ASSIGN(const weft::Tensor on_gpu, Upload(tensor));
  EXPECT_NE(on_gpu.home(), tensor.home());
  EXPECT_TRUE(tensor.IsCurrent(on_gpu.home()));
  EXPECT_THAT(ElementsOf<float>(on_gpu), ElementsAre(0, 1, 2));
}

constexpr const char* kShader = R"(#version 310 es
    layout(local_size_x = 1) in;
    uniform highp sampler2D picture;
    layout(std430, binding = 0) buffer Result { vec4 result[]; };
    void main() {
      uvec2 at = gl_GlobalInvocationID.xy;
      result[at.y * gl_NumWorkGroups.x + at.x] = 2.0 * texelFetch(picture, ivec2(at), 0);
    })";

absl::Status DoubleWithGl(weft::Gpu& gpu, const weft::Tensor& input, weft::Tensor& output) {
  WEFT_ASSIGN_OR_RETURN(const weft::GlContext gl, weft::GlContext::Create(gpu));
  return gl.Run([&]() -> absl::Status {
    const weft::Layout packed = {.kind = weft::Layout::Kind::kPhwc4};
    WEFT_ASSIGN_OR_RETURN(const auto in, input.Read<weft::GlTextureView>(gl));
    WEFT_ASSIGN_OR_RETURN(const auto out, output.Write<weft::GlBufferView>(gl, packed));
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &kShader);
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, in.name());
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, out.name());
    glDispatchCompute(in.footprint().width, in.footprint().height, 1);
    glDeleteProgram(program);
    return absl::OkStatus();
  });
}

TEST(InteropPage, Gl) {
  weft::Tensor output(weft::ElementType::kFloat32, {2, 2, 3});
  WEFT_ASSERT_OK(DoubleWithGl(*weft::Gpu::Create().value(), Counting({2, 2, 3}), output));
  EXPECT_THAT(ElementsOf<float>(output), ElementsAre(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22));
}

absl::Status CopyWithCl(weft::Gpu& gpu, const weft::Tensor& input, weft::Tensor& output) {
  WEFT_ASSIGN_OR_RETURN(const weft::ClQueue cl, weft::ClQueue::Create(gpu));
  WEFT_ASSIGN_OR_RETURN(const auto in, input.Read<weft::ClBufferView>(cl));
  WEFT_ASSIGN_OR_RETURN(const auto out, output.Write<weft::ClBufferView>(cl));
  WEFT_RET_CHECK(clEnqueueCopyBuffer(cl.queue(), in.memory(), out.memory(), 0, 0, input.bytes(), 0,
                                     nullptr, nullptr) == CL_SUCCESS);
  return absl::OkStatus();
}

TEST(InteropPage, Cl) {
  weft::Tensor output(weft::ElementType::kFloat32, {5});
  WEFT_ASSERT_OK(CopyWithCl(*weft::Gpu::Create().value(), Counting({5}), output));
  EXPECT_THAT(ElementsOf<float>(output), ElementsAre(0, 1, 2, 3, 4));
}

absl::StatusOr<weft::Tensor> WrapRgb(uint8_t* pixels, int height, int width, int row_bytes,
                                     const std::function<void()>& give_back) {
  // An RGB picture with padded rows.
  return weft::WrapHostMemory(
      weft::ElementType::kUInt8, {height, width, 3}, pixels,
      {.layout = weft::Layout{.row_stride = row_bytes}, .release = give_back});
}

TEST(InteropPage, WrappedHostMemory) {
  uint8_t pixels[] = {1, 2, 3, 0, 4, 5, 6, 0};
  int given_back = 0;
  {
    WEFT_ASSERT_OK_AND_ASSIGN(const auto frame, WrapRgb(pixels, 2, 1, 4, [&] { ++given_back; }));
    EXPECT_THAT(ElementsOf<uint8_t>(frame), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_EQ(given_back, 0);
  }
  EXPECT_EQ(given_back, 1);
}

absl::StatusOr<weft::Tensor> WrapRgba(const weft::GlContext& gl, GLuint name, int height, int width,
                                      const std::function<void()>& give_back) {
  // An RGBA8 texture.
  const weft::Layout rgba8 = {.kind = weft::Layout::Kind::kAligned, .normalized = true};
  return weft::WrapGlTexture(gl, name, weft::ElementType::kUInt8, {height, width, 4},
                             {.layout = rgba8, .release = give_back});
}

TEST(InteropPage, WrappedTexture) {
  const std::shared_ptr<weft::Gpu> gpu = weft::Gpu::Create().value();
  WEFT_ASSERT_OK_AND_ASSIGN(const weft::GlContext gl, weft::GlContext::Create(*gpu));
  const uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
  GLuint name = 0;
  WEFT_ASSERT_OK(gl.Run([&] {
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 2, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return absl::OkStatus();
  }));
  const auto given_back = std::make_shared<std::promise<void>>();
  {
    WEFT_ASSERT_OK_AND_ASSIGN(const auto frame,
                              WrapRgba(gl, name, 1, 2, [given_back] { given_back->set_value(); }));
    EXPECT_THAT(ElementsOf<uint8_t>(frame), ElementsAreArray(pixels));
  }
  EXPECT_EQ(given_back->get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

}  // namespace
