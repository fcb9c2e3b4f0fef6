// The application's own contexts, queues and objects.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <fcntl.h>
#include <sys/eventfd.h>

#include <future>

#include "absl/cleanup/cleanup.h"

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/testing/raw_access.h"
#include "weft/gpu/testing/spy.h"

namespace weft {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum absl::StatusCode;
using enum ElementType;

constexpr Layout kPicture = {.kind = Layout::Kind::kAligned, .normalized = true};

class ViewsTest : public testing::Test {
 protected:
  // For options whose release `released_` waits for.
  WrapOptions Releasing(std::optional<Layout> layout = {}) {
    released_ = {};
    return {.layout = layout, .release = [this] { released_.set_value(); }};
  }
  bool IsReleased(std::chrono::seconds patience = std::chrono::seconds(60)) {
    return released_.get_future().wait_for(patience) == std::future_status::ready;
  }

  std::promise<void> released_;
  const std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create(SpiedOptions()));
};

using GlViewsTest = ViewsTest;
using ClViewsTest = ViewsTest;

// Each context's kernel is long enough that a real GPU would show a missing wait.
TEST_F(GlViewsTest, ContextsTakeTurnsOnOneBufferAndWaitOnTheDevice) {
  const GlContext contexts[] = {ValueOrThrow(GlContext::Create(*gpu_)),
                                ValueOrThrow(GlContext::Create(*gpu_)),
                                ValueOrThrow(GlContext::Create(*gpu_))};
  Tensor tensor(kUInt32, {1 << 20});
  std::ranges::fill(tensor.GetCpuWriteView().elements<uint32_t>(), 1);
  const int64_t waits = DeviceWaits();
  const int64_t finishes = Finishes();
  uint32_t expected = 1;
  for (int turn = 0; turn < 12; ++turn, expected = expected * 3 + 1) {
    const GlContext& gl = contexts[turn % 3];
    WEFT_ASSERT_OK(gl.Run([&]() -> absl::Status {
      const GLuint program = NewGlProgram(R"(
          layout(local_size_x = 128) in;
          layout(std430, binding = 0) buffer Values { uint values[]; };
          void main() { uint i = gl_GlobalInvocationID.x; values[i] = values[i] * 3u + 1u; })");
      WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Update<GlBufferView>(gl));
      glUseProgram(program);
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, view.name());
      glDispatchCompute((1 << 20) / 128, 1, 1);
      glDeleteProgram(program);
      return absl::OkStatus();
    }));
  }
  const auto view = tensor.GetCpuReadView();
  EXPECT_EQ(std::ranges::count(view.elements<uint32_t>(), expected), 1 << 20);
  EXPECT_GE(DeviceWaits() - waits, 13);
  EXPECT_EQ(Finishes(), finishes);
}

TEST_F(GlViewsTest, AnOpaqueFdAndItsFenceAreClosedAfterAFailure) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  const int memory = eventfd(0, 0), fence = eventfd(0, 0);
  EXPECT_THAT(WrapOpaqueFd(gl, memory, 16, kUInt8, {17}, {}, fence),
              StatusIs(kInvalidArgument, HasSubstr("has 16 bytes")));
  EXPECT_EQ(fcntl(memory, F_GETFD), -1);
  EXPECT_EQ(fcntl(fence, F_GETFD), -1);
}

TEST_F(GlViewsTest, AGlErrorInATaskIsItsStatus) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  const auto misuse = [] {
    glBindBuffer(GL_TEXTURE_2D, 0);
    return absl::OkStatus();
  };
  EXPECT_EQ(DebugMessagesFrom(
                [&] { EXPECT_THAT(gl.Run(misuse), StatusIs(kInternal, HasSubstr("0x500"))); }),
            1);
}

TEST_F(GlViewsTest, AGlErrorUnderAWriteViewFailsItsReaders) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  Tensor tensor(kInt32, {4});
  const auto misuse = [&]() -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<GlBufferView>(gl));
    glDispatchComputeIndirect(0);
    return absl::OkStatus();
  };
  DebugMessagesFrom([&] { EXPECT_THAT(gl.Run(misuse), StatusIs(kInternal, HasSubstr("0x502"))); });
  EXPECT_THAT(tensor.Read<HostView>(), StatusIs(kInternal, HasSubstr("the last write failed")));
  WEFT_EXPECT_OK(gl.Run([&] { return tensor.Write<GlBufferView>(gl).status(); }));
  WEFT_EXPECT_OK(tensor.Read<HostView>());
}

TEST_F(GlViewsTest, RefusesTexturesThatItWouldMisread) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  const auto refusal = [&](GLuint name, std::optional<Layout> layout) {
    return std::string(WrapGlTexture(gl, name, kUInt8, {2, 2, 4}, {layout}).status().message());
  };
  WEFT_EXPECT_OK(gl.Run([&] {
    GLuint names[2] = {};
    glGenTextures(2, names);
    glBindTexture(GL_TEXTURE_2D_ARRAY, names[0]);
    glBindTexture(GL_TEXTURE_2D, names[1]);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 2, 2);
    DebugMessagesFrom(
        [&] { EXPECT_THAT(refusal(names[0], kPicture), HasSubstr("not a GL_TEXTURE_2D")); });
    EXPECT_THAT(refusal(12345, kPicture), HasSubstr("no texture"));
    EXPECT_THAT(refusal(names[1], {}), HasSubstr("is normalized"));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
    EXPECT_THAT(refusal(names[1], kPicture), HasSubstr("swizzle"));
    glDeleteTextures(2, names);
    return absl::OkStatus();
  }));
}

TEST_F(GlViewsTest, ReadersOnTheHostAndInAContextNeverBlockEachOther) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  for (int round = 0; round < 10'000; ++round) {
    Tensor tensor(kInt32, {4});
    std::future<absl::StatusOr<HostView::Reader>> on_host;
    WEFT_ASSERT_OK(gl.Run([&]() -> absl::Status {
      {
        WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<GlBufferView>(gl));
        glBindBuffer(GL_COPY_WRITE_BUFFER, view.name());
        glBufferSubData(GL_COPY_WRITE_BUFFER, 0, sizeof round, &round);
      }
      on_host = std::async(std::launch::async, [&] { return tensor.Read<HostView>(); });
      WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Read<GlBufferView>(gl));
      WEFT_RET_CHECK(absl::IsFailedPrecondition(tensor.Write<GlBufferView>(gl).status()));
      on_host.wait();
      return absl::OkStatus();
    }));
    ASSERT_EQ(ValueOrThrow(on_host.get()).buffer<int>()[0], round);
  }
}

TEST_F(GlViewsTest, SharesWithTheApplicationsContextAndLeavesItAsItWas) {
  // The context of one Gpu plays the application's to another.
  const GlContext application = ValueOrThrow(GlContext::Create(*gpu_));
  const std::vector<uint8_t> bytes = RandomBytes(64, 1);
  std::optional<GlContext> adopted;
  Tensor tensor;
  WEFT_ASSERT_OK(application.Run([&]() -> absl::Status {
    EXPECT_THAT(GlContext::FromCurrent(*ValueOrThrow(Gpu::Create())),
                StatusIs(kFailedPrecondition, HasSubstr("shares no objects")));
    GLuint buffers[2] = {};
    glGenBuffers(2, buffers);
    glBindBuffer(GL_COPY_READ_BUFFER, buffers[0]);
    glBufferData(GL_COPY_READ_BUFFER, 64, bytes.data(), GL_STATIC_COPY);
    glBindBuffer(GL_COPY_READ_BUFFER, buffers[1]);
    GLsync ready = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);

    WEFT_ASSIGN_OR_RETURN(const auto gpu, Gpu::Create({.egl_display = eglGetCurrentDisplay(),
                                                       .egl_context = eglGetCurrentContext()}));
    WEFT_ASSIGN_OR_RETURN(adopted, GlContext::FromCurrent(*gpu));
    EXPECT_THAT(WrapGlBuffer(*adopted, buffers[0], kUInt8, {65}),
                StatusIs(kInvalidArgument, AllOf(HasSubstr("64 bytes"), HasSubstr("needs 80"))));
    WEFT_ASSIGN_OR_RETURN(tensor,
                          WrapGlBuffer(*adopted, buffers[0], kUInt8, {64}, Releasing(), ready));
    glDeleteSync(ready);
    EXPECT_EQ(ValueOrThrow(tensor.Read<GlBufferView>(*adopted)).name(), buffers[0]);
    EXPECT_THAT(gpu->Stats().transfers, IsEmpty());

    GLint bound = 0;
    glGetIntegerv(GL_COPY_READ_BUFFER_BINDING, &bound);
    EXPECT_EQ(bound, buffers[1]);
    EXPECT_EQ(eglGetCurrentContext(), application.egl_context());
    return absl::OkStatus();
  }));

  EXPECT_THAT(tensor.Write<GlBufferView>(*adopted),
              StatusIs(kFailedPrecondition, HasSubstr("not current")));
  EXPECT_THAT(GlContext::FromCurrent(*gpu_), StatusIs(kFailedPrecondition, HasSubstr("no GL")));
  EXPECT_EQ(ReadBytes(tensor), bytes);
  tensor = {};
  EXPECT_TRUE(IsReleased());
}

TEST_F(GlViewsTest, SharesWithAContextThatIsRobustOrHasNoErrors) {
  const EGLDisplay display = ValueOrThrow(GlContext::Create(*gpu_)).egl_display();
  constexpr EGLint kRobust = EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT;
  constexpr EGLint kOnReset = EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT;
  const std::vector<EGLint> kinds[] = {{kRobust, EGL_TRUE, kOnReset, EGL_NO_RESET_NOTIFICATION},
                                       {kRobust, EGL_TRUE, kOnReset, EGL_LOSE_CONTEXT_ON_RESET},
                                       {kOnReset, EGL_LOSE_CONTEXT_ON_RESET},
                                       {EGL_CONTEXT_OPENGL_NO_ERROR_KHR, EGL_TRUE}};
  for (std::vector<EGLint> attributes : kinds) {
    SCOPED_TRACE(testing::PrintToString(attributes));
    attributes.insert(attributes.begin(), {EGL_CONTEXT_MAJOR_VERSION, 3});
    attributes.push_back(EGL_NONE);
    const EGLContext context =
        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    ASSERT_NE(context, EGL_NO_CONTEXT);
    const absl::Cleanup destroy = [&] {
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
      eglDestroyContext(display, context);
    };
    ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    const std::vector<uint8_t> bytes = RandomBytes(64, 1);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    glBufferData(GL_COPY_READ_BUFFER, 64, bytes.data(), GL_STATIC_DRAW);

    const auto gpu = ValueOrThrow(Gpu::Create({.egl_display = display, .egl_context = context}));
    WEFT_ASSERT_OK_AND_ASSIGN(const GlContext gl, GlContext::FromCurrent(*gpu));
    WEFT_EXPECT_OK(GlContext::Create(*gpu));
    const Placement texture = ValueOrThrow(gpu->GetPlacement(GpuApi::kGl, GpuMemory::kTexture));
    EXPECT_EQ(ReadBytes(OnlyAt(
                  texture, ValueOrThrow(WrapGlBuffer(gl, buffer, kUInt8, {4, 4, 4}, Releasing())))),
              bytes);
    EXPECT_TRUE(IsReleased());
    glDeleteBuffers(1, &buffer);
  }
}

TEST_F(GlViewsTest, WrapsTexturesAsApplicationsMakeThem) {
  const GlContext gl = ValueOrThrow(GlContext::Create(*gpu_));
  struct Case {
    GLenum internal_format, format, type;
    ElementType element;
    int64_t channels;
    bool immutable;
  };
  for (const Case& test : {Case{GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, kUInt8, 4, true},
                           Case{GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, kUInt8, 4, false},
                           Case{GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, kUInt8, 3, true},
                           Case{GL_R8, GL_RED, GL_UNSIGNED_BYTE, kUInt8, 1, false},
                           Case{GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, kFloat16, 4, false},
                           Case{GL_RGBA32F, GL_RGBA, GL_FLOAT, kFloat32, 4, false}}) {
    std::vector<uint8_t> bytes = RandomBytes(3 * 8 * test.channels * ElementSize(test.element), 1);
    for (uint8_t& byte : bytes) byte = byte % 96 + 8;  // As floats, neither NaN nor subnormal.
    Tensor tensor;
    WEFT_ASSERT_OK(gl.Run([&]() -> absl::Status {
      GLuint name = 0;
      glGenTextures(1, &name);
      glBindTexture(GL_TEXTURE_2D, name);
      if (test.immutable) {
        glTexStorage2D(GL_TEXTURE_2D, 1, test.internal_format, 8, 3);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 3, test.format, test.type, bytes.data());
      } else {
        glTexImage2D(GL_TEXTURE_2D, 0, test.internal_format, 8, 3, 0, test.format, test.type,
                     bytes.data());
      }
      EXPECT_THAT(WrapGlTexture(gl, name, test.element, {8, 3, 4}, {kPicture}),
                  StatusIs(kInvalidArgument, AllOf(HasSubstr("is 8x3"), HasSubstr("at 3x8"))));
      WEFT_ASSIGN_OR_RETURN(tensor, WrapGlTexture(gl, name, test.element, {3, 8, test.channels},
                                                  Releasing(kPicture)));
      return absl::OkStatus();
    }));
    EXPECT_EQ(ReadBytes(tensor), bytes) << test.internal_format;
    tensor = {};
    EXPECT_TRUE(IsReleased());
  }
}

TEST_F(ClViewsTest, QueuesTakeTurnsOnOneBufferAndWaitOnTheDevice) {
  const ClQueue queues[] = {ValueOrThrow(ClQueue::Create(*gpu_)),
                            ValueOrThrow(ClQueue::Create(*gpu_))};
  Tensor tensor(kUInt8, {32 << 20});
  const int64_t waits = DeviceWaits();
  for (uint8_t turn = 1; turn <= 8; ++turn) {
    const ClQueue& cl = queues[turn % 2];
    const auto view = ValueOrThrow(tensor.Write<ClBufferView>(cl));
    // Each turn is shorter than the last, and would otherwise end first.
    ASSERT_EQ(clEnqueueFillBuffer(cl.queue(), view.memory(), &turn, 1, 0,
                                  tensor.bytes() >> (turn - 1), 0, nullptr, nullptr),
              CL_SUCCESS);
  }
  const auto view = tensor.GetCpuReadView();
  for (int turn = 1; turn <= 8; ++turn) {
    EXPECT_EQ(view.buffer<uint8_t>()[(tensor.bytes() >> (turn - 1)) - 1], turn);
  }
  EXPECT_GE(DeviceWaits() - waits, 8);
}

TEST_F(ClViewsTest, WrapsTheApplicationsObjectsBehindItsEvent) {
  const ClQueue application = ValueOrThrow(ClQueue::Create(*gpu_));
  EXPECT_THAT(ClQueue::From(*ValueOrThrow(Gpu::Create()), application.queue()),
              StatusIs(kFailedPrecondition, HasSubstr("cl_context")));
  const auto gpu = ValueOrThrow(Gpu::Create({.cl_context = application.context()}));
  const ClQueue cl = ValueOrThrow(ClQueue::From(*gpu, application.queue()));

  std::vector<uint8_t> bytes = RandomBytes(96, 1);
  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc extents = {CL_MEM_OBJECT_IMAGE2D, 8, 3};
  cl_mem image =
      clCreateImage(cl.context(), CL_MEM_COPY_HOST_PTR, &format, &extents, bytes.data(), nullptr);
  cl_mem buffer = clCreateBuffer(cl.context(), CL_MEM_READ_WRITE, 96, nullptr, nullptr);
  EXPECT_THAT(WrapClBuffer(cl, image, kUInt8, {96}),
              StatusIs(kInvalidArgument, HasSubstr("no buffer")));
  EXPECT_THAT(WrapClImage(cl, image, kUInt8, {3, 8, 4}),
              StatusIs(kInvalidArgument, HasSubstr("type 0x")));
  EXPECT_EQ(ReadBytes(ValueOrThrow(WrapClImage(cl, image, kUInt8, {3, 8, 4}, Releasing(kPicture)))),
            bytes);
  EXPECT_TRUE(IsReleased());

  cl_event filled = clCreateUserEvent(cl.context(), nullptr);
  Tensor tensor = ValueOrThrow(WrapClBuffer(cl, buffer, kUInt8, {96}, {}, filled));
  WEFT_ASSERT_OK(tensor.WithHome(Placement::Host()));
  const ClQueue other = ValueOrThrow(ClQueue::Create(*gpu));
  clEnqueueWriteBuffer(other.queue(), buffer, CL_TRUE, 0, 96, bytes.data(), 0, nullptr, nullptr);
  clSetUserEventStatus(filled, CL_COMPLETE);
  EXPECT_EQ(ReadBytes(tensor), bytes);
  EXPECT_NE(ValueOrThrow(tensor.Write<ClBufferView>(cl)).memory(), buffer);  // It is read-only.
  clReleaseEvent(filled);
  clReleaseMemObject(buffer);
  clReleaseMemObject(image);
}

}  // namespace
}  // namespace weft
