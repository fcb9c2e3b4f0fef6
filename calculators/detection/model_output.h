// A model's output, for the calculators that decode one.

#ifndef WEFT_CALCULATORS_DETECTION_MODEL_OUTPUT_H_
#define WEFT_CALCULATORS_DETECTION_MODEL_OUTPUT_H_

#include <cmath>
#include <span>
#include <utility>

#include "weft/formats/tensor.h"

namespace weft::internal {

inline float Sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

// The shape of an output that has `channels` maps of the picture, without its batch of one.
inline absl::StatusOr<Shape> ShapeOfMaps(const Tensor& tensor, int channels) {
  const Dims& dims = tensor.shape().dims;
  const bool has_batch = dims.size() == 4 && dims[0] == 1;
  if (tensor.element_type() != ElementType::kFloat32 || (dims.size() != 3 && !has_batch) ||
      dims.back() != channels) {
    return InvalidArgument() << "the tensor must be float32 [1, height, width, " << channels
                             << "], but is " << tensor.element_type() << " " << tensor.shape();
  }
  return Shape{dims[dims.size() - 3], dims[dims.size() - 2], channels};
}

class ModelOutput {
 public:
  // `what` names it in errors. It has `count` elements, unless that is negative.
  static absl::StatusOr<ModelOutput> Read(const Tensor& tensor, const char* what,
                                          int64_t count = -1) {
    if (tensor.element_type() != ElementType::kFloat32) {
      return InvalidArgument() << "the " << what << " must be float32, not "
                               << tensor.element_type();
    }
    if (count >= 0 && tensor.shape().num_elements() != count) {
      return InvalidArgument() << "the " << what << " are " << tensor.shape()
                               << ", but the options call for " << count << " values";
    }
    WEFT_ASSIGN_OR_RETURN(auto view, tensor.Read<HostView>());
    return ModelOutput(std::move(view));
  }

  std::span<const float> values() const { return view_.elements<float>(); }

 private:
  explicit ModelOutput(HostView::Reader view) : view_(std::move(view)) {}

  HostView::Reader view_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_MODEL_OUTPUT_H_
