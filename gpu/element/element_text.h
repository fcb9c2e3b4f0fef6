// Wraps an ElementKernel's body in the code that finds, reads and stores its elements.

#ifndef WEFT_GPU_ELEMENT_ELEMENT_TEXT_H_
#define WEFT_GPU_ELEMENT_ELEMENT_TEXT_H_

#include <optional>
#include <span>

#include "weft/gpu/element/element_kernel.h"
#include "weft/gpu/kernel/kernel.h"

namespace weft::internal {

// All of a tensor that a kernel is compiled for. Its extents are parameters.
struct ObjectForm {
  friend bool operator==(const ObjectForm&, const ObjectForm&) = default;

  ElementType stored{};
  int rank = 0;
  Layout layout;
  std::optional<TextureFormat> texture;  // Of size 0.
  int windows = 1;  // The bindings that it takes. An output takes one in each launch.
};

// What a kernel's text depends on in a device.
struct ElementTarget {
  GpuApi api{};
  int group_size = 0;
  int64_t window_bytes = 0;
};

// `forms` has the inputs, the constants and the outputs, which is the order of the bindings. The
// outputs have one shape and one arrangement of texels, and an item computes one texel. The
// parameters are each object's extents, each output's number of texels, the kernel's own, and the
// launch's first texel. An output's buffer is bound from that texel on.
Kernel MakeKernel(const ElementKernel& kernel, std::span<const ObjectForm> forms,
                  const ElementTarget& target);

// The line before the body. Not every compiler heeds #line.
inline constexpr char kBodyMark[] = "// The body:";

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_ELEMENT_TEXT_H_
