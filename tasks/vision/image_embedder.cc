#include "absl/strings/str_join.h"
#include "weft/calculators/embedding/tensors_to_embeddings_calculator.pb.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/vision/whole_picture.h"

namespace weft::internal::task {
namespace {

// A model with labels is taken for a classifier.
bool IsEmbedder(const ModelMetadata& model) {
  return model.is_described && PictureInputOf(model).ok() && model.outputs.size() == 1 &&
         IsVector(model.outputs[0]) && model.outputs[0].labels.empty();
}

absl::Status PlanEmbedder(const File& file, const ImageEmbedderOptions& options, Plan& plan) {
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  for (const TensorInfo& output : model.metadata.outputs) {
    if (IsVector(output)) continue;
    return InvalidArgument() << model.path
                             << ": it is no embedder, whose outputs are [1, features]; it gives ["
                             << absl::StrJoin(output.slot.dims, ", ") << "]";
  }
  WEFT_RETURN_IF_ERROR(RunOnWholePicture(file, model, plan));
  plan.Add(R"pb(
    node {
      name: "decode"
      calculator: "TensorsToEmbeddingsCalculator"
      input_stream: "TENSORS:outputs"
      output_stream: [ "EMBEDDINGS:embeddings", "EMBEDDING:embedding" ]
    })pb");
  TensorsToEmbeddingsCalculatorOptions decoding;
  decoding.set_l2_normalize(options.l2_normalize());
  decoding.set_quantize(options.quantize());
  plan.SetOptions("decode", decoding);
  plan.AddResult("embedding");
  plan.AddResult("embeddings");
  plan.NameHeads(model);
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(ImageEmbedderOptions, PlanEmbedder, .name = "image_embedder",
                   .results = {"embedding", "embeddings"}, .is_for = IsEmbedder,
                   .takes_region = true);

}  // namespace
}  // namespace weft::internal::task
