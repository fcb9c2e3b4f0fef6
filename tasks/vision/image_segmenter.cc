#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/calculators/image/class_mask_calculators.pb.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/task_options.pb.h"
#include "weft/tasks/vision/whole_picture.h"

namespace weft::internal::task {
namespace {

// One output, of [1, height, width, classes]. A model that takes planes would give planes too.
bool IsSegmenter(const ModelMetadata& model) {
  const absl::StatusOr<PictureInput> input = PictureInputOf(model);
  if (!input.ok() || input->is_planar || model.outputs.size() != 1) return false;
  const std::vector<int64_t>& dims = model.outputs[0].slot.dims;
  return dims.size() == 4 && dims[0] <= 1 && dims[1] != 1 && dims[2] != 1 && dims[3] > 0;
}

// Which streams the graph makes.
struct Streams {
  bool confidence_masks, category_mask, mask, out;
};

// For the command, the graph makes only the streams that are written. If the command names none of
// them, the graph makes them all.
Streams StreamsFor(const ImageSegmenterOptions& options, const Plan& plan) {
  if (!plan.draws()) return {options.output_confidence_masks(), options.output_category_mask()};
  const Streams wanted = {.category_mask = plan.Wants("category_mask"),
                          .mask = plan.Wants("mask"),
                          .out = plan.Wants("out")};
  const bool wants_any = wanted.category_mask || wanted.mask || wanted.out;
  return wants_any ? wanted : Streams{.category_mask = true, .mask = true, .out = true};
}

TensorsToClassMasksCalculatorOptions DecodingFor(const ModelMetadata& model) {
  using enum ModelMetadata::Activation;
  TensorsToClassMasksCalculatorOptions decoding;
  if (model.segmenter_activation == kSigmoid) decoding.set_activation(decoding.SIGMOID);
  if (model.segmenter_activation == kSoftmax) decoding.set_activation(decoding.SOFTMAX);
  return decoding;
}

void AddMasks(const ModelMetadata& model, const Streams& made, bool mask_is_categories,
              Plan& plan) {
  const bool mask_is_copy = made.mask && mask_is_categories;
  std::string ports;
  const auto connect = [&](bool is_read, const char* port) {
    if (is_read) absl::StrAppend(&ports, " output_stream: '", port, "'");
  };
  connect(made.confidence_masks, "CONFIDENCE_MASKS:confidence_masks");
  connect(made.category_mask || mask_is_copy || made.out, "CATEGORY_MASK:category_mask");
  connect(made.mask && !mask_is_copy, "FOREGROUND:mask");
  plan.Add({{"$OUTPUTS", ports}}, R"pb(
    node {
      name: "decode"
      calculator: "TensorsToClassMasksCalculator"
      input_stream: [ "TENSORS:outputs", "OUTPUT_SIZE:size", "NORM_RECT:region" ] $OUTPUTS
    })pb");
  plan.SetOptions("decode", DecodingFor(model));
  if (mask_is_copy) {
    plan.Add(R"pb(
      node {
        calculator: "PassThroughCalculator"
        input_stream: "category_mask"
        output_stream: "mask"
      })pb");
  }
  if (made.confidence_masks) plan.AddResult("confidence_masks");
  if (made.category_mask) plan.AddResult("category_mask");
  if (made.mask) plan.AddResult("mask");
}

void Tint(int64_t classes, Plan& plan) {
  plan.Add(R"pb(
    node {
      name: "tint"
      calculator: "TintClassesCalculator"
      input_stream: [ "IMAGE:picture", "CATEGORY_MASK:category_mask" ]
      output_stream: "IMAGE:tinted"
    })pb");
  TintClassesCalculatorOptions tint;
  tint.set_background(classes == 1 ? 255 : 0);
  plan.SetOptions("tint", tint);
  plan.DrawOn("tinted");
}

std::vector<std::string> LabelsOf(const TensorInfo& output, const ImageSegmenterOptions& options) {
  const auto found = output.display_names.find(options.display_names_locale());
  const bool is_chosen = options.has_display_names_locale() && found != output.display_names.end();
  return is_chosen ? found->second : output.labels;
}

absl::Status PlanSegmenter(const File& file, const ImageSegmenterOptions& options, Plan& plan) {
  if (!options.output_confidence_masks() && !options.output_category_mask()) {
    return InvalidArgument() << "output_confidence_masks and output_category_mask are both false, "
                                "so the segmenter would give nothing";
  }
  WEFT_ASSIGN_OR_RETURN(const Model model, plan.AddModel(file));
  WEFT_RETURN_IF_ERROR(RunOnWholePicture(file, model, plan));
  const std::vector<TensorInfo>& outputs = model.metadata.outputs;
  if (!IsSegmenter(model.metadata)) {
    return InvalidArgument() << model.path << ": it is no segmenter, which takes [1, height, "
                             << "width, 3] and has one output of [1, height, width, classes]; it "
                             << "has " << outputs.size() << ", and the first is ["
                             << absl::StrJoin(outputs[0].slot.dims, ", ") << "]";
  }
  const int64_t classes = outputs[0].slot.dims[3];
  const Streams made = StreamsFor(options, plan);
  AddMasks(model.metadata, made, options.output_category_mask() || classes > 2, plan);
  if (made.out) Tint(classes, plan);
  plan.SetLabels(LabelsOf(outputs[0], options));
  return absl::OkStatus();
}

WEFT_REGISTER_TASK(ImageSegmenterOptions, PlanSegmenter, .name = "image_segmenter",
                   .results = {"mask", "category_mask"}, .is_for = IsSegmenter);

}  // namespace
}  // namespace weft::internal::task
