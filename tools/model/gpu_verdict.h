// Whether the model compiler can run a model, found without running it.

#ifndef WEFT_TOOLS_MODEL_GPU_VERDICT_H_
#define WEFT_TOOLS_MODEL_GPU_VERDICT_H_

#include <optional>
#include <string>

#include "weft/models/gpu/target.h"
#include "weft/models/metadata/metadata.h"

namespace weft::internal {

struct GpuVerdict {
  bool refuses = false;
  std::string text;  // It follows "The GPU compiler ", and may quote the file.
};

// Takes every step but the driver's. Without a target, it plans for the smallest GPU. It chooses
// usual sizes for the axes that the model leaves open, and names them.
GpuVerdict AskGpuCompiler(const ModelFile& file, const ModelMetadata& model,
                          const std::optional<network::Target>& target);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_MODEL_GPU_VERDICT_H_
