// `weft model`: what a model's file takes and gives, found without an engine.

#ifndef WEFT_TOOLS_MODEL_MODEL_H_
#define WEFT_TOOLS_MODEL_MODEL_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "weft/gpu/device_info.h"

namespace weft::internal {

// The command line's values, as docs/command.md gives them.
struct ModelOptions {
  std::string file;
  std::optional<GpuApi> gpu_api;
  std::optional<int> gpu_device;
};

// It prints nothing if it fails.
absl::Status ModelCommand(const ModelOptions& options);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_MODEL_MODEL_H_
