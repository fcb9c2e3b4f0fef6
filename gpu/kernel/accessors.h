// The declaration and the read and write functions of a kernel's object.

#ifndef WEFT_GPU_KERNEL_ACCESSORS_H_
#define WEFT_GPU_KERNEL_ACCESSORS_H_

#include <string>

#include "weft/gpu/kernel/kernel.h"

namespace weft::internal {

// Buffers and textures count their bindings apart.
std::string GlslAccessors(const KernelObject& object, int binding);

// Macros, over the kernel's arguments for the object.
std::string OpenClAccessors(const KernelObject& object);
struct OpenClArgument {
  std::string type;
  std::string name;
};
OpenClArgument OpenClMemory(const KernelObject& object);
// Where a buffer's binding starts.
OpenClArgument OpenClOffset(const KernelObject& object);

}  // namespace weft::internal

#endif  // WEFT_GPU_KERNEL_ACCESSORS_H_
