// Gives each output of a .tflite model a tensor that LiteRT can place in the caller's memory.

#ifndef WEFT_MODELS_LITERT_ISOLATE_OUTPUTS_H_
#define WEFT_MODELS_LITERT_ISOLATE_OUTPUTS_H_

#include "weft/models/model.h"

namespace weft::internal {

// LiteRT reports success, but leaves the caller's memory unwritten, if an operator sizes an output
// only as it runs, or if an output is also an input or another output. It aborts if their names
// clash. Where any of that can happen, the result is a copy of the model that ends by copying each
// output to a tensor of its own. Other models are not copied. `file` has passed CheckTflite.
absl::StatusOr<ModelFile> IsolateOutputs(ModelFile file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_LITERT_ISOLATE_OUTPUTS_H_
