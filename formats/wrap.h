// Tensors over the application's own memory, with no copy. gl_views.h and cl_views.h in gpu/ do the
// same for GPU objects.

#ifndef WEFT_FORMATS_WRAP_H_
#define WEFT_FORMATS_WRAP_H_

#include <functional>
#include <optional>

#include "weft/formats/tensor.h"

namespace weft {

struct WrapOptions {
  // By default kAligned for a texture, and otherwise dense. Set `row_stride` for padded rows.
  std::optional<Layout> layout;
  // Whether a write through the tensor's only handle may change the memory. If not, the writer gets
  // other memory.
  bool writable = false;
  // Called once, on any thread, when neither Weft nor a GPU's queue uses the memory any more. Until
  // then the application must not change it. Not called if the wrapping fails. Must not throw.
  std::function<void()> release;
};

// `data` is aligned to an element. `ready` is called before the first access, to wait until the
// memory is filled; its error is that of every access.
absl::StatusOr<Tensor> WrapHostMemory(ElementType type, const Shape& shape, void* data,
                                      WrapOptions options = {},
                                      std::function<absl::Status()> ready = nullptr);

}  // namespace weft

#endif  // WEFT_FORMATS_WRAP_H_
