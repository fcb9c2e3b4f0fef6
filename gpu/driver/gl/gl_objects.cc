#include "weft/gpu/driver/gl/gl_objects.h"

#include <GLES2/gl2ext.h>

#include <string>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

std::string InfoLog(GLuint name, PFNGLGETSHADERINFOLOGPROC get) {
  std::string log(4096, '\0');
  GLsizei length = 0;
  get(name, log.size(), &length, log.data());
  log.resize(length);
  return log;
}

}  // namespace

GLint GetInteger(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

GLenum GlFormatOf(const TextureFormat& format) {
  switch (format.lane) {
    case ElementType::kFloat16:
      return GL_RGBA16F;
    case ElementType::kFloat32:
      return GL_RGBA32F;
    case ElementType::kUInt8:
      return format.normalized ? GL_RGBA8 : GL_RGBA8UI;
    case ElementType::kInt8:
      return format.normalized ? GL_RGBA8_SNORM : GL_RGBA8I;
    case ElementType::kUInt16:
      return format.normalized ? GL_RGBA16_EXT : GL_RGBA16UI;
    case ElementType::kInt16:
      return format.normalized ? GL_RGBA16_SNORM_EXT : GL_RGBA16I;
    case ElementType::kInt32:
      return GL_RGBA32I;
    default:
      return GL_RGBA32UI;
  }
}

void BindImage(GLuint unit, const Texture* texture, Access access) {
  const int size = texture != nullptr ? ElementSize(texture->format.lane) : 1;
  glBindImageTexture(unit, texture != nullptr ? static_cast<const GlTexture*>(texture)->name : 0, 0,
                     GL_FALSE, 0, access == Access::kRead ? GL_READ_ONLY : GL_WRITE_ONLY,
                     size == 1   ? GL_RGBA8UI
                     : size == 2 ? GL_RGBA16UI
                                 : GL_RGBA32UI);
}

void SampleNearest() {
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void AttachShader(GLuint program, GLenum stage, const char* source) {
  const GLuint shader = glCreateShader(stage);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It now lives as long as the program.
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
}

void StartLinking(GLuint program, const char* source) {
  AttachShader(program, GL_COMPUTE_SHADER, source);
  glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
  glLinkProgram(program);
}

absl::Status LinkStatus(GLuint program) {
  GLint ok = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &ok);
  if (ok) return absl::OkStatus();
  GLuint shaders[2];
  GLsizei count = 0;
  glGetAttachedShaders(program, std::size(shaders), &count, shaders);
  for (const GLuint shader : std::span(shaders, count)) {
    glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
    if (!ok) return InvalidArgument() << "cannot compile: " << InfoLog(shader, glGetShaderInfoLog);
  }
  return InvalidArgument() << "cannot link: " << InfoLog(program, glGetProgramInfoLog);
}

}  // namespace weft::internal
