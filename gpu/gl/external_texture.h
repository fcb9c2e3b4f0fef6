// Frames from a camera or a video decoder, which GL can only sample.

#ifndef WEFT_GPU_GL_EXTERNAL_TEXTURE_H_
#define WEFT_GPU_GL_EXTERNAL_TEXTURE_H_

#include <memory>
#include <span>

#include "weft/gpu/gl/gl_views.h"

namespace weft::internal {

struct GlProgram;

// Draws a GL_TEXTURE_EXTERNAL_OES into a tensor's texture. That happens in the application's
// context, since only there is it ordered with the texture's next update.
class ExternalTextureCopier {
 public:
  explicit ExternalTextureCopier(GlContext gl);
  ~ExternalTextureCopier();

  // Call with the context current; its state is left as it was. `target` is uint8 [H, W, 4], and
  // gets the top row first. The column-major `transform` is SurfaceTexture's: it takes
  // (s, t, 0, 1), with t = 0 at the picture's bottom, to the place to sample.
  absl::Status Copy(GLuint name, std::span<const float, 16> transform, Tensor& target);

 private:
  absl::Status Compile();
  absl::Status Draw(GLuint name, std::span<const float, 16> transform, Tensor& target);

  const GlContext gl_;
  std::unique_ptr<GlProgram> program_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_GL_EXTERNAL_TEXTURE_H_
