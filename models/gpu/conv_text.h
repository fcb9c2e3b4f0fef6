// A full convolution, as a tiled product of its input's pixels and its weights.

#ifndef WEFT_MODELS_GPU_CONV_TEXT_H_
#define WEFT_MODELS_GPU_CONV_TEXT_H_

#include "weft/models/gpu/stage_text.h"

namespace weft::internal::network {

StageText WriteConv(KernelWriter& writer, const Stage& stage);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_CONV_TEXT_H_
