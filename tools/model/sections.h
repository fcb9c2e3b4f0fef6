// What `weft model` prints about one model.

#ifndef WEFT_TOOLS_MODEL_SECTIONS_H_
#define WEFT_TOOLS_MODEL_SECTIONS_H_

#include <iosfwd>
#include <optional>
#include <string>

#include "weft/models/gpu/target.h"
#include "weft/models/model.h"

namespace weft::internal {

// Where the flags and this machine would have a model run.
struct ModelPlace {
  std::optional<network::Target> gpu;  // Without one, it runs on the CPU.
  std::string gpu_engine;              // Such as "gl, on OpenGL ES device 0: NAME".
  std::string why_no_gpu;              // It follows "because ".
  bool tasks_use_gpu = false;
};

// Prints the inputs, outputs, labels, operators and engine. `is_task` says that the model is run by
// a task, as well as by graphs.
absl::Status PrintModelSections(const ModelFile& file, const ModelPlace& place, bool is_task,
                                std::ostream& out);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_MODEL_SECTIONS_H_
