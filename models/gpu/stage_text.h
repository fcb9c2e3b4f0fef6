// The statements with which groups of items compute and store one value.

#ifndef WEFT_MODELS_GPU_STAGE_TEXT_H_
#define WEFT_MODELS_GPU_STAGE_TEXT_H_

#include <string>
#include <vector>

#include "weft/models/gpu/kernel_writer.h"

namespace weft::internal::network {

struct StageText {
  // A barrier lies between one and the next, and only the group's memory passes over it. They see
  // local_index and the uint `group`, which counts this stage's groups.
  std::vector<std::string> phases;
  int64_t groups = 1;
  int64_t group_vectors = 0;
};

StageText WriteStage(KernelWriter& writer, const Stage& stage);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_STAGE_TEXT_H_
