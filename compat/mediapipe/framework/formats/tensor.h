// Tensors.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_TENSOR_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_TENSOR_H_

#include "mediapipe/framework/memory_manager.h"
#include "weft/formats/tensor.h"

namespace mediapipe {

using ::weft::Tensor;

// A shape's extents as batch, height, width and channels. The axes that it lacks are the height,
// then the width, then the channels, and count as 1.
inline int BhwcBatchFromShape(const Tensor::Shape& shape) { return shape.dims.at(0); }
inline int BhwcHeightFromShape(const Tensor::Shape& shape) {
  return shape.rank() < 4 ? 1 : shape.dims[shape.rank() - 3];
}
inline int BhwcWidthFromShape(const Tensor::Shape& shape) {
  return shape.rank() < 3 ? 1 : shape.dims[shape.rank() - 2];
}
inline int BhwcDepthFromShape(const Tensor::Shape& shape) {
  return shape.rank() < 2 ? 1 : shape.dims.back();
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_TENSOR_H_
