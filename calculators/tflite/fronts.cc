// MediaPipe's older TfLite nodes. Each is a "front": a subgraph that passes its ports and options
// to its "twin", the newer calculator that does the same work.

#include <string>
#include <vector>

#include "mediapipe/calculators/core/split_vector_calculator.pb.h"
#include "mediapipe/calculators/tensor/tensors_to_classification_calculator.pb.h"
#include "mediapipe/calculators/tensor/tensors_to_detections_calculator.pb.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/object_detection/anchor.pb.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tflite/expansion.h"
#include "weft/calculators/tflite/options.pb.h"
#include "weft/models/model.h"

namespace weft::internal::tflite {
namespace {

using Tensors = std::vector<Tensor>;

constexpr Input<Tensors>::Optional kInGpu{
    "TENSORS_GPU", "The same as TENSORS, in its place. Either tag takes tensors on any device."};
constexpr Output<Tensors>::Optional kOutGpu{"TENSORS_GPU", "The same as TENSORS, in its place."};

// A tensor knows where it is, so the twins have one tag for both.
absl::Status PassTensors(const Expansion& graph, const auto& plain, const auto& gpu,
                         NodeConfig& node) {
  if (graph.Has(plain) == graph.Has(gpu)) {
    return InvalidArgument() << "it needs exactly one of the "
                             << (plain.kind == PortKind::kInput ? "inputs" : "outputs")
                             << " TENSORS and TENSORS_GPU";
  }
  graph.Pass(graph.Has(plain) ? plain : gpu, node, "TENSORS");
  return absl::OkStatus();
}

class TfLiteConverterCalculator : public Front<TfLiteConverterCalculator> {
 public:
  using Options = mediapipe::TfLiteConverterCalculatorOptions;

  static constexpr Input<image::AnyPicture>::Optional kImage{
      "IMAGE", "The picture, which is worked on where it is. Connect exactly one input."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU", "The picture, which is moved to the GPU if the graph has one."};
  static constexpr Input<Tensor>::Optional kMatrix{
      "MATRIX", "A float32 tensor of shape [rows, columns]. It gives [rows, columns, 1]."};
  static constexpr Output<Tensors>::Optional kOut{
      "TENSORS", "A list that holds the one tensor, on the input's device."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of TensorConverterCalculator, which it expands to. Its tensor has "
                "the shape [height, width, channels], with no leading 1."),
        kImage, kImageGpu, kMatrix, kOut, kOutGpu, ReadsOptions<Options>(),
        RunsOn(BackEnds::kCpuAndGpu));
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& twin = graph.AddTwin("TensorConverterCalculator");
    auto& options =
        CopyOptions<mediapipe::TensorConverterCalculatorOptions>(graph.Options<Options>(), twin);
    options.set_omit_batch_axis(true);
    if (options.use_quantized_tensors() && graph.Has(kImage)) {
      options.set_keep_bytes(true);
      options.clear_flip_vertically();
    }
    graph.Pass(kImage, twin);
    graph.Pass(kImageGpu, twin);
    graph.Pass(kMatrix, twin);
    return PassTensors(graph, kOut, kOutGpu, twin);
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteConverterCalculator);

class TfLiteInferenceCalculator : public Front<TfLiteInferenceCalculator> {
 public:
  using Options = mediapipe::TfLiteInferenceCalculatorOptions;
  using TwinOptions = mediapipe::InferenceCalculatorOptions;

  static constexpr Input<Tensors>::Optional kIn{"TENSORS", "All the model's inputs, in its order."};
  static constexpr SideInput<ModelFile>::Optional kModel{
      "MODEL", "The model, from TfLiteModelCalculator. It is needed if model_path is unset."};
  static constexpr SideInput<AnyType>::Optional kResolver{
      "CUSTOM_OP_RESOLVER",
      "It is ignored, because every model gets all the operators that Weft has."};
  static constexpr Output<Tensors>::Optional kOut{"TENSORS",
                                                  "All the model's outputs, in its order."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of InferenceCalculator, which it expands to. An input may have any "
                "shape, if it has the element type and the number of elements that the model "
                "takes. It drops no frames, unless the node names an input stream handler that "
                "does."),
        kIn, kInGpu, kModel, kResolver, kOut, kOutGpu, ReadsOptions<Options>(),
        RunsOn(BackEnds::kCpuAndGpu));
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& reshaper = graph.AddAdapter("TfLiteInputShapeCalculator");
    CopyOptions<Options>(graph.Options<Options>(), reshaper);
    WEFT_RETURN_IF_ERROR(PassTensors(graph, kIn, kInGpu, reshaper));
    graph.Pass(kModel, reshaper);
    reshaper.add_output_stream("TENSORS:inputs");

    NodeConfig& twin = graph.AddTwin("InferenceCalculator");
    auto& options = CopyOptions<TwinOptions>(graph.Options<Options>(), twin);
    if (graph.Has(kOutGpu) && graph.Has(kIn)) options.set_use_gpu(true);
    twin.add_input_stream("TENSORS:inputs");
    graph.Pass(kModel, twin);
    graph.Pass(kResolver, twin);
    return PassTensors(graph, kOut, kOutGpu, twin);
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteInferenceCalculator);

class TfLiteTensorsToDetectionsCalculator : public Front<TfLiteTensorsToDetectionsCalculator> {
 public:
  using Options = mediapipe::TfLiteTensorsToDetectionsCalculatorOptions;
  using TwinOptions = mediapipe::TensorsToDetectionsCalculatorOptions;

  static constexpr Input<Tensors>::Optional kIn{
      "TENSORS",
      "The model's outputs. Raw outputs are boxes, scores and optionally anchors. Decoded outputs "
      "are boxes, classes, scores and the number of boxes."};
  static constexpr SideInput<std::vector<mediapipe::Anchor>>::Optional kAnchors{
      "ANCHORS", "One anchor for each raw box. It is needed if there are two tensors."};
  static constexpr Output<std::vector<mediapipe::Detection>> kOut{
      "DETECTIONS", "The detections, in the model's order. The list may be empty."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of TensorsToDetectionsCalculator, which it expands to."), kIn,
        kInGpu, kAnchors, kOut, ReadsOptions<Options>());
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& twin = graph.AddTwin("TensorsToDetectionsCalculator");
    auto& options = CopyOptions<TwinOptions>(graph.Options<Options>(), twin);
    // Without scales, the boxes can only be decoded ones, which this node does not filter by class.
    if (!options.has_x_scale()) options.clear_ignore_classes();
    graph.Pass(kAnchors, twin);
    graph.Pass(kOut, twin);
    return PassTensors(graph, kIn, kInGpu, twin);
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteTensorsToDetectionsCalculator);

class TfLiteTensorsToLandmarksCalculator : public Front<TfLiteTensorsToLandmarksCalculator> {
 public:
  using Options = mediapipe::TfLiteTensorsToLandmarksCalculatorOptions;
  using TwinOptions = mediapipe::TensorsToLandmarksCalculatorOptions;

  static constexpr Input<Tensors> kIn{"TENSORS",
                                      "The model's outputs. Only the first tensor is read."};
  static constexpr Input<bool>::Optional kFlipX{
      "FLIP_HORIZONTALLY",
      "Whether to mirror x. It overrides the side packet and the option, and holds until the next "
      "packet."};
  static constexpr Input<bool>::Optional kFlipY{
      "FLIP_VERTICALLY",
      "Whether to mirror y. It overrides the side packet and the option, and holds until the next "
      "packet."};
  static constexpr SideInput<bool>::Optional kSideFlipX{
      "FLIP_HORIZONTALLY", "Whether to mirror x. It overrides flip_horizontally."};
  static constexpr SideInput<bool>::Optional kSideFlipY{
      "FLIP_VERTICALLY", "Whether to mirror y. It overrides flip_vertically."};
  static constexpr Output<mediapipe::LandmarkList>::Optional kOut{
      "LANDMARKS", "The landmarks in the model's own units, such as pixels of its input."};
  static constexpr Output<mediapipe::NormalizedLandmarkList>::Optional kNormOut{
      "NORM_LANDMARKS", "The landmarks in fractions of the model's input."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of TensorsToLandmarksCalculator, which it expands to. A flip's "
                "stream holds its value until its next packet."),
        kIn, kFlipX, kFlipY, kSideFlipX, kSideFlipY, kOut, kNormOut, ReadsOptions<Options>());
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& twin = graph.AddTwin("TensorsToLandmarksCalculator");
    CopyOptions<TwinOptions>(graph.Options<Options>(), twin);
    graph.Pass(kIn, twin);
    PassFlip(graph, kFlipX, kSideFlipX, twin);
    PassFlip(graph, kFlipY, kSideFlipY, twin);
    graph.Pass(kOut, twin);
    graph.Pass(kNormOut, twin);
    return absl::OkStatus();
  }

 private:
  static void PassFlip(Expansion& graph, const Input<bool>::Optional& stream,
                       const SideInput<bool>::Optional& side, NodeConfig& twin) {
    if (!graph.Has(stream)) {
      graph.Pass(side, twin);
      return;
    }
    const std::string held = absl::AsciiStrToLower(stream.Tag());
    NodeConfig& holder = graph.AddAdapter("TfLiteHeldFlipCalculator");
    graph.Pass(kIn, holder, "TICK");
    graph.Pass(stream, holder, "FLIP");
    graph.Pass(side, holder, "FLIP");
    holder.add_output_stream("FLIP:" + held);
    twin.add_input_stream(absl::StrCat(stream.Tag(), ":", held));
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteTensorsToLandmarksCalculator);

class TfLiteTensorsToClassificationCalculator
    : public Front<TfLiteTensorsToClassificationCalculator> {
 public:
  using Options = mediapipe::TfLiteTensorsToClassificationCalculatorOptions;
  using TwinOptions = mediapipe::TensorsToClassificationCalculatorOptions;

  static constexpr Input<Tensors> kIn{"TENSORS",
                                      "Exactly one tensor, with a score for each class."};
  static constexpr Output<mediapipe::ClassificationList> kOut{"CLASSIFICATIONS",
                                                              "The classes that pass the filters."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of TensorsToClassificationCalculator, which it expands to."), kIn,
        kOut, ReadsOptions<Options>());
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& twin = graph.AddTwin("TensorsToClassificationCalculator");
    CopyOptions<TwinOptions>(graph.Options<Options>(), twin);
    graph.Pass(kIn, twin);
    graph.Pass(kOut, twin);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteTensorsToClassificationCalculator);

class TfLiteTensorsToFloatsCalculator : public Front<TfLiteTensorsToFloatsCalculator> {
 public:
  static constexpr Input<Tensors> kIn{"TENSORS",
                                      "The model's outputs. Only the first tensor is read."};
  static constexpr Output<float>::Optional kOne{
      "FLOAT", "The tensor's only element. A tensor of any other size is an error."};
  static constexpr Output<std::vector<float>>::Optional kAll{
      "FLOATS", "All the tensor's elements, in row-major order."};

  static Declaration GetDeclaration() {
    return Declaration::Of(Summary("The older form of TensorsToFloatsCalculator, which it expands "
                                   "to. It has no options, and both outputs may be connected."),
                           kIn, kOne, kAll);
  }

  static absl::Status Expand(Expansion& graph) {
    if (!graph.Has(kOne) && !graph.Has(kAll)) {
      return InvalidArgument() << "it needs the output FLOAT, FLOATS or both";
    }
    // The expander checks a node's options only if some were asked for.
    graph.Options<CalculatorOptions>();
    AddTwinFor(kOne, graph);
    AddTwinFor(kAll, graph);
    return absl::OkStatus();
  }

 private:
  static void AddTwinFor(const auto& output, Expansion& graph) {
    if (!graph.Has(output)) return;
    NodeConfig& twin = graph.AddTwin("TensorsToFloatsCalculator");
    graph.Pass(kIn, twin);
    graph.Pass(output, twin);
  }
};
WEFT_REGISTER_SUBGRAPH(TfLiteTensorsToFloatsCalculator);

class SplitTfLiteTensorVectorCalculator : public Front<SplitTfLiteTensorVectorCalculator> {
 public:
  using Options = mediapipe::SplitVectorCalculatorOptions;

  static constexpr Input<Tensors> kIn{"", "The list to split."};
  static constexpr Output<OneOf<Tensors, Tensor>>::Multiple kOut{
      "", "One output for each range, or just one with combine_outputs."};

  static Declaration GetDeclaration() {
    return Declaration::Of(
        Summary("The older form of SplitTensorVectorCalculator, which it expands to."), kIn, kOut,
        ReadsOptions<Options>());
  }

  static absl::Status Expand(Expansion& graph) {
    NodeConfig& twin = graph.AddTwin("SplitTensorVectorCalculator");
    CopyOptions<Options>(graph.Options<Options>(), twin);
    graph.Pass(kIn, twin);
    graph.Pass(kOut, twin);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_SUBGRAPH(SplitTfLiteTensorVectorCalculator);

}  // namespace
}  // namespace weft::internal::tflite
