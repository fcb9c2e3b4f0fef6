// TFLite's operators on pictures, which have the shape [N, H, W, C].

#ifndef WEFT_MODELS_TFLITE_PICTURE_OPERATORS_H_
#define WEFT_MODELS_TFLITE_PICTURE_OPERATORS_H_

#include "weft/models/tflite/node.h"

namespace weft::internal::tflite {

network::Terms Conv2d(const Node& node);
network::Terms DepthwiseConv2d(const Node& node);
network::Terms TransposeConv(const Node& node);
network::Terms AveragePool(const Node& node);
network::Terms MaxPool(const Node& node);
network::Terms ResizeBilinear(const Node& node);
network::Terms ResizeNearest(const Node& node);

// MediaPipe's custom operators, whose attributes are a C struct of integers.
network::Terms TransposeConvWithBias(const Node& node);
network::Terms MaxPoolWithIndices(const Node& node);
network::Terms MaxUnpool(const Node& node);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_PICTURE_OPERATORS_H_
