// For the tasks that run one model on the whole picture.

#ifndef WEFT_TASKS_VISION_WHOLE_PICTURE_H_
#define WEFT_TASKS_VISION_WHOLE_PICTURE_H_

#include <algorithm>
#include <vector>

#include "weft/models/metadata/picture_model.h"
#include "weft/tasks/planning/plan.h"

namespace weft::internal::task {

// Whether it is [1, n], or [1, 1, 1, n].
inline bool IsVector(const TensorInfo& output) {
  const std::vector<int64_t>& dims = output.slot.dims;
  return !dims.empty() &&
         std::all_of(dims.begin(), dims.end() - 1, [](int64_t extent) { return extent <= 1; });
}

// Stretches the region to the model's input, and gives the model's tensors in "outputs".
inline absl::Status RunOnWholePicture(const File& file, const Model& model, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const PictureInput input, PictureInputOf(model.metadata), _ << model.path);
  if (ElementSize(input.type) > 1 && !model.metadata.inputs[0].normalization) {
    return InvalidArgument() << model.path
                             << ": it takes floats, but has no metadata that gives their mean and "
                                "std";
  }
  plan.SetSidePacket("model", MakePacket<ModelFile>(file.contents()));
  plan.Add(R"pb(
    node {
      name: "prepare"
      calculator: "ImageToModelInputCalculator"
      input_stream: [ "IMAGE:picture", "NORM_RECT:region" ]
      input_side_packet: "MODEL:model"
      output_stream: "TENSORS:pixels"
    }
    node {
      name: "model"
      calculator: "InferenceCalculator"
      input_stream: "TENSORS:pixels"
      input_side_packet: "MODEL:model"
      output_stream: "TENSORS:outputs"
    })pb");
  return absl::OkStatus();
}

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_VISION_WHOLE_PICTURE_H_
