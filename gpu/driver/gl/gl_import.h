// The extensions by which GL shares memory and fences with other APIs. All of these work in the
// current context.

#ifndef WEFT_GPU_DRIVER_GL_GL_IMPORT_H_
#define WEFT_GPU_DRIVER_GL_GL_IMPORT_H_

#include "weft/gpu/driver/gl/gl_objects.h"

namespace weft::internal {

// These two give the object a name and the memory, or fail with UNIMPLEMENTED.
absl::Status ImportInto(GlBuffer& buffer, const ExternalMemory& memory);
absl::Status ImportInto(GlTexture& texture, const ExternalMemory& memory);

// As Queue's AwaitSyncFile and InsertSyncFile.
bool AwaitNativeFence(const Descriptor& file);
Descriptor InsertNativeFence();

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_GL_GL_IMPORT_H_
