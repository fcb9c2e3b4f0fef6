#include "weft/gpu/gl/external_texture.h"

#include <GLES2/gl2ext.h>

#include <array>
#include <utility>

#include "weft/gpu/driver/gl/gl_queue.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

// One triangle that covers the viewport, whose first row is the picture's top.
constexpr char kVertexShader[] = R"(#version 300 es
uniform mat4 transform;
out vec2 place;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  place = (transform * vec4(corner.x, 1.0 - corner.y, 0.0, 1.0)).xy;
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
})";

constexpr char kFragmentShader[] = R"(#version 300 es
#extension GL_OES_EGL_image_external_essl3 : require
precision highp float;
uniform highp samplerExternalOES frame;
in vec2 place;
out vec4 color;
void main() { color = texture(frame, place); })";

// Sets aside whatever state of the application's would alter the drawing, and puts it back.
class PlainState {
 public:
  PlainState() {
    glGetIntegerv(GL_VIEWPORT, viewport_.data());
    glGetBooleanv(GL_COLOR_WRITEMASK, mask_.data());
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    for (auto& [capability, was_enabled] : capabilities_) {
      was_enabled = glIsEnabled(capability);
      glDisable(capability);
    }
    glActiveTexture(GL_TEXTURE0);
    texture_ = GetInteger(GL_TEXTURE_BINDING_EXTERNAL_OES);
    sampler_ = GetInteger(GL_SAMPLER_BINDING);
    glBindSampler(0, 0);
    // These two kinds of object are not shared, so no other context could delete them later.
    glGenFramebuffers(1, &own_framebuffer_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, own_framebuffer_);
    glGenVertexArrays(1, &own_vertex_array_);
    glBindVertexArray(own_vertex_array_);
  }
  PlainState(const PlainState&) = delete;

  ~PlainState() {
    glBindVertexArray(vertex_array_);
    glDeleteVertexArrays(1, &own_vertex_array_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_);
    glDeleteFramebuffers(1, &own_framebuffer_);
    glBindSampler(0, sampler_);
    glBindTexture(GL_TEXTURE_EXTERNAL_OES, texture_);
    glActiveTexture(unit_);
    for (const auto& [capability, was_enabled] : capabilities_) {
      if (was_enabled) glEnable(capability);
    }
    glColorMask(mask_[0], mask_[1], mask_[2], mask_[3]);
    glViewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
    glUseProgram(program_);
  }

 private:
  const GLint program_ = GetInteger(GL_CURRENT_PROGRAM);
  const GLint framebuffer_ = GetInteger(GL_DRAW_FRAMEBUFFER_BINDING);
  const GLint vertex_array_ = GetInteger(GL_VERTEX_ARRAY_BINDING);
  const GLint unit_ = GetInteger(GL_ACTIVE_TEXTURE);
  GLint texture_ = 0;
  GLint sampler_ = 0;
  std::array<GLint, 4> viewport_ = {};
  std::array<GLboolean, 4> mask_ = {};
  // Depth and stencil tests pass where there is no such buffer.
  std::array<std::pair<GLenum, bool>, 5> capabilities_ = {{{GL_BLEND, false},
                                                           {GL_CULL_FACE, false},
                                                           {GL_DITHER, false},
                                                           {GL_RASTERIZER_DISCARD, false},
                                                           {GL_SCISSOR_TEST, false}}};
  GLuint own_framebuffer_ = 0;
  GLuint own_vertex_array_ = 0;
};

}  // namespace

ExternalTextureCopier::ExternalTextureCopier(GlContext gl) : gl_(std::move(gl)) {}

ExternalTextureCopier::~ExternalTextureCopier() = default;

absl::Status ExternalTextureCopier::Copy(GLuint name, std::span<const float, 16> transform,
                                         Tensor& target) {
  return gl_.Run([&]() -> absl::Status {
    if (program_ == nullptr) WEFT_RETURN_IF_ERROR(Compile()) << "sampling an external texture";
    return Draw(name, transform, target);
  });
}

absl::Status ExternalTextureCopier::Compile() {
  auto& device_queue = static_cast<GlQueue&>(gl_.outer().storages->device()->queue());
  auto program = std::make_unique<GlProgram>(device_queue.own(), glDeleteProgram);
  program->name = glCreateProgram();
  AttachShader(program->name, GL_VERTEX_SHADER, kVertexShader);
  AttachShader(program->name, GL_FRAGMENT_SHADER, kFragmentShader);
  glLinkProgram(program->name);
  WEFT_RETURN_IF_ERROR(LinkStatus(program->name));
  program_ = std::move(program);
  return absl::OkStatus();
}

absl::Status ExternalTextureCopier::Draw(GLuint name, std::span<const float, 16> transform,
                                         Tensor& target) {
  if (!glIsTexture(name)) return InvalidArgument() << name << " is no texture of this GL context";
  const Layout picture = {.kind = Layout::Kind::kAligned, .normalized = true};
  WEFT_ASSIGN_OR_RETURN(const auto view, target.Write<GlTextureView>(gl_, picture));
  if (view.footprint().linearized) {
    return ResourceExhausted() << target.shape() << " is too large for this GPU's textures";
  }

  const PlainState plain;
  glBindTexture(GL_TEXTURE_EXTERNAL_OES, name);
  if (std::cmp_not_equal(GetInteger(GL_TEXTURE_BINDING_EXTERNAL_OES), name)) {
    glGetError();  // Ours, not the application's.
    return InvalidArgument() << "texture " << name << " is not a GL_TEXTURE_EXTERNAL_OES";
  }
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, view.name(), 0);
  WEFT_RET_CHECK(glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE);
  glViewport(0, 0, target.shape().dims[1], target.shape().dims[0]);
  glUseProgram(program_->name);
  glUniformMatrix4fv(glGetUniformLocation(program_->name, "transform"), 1, GL_FALSE,
                     transform.data());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  return absl::OkStatus();
}

}  // namespace weft::internal
