// Copies within a device, by compute shaders: glReadPixels would narrow or widen most formats, and
// glCopyBufferSubData is 16 times slower on NVIDIA's driver.

#ifndef WEFT_GPU_DRIVER_GL_COPIER_H_
#define WEFT_GPU_DRIVER_GL_COPIER_H_

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "weft/gpu/driver/gl/gl_objects.h"

namespace weft::internal {

// For use in its context, which is current.
class Copier {
 public:
  static constexpr int64_t kVectorBytes = 16;

  struct Move {
    GLuint from;
    GLuint to;
    int64_t bytes;
  };

  Copier(std::shared_ptr<EglContext> context, int64_t binding_bytes);

  // `access` is the texture's.
  absl::Status Copy(const GlTexture& texture, Access access, GLuint buffer, int64_t offset);

  // Both buffers are padded to a multiple of 16 bytes.
  absl::Status Copy(GLuint from, GLuint to, int64_t bytes);

  // Copies the whole vectors of both, in one dispatch. Nothing else makes NVIDIA's driver use both
  // directions of the bus at once: not two contexts, nor pixel transfers.
  absl::Status CopyAtOnce(const Move (&moves)[2]);

 private:
  using ProgramSlot = std::unique_ptr<GlName>;

  // Compiles `source()` into `slot` if that is empty.
  absl::Status Use(ProgramSlot& slot, absl::FunctionRef<std::string()> source);

  const std::shared_ptr<EglContext> context_;
  const int64_t binding_bytes_;
  std::map<std::tuple<ElementType, bool, bool, Access>, ProgramSlot> texture_programs_;
  ProgramSlot buffer_program_;
  ProgramSlot pair_program_;
  GlName sampler_;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_COPIER_H_
