// Copies between textures and buffers, by compute shaders: glReadPixels would narrow or widen most
// formats.

#ifndef WEFT_GPU_GL_TEXTURE_COPIER_H_
#define WEFT_GPU_GL_TEXTURE_COPIER_H_

#include <map>
#include <memory>
#include <tuple>

#include "weft/gpu/gl/gl_objects.h"

namespace weft::internal {

// For use in its context, which is current.
class TextureCopier {
 public:
  TextureCopier(std::shared_ptr<EglContext> context, int64_t binding_bytes);

  // `access` is the texture's.
  absl::Status Copy(const GlTexture& texture, Access access, GLuint buffer, int64_t offset);

 private:
  absl::StatusOr<GLuint> ProgramFor(const GlTexture& texture, Access access);
  void Bind(const GlTexture& texture, Access access, GLuint name);

  const std::shared_ptr<EglContext> context_;
  const int64_t binding_bytes_;
  std::map<std::tuple<ElementType, bool, bool, Access>, std::unique_ptr<GlName>> programs_;
  GlName sampler_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_GL_TEXTURE_COPIER_H_
