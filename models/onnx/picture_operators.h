// ONNX's operators on pictures, which have the shape [N, C, H, W] or [N, C, W]. Each is written
// between two transposes, for Simplify to cancel.

#ifndef WEFT_MODELS_ONNX_PICTURE_OPERATORS_H_
#define WEFT_MODELS_ONNX_PICTURE_OPERATORS_H_

#include "weft/models/onnx/node.h"

namespace weft::internal::onnx {

network::Terms WriteConv(Node& node);
network::Terms WriteConvTranspose(Node& node);
network::Terms WriteMaxPool(Node& node);
network::Terms WriteAveragePool(Node& node);
network::Terms WriteDepthToSpace(Node& node);
network::Terms WriteSpaceToDepth(Node& node);
// Also Upsample. It takes any shape.
network::Terms WriteResize(Node& node);

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNX_PICTURE_OPERATORS_H_
