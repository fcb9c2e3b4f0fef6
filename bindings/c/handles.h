// The C API's handles on data.

#ifndef WEFT_BINDINGS_C_HANDLES_H_
#define WEFT_BINDINGS_C_HANDLES_H_

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "weft/bindings/c/weft.h"
#include "weft/formats/tensor.h"
#include "weft/framework/mutex.h"
#include "weft/framework/packet.h"

namespace weft::internal {

// A tensor, and the view of it that the pointers given to C point into. Thread-safe.
class ViewedTensor {
 public:
  explicit ViewedTensor(Tensor tensor) : tensor_(std::move(tensor)) {}

  const Tensor& get() const { return tensor_; }
  // `row_stride` is the same in every call.
  absl::StatusOr<std::span<const std::byte>> Bytes(int64_t row_stride = 0) const;

 private:
  const Tensor tensor_;
  mutable Mutex mutex_;
  mutable std::optional<HostView::Reader> view_ ABSL_GUARDED_BY(mutex_);
};

// Makes a tensor of a type and shape from the caller's memory or texture.
using Import = absl::FunctionRef<absl::StatusOr<Tensor>(ElementType, const Shape&)>;

// These two make a tensor with `make`, which gets its element type and shape once they are checked.
absl::StatusOr<Tensor> ImportTensor(weft_element_type type, std::span<const int64_t> dims,
                                    Import make);
absl::StatusOr<Tensor> ImportPixels(weft_pixel_format format, weft_element_type type, int32_t width,
                                    int32_t height, Import make);

}  // namespace weft::internal

struct weft_tensor {
  explicit weft_tensor(weft::Tensor elements) : tensor(std::move(elements)) {}

  weft::internal::ViewedTensor tensor;
};

struct weft_image {
  explicit weft_image(weft::Tensor pixels);

  weft::internal::ViewedTensor tensor;
  int64_t row_stride;  // Of the copy on the host, or 0 if its rows are not padded.
};

struct weft_packet {
  weft::Packet packet;
};

struct weft_packet_map {
  std::map<std::string, weft::Packet> packets;
};

#endif  // WEFT_BINDINGS_C_HANDLES_H_
