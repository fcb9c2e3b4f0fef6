// The statements with which groups of items compute and store one value.

#ifndef WEFT_MODELS_GPU_STAGE_TEXT_H_
#define WEFT_MODELS_GPU_STAGE_TEXT_H_

#include <string>

#include "weft/models/gpu/kernel_writer.h"

namespace weft::internal::network {

struct StageText {
  std::string
      body;  // It sees the uints `group`, which counts this stage's groups, and local_index.
  int64_t groups = 1;
  int64_t group_vectors = 0;
};

StageText WriteStage(KernelWriter& writer, const Stage& stage);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_STAGE_TEXT_H_
