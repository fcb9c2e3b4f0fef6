// A model's output, for the calculators that decode one.

#ifndef WEFT_CALCULATORS_COMMON_MODEL_OUTPUT_H_
#define WEFT_CALCULATORS_COMMON_MODEL_OUTPUT_H_

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "weft/formats/raster/element.h"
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

// Gives the numbers that a quantised tensor of `T` stands for, as float32 on the host.
template <typename T>
absl::StatusOr<Tensor> Dequantize(const Tensor& tensor) {
  const QuantizationParameters terms = tensor.quantization_parameters();
  WEFT_ASSIGN_OR_RETURN(Tensor floats, Tensor::Create(ElementType::kFloat32, tensor.shape()));
  WEFT_ASSIGN_OR_RETURN(const HostView::Reader source, tensor.Read<HostView>());
  WEFT_ASSIGN_OR_RETURN(const HostView::Writer target, floats.Write<HostView>());
  std::ranges::transform(source.elements<T>(), target.elements<float>().begin(), [&](T level) {
    return terms.scale * static_cast<float>(int64_t{level} - terms.zero_point);
  });
  return floats;
}

inline absl::StatusOr<Tensor> Widen(const Tensor& halves) {
  WEFT_ASSIGN_OR_RETURN(Tensor floats, Tensor::Create(ElementType::kFloat32, halves.shape()));
  WEFT_ASSIGN_OR_RETURN(const HostView::Reader source, halves.Read<HostView>());
  WEFT_ASSIGN_OR_RETURN(const HostView::Writer target, floats.Write<HostView>());
  raster::ConvertElements(ElementType::kFloat16, source.bytes().data(), ElementType::kFloat32,
                          target.bytes().data(), halves.shape().num_elements());
  return floats;
}

inline bool IsQuantized(const Tensor& tensor) {
  using enum ElementType;
  const ElementType type = tensor.element_type();
  return tensor.quantization_parameters() != QuantizationParameters() &&
         (type == kUInt8 || type == kInt8 || type == kInt16);
}

// A float32 tensor stays where it is. A float16 or quantised one is converted on the host. `what`
// names it in errors.
inline absl::StatusOr<Tensor> AsFloats(const Tensor& tensor, const char* what) {
  const ElementType type = tensor.element_type();
  if (type == ElementType::kFloat32) return tensor;
  if (type == ElementType::kFloat16) return Widen(tensor);
  if (IsQuantized(tensor)) {
    if (type == ElementType::kUInt8) return Dequantize<uint8_t>(tensor);
    return type == ElementType::kInt8 ? Dequantize<int8_t>(tensor) : Dequantize<int16_t>(tensor);
  }
  return InvalidArgument() << "the " << what << " must be float32 or float16, not " << type
                           << ", unless they are quantised";
}

class ModelOutput {
 public:
  // `what` names the tensor in errors. It must have `count` elements, unless that is negative. A
  // quantised tensor gives the numbers that it stands for.
  static absl::StatusOr<ModelOutput> Read(const Tensor& tensor, const char* what,
                                          int64_t count = -1) {
    if (count >= 0 && tensor.shape().num_elements() != count) {
      return InvalidArgument() << "the " << what << " are " << tensor.shape()
                               << ", but the options call for " << count << " values";
    }
    WEFT_ASSIGN_OR_RETURN(const Tensor floats, AsFloats(tensor, what));
    WEFT_ASSIGN_OR_RETURN(auto view, floats.Read<HostView>());
    return ModelOutput(std::move(view));
  }

  std::span<const float> values() const { return view_.elements<float>(); }

 private:
  explicit ModelOutput(HostView::Reader view) : view_(std::move(view)) {}

  HostView::Reader view_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_MODEL_OUTPUT_H_
