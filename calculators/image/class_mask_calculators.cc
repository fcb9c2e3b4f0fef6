// Calculators for a model that sorts each pixel into one of several classes.

#include "weft/calculators/image/class_mask_calculators.pb.h"

#include <cmath>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/image/ops/category_mask.h"
#include "weft/calculators/image/ops/probability.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

// Clockwise, from 0 to 3.
absl::StatusOr<int> QuartersIn(float radians) {
  const double quarters = radians / (std::numbers::pi / 2);
  if (std::abs(quarters - std::round(quarters)) < 0.001) {
    return (static_cast<int>(std::fmod(std::round(quarters), 4)) + 4) % 4;
  }
  return InvalidArgument() << "the rotation of NORM_RECT must be a whole number of quarter turns, "
                           << "not " << radians << " radians";
}

// Makes a model's output float32 [height, width, classes], and turns it, on its own device.
class ScoreReader {
 public:
  absl::StatusOr<Tensor> Read(const Tensor& output, int quarters) {
    const ElementType type = output.element_type();
    const QuantizationParameters terms = output.quantization_parameters();
    const bool is_quantized = IsQuantized(output);
    const Dims& dims = output.shape().dims;
    const bool has_batch = dims.size() == 4 && dims[0] == 1;
    if ((type != ElementType::kFloat32 && !is_quantized) || (dims.size() != 3 && !has_batch) ||
        output.shape().num_elements() == 0) {
      return InvalidArgument() << "the scores must be float32 or quantised, of shape [1, height, "
                               << "width, classes], but are " << type << " " << output.shape();
    }
    WEFT_ASSIGN_OR_RETURN(
        Tensor scores, output.Reshape({dims[dims.size() - 3], dims[dims.size() - 2], dims.back()}));
    if (!is_quantized && quarters == 0) return scores;
    const Work work = {is_quantized ? terms : QuantizationParameters(), quarters};
    if (std::exchange(work_, work) != work) runner_.emplace(work.Ops());
    return runner_->RunLike({&scores, 1}, scores.home());
  }

 private:
  struct Work {
    friend bool operator==(const Work&, const Work&) = default;

    std::vector<raster::Op> Ops() const {
      const float bias = -terms.scale * static_cast<float>(terms.zero_point);
      std::vector<raster::Op> ops = {raster::Cast{ElementType::kFloat32, {terms.scale}, {bias}}};
      if (quarters % 2 == 1) ops.emplace_back(raster::Transpose{{1, 0, 2}});
      if (quarters >= 2) ops.emplace_back(raster::Flip{{0}});
      if (quarters == 1 || quarters == 2) ops.emplace_back(raster::Flip{{1}});
      return ops;
    }

    QuantizationParameters terms;
    int quarters;
  };

  std::optional<Work> work_;
  std::optional<raster::Runner> runner_;
};

class TensorsToClassMasksCalculator : public Node {
 public:
  using Options = TensorsToClassMasksCalculatorOptions;

  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS",
      "A model's outputs, of which only the first is read. It is float32 or quantised, of shape "
      "[1, height, width, classes] or [height, width, classes]."};
  static constexpr Input<ImageSize>::Optional kSize{
      "OUTPUT_SIZE",
      "The masks' width and height, in pixels. Without a packet here, they have one pixel for each "
      "of the tensor's."};
  static constexpr Input<mediapipe::NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "The region that the model was given. Only its rotation is read, which must be a whole "
      "number of quarter turns. The masks are turned back, so that they fit the picture."};
  static constexpr Output<std::vector<Image>>::Optional kConfidences{
      "CONFIDENCE_MASKS", "For each class, its confidence: one channel of float32."};
  static constexpr Output<Image>::Optional kForeground{
      "FOREGROUND",
      "The confidence mask of the last class alone. In a model of one or two classes, that is the "
      "subject."};
  static constexpr Output<Image>::Optional kCategories{
      "CATEGORY_MASK",
      "The index of the best class at each pixel, as one channel of bytes, for up to 256 classes. "
      "With only one class, it is 0 where the confidence is above 0.5, and 255 elsewhere."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a score for each pixel and class into masks, on the tensor's device. It makes "
              "only the outputs that are connected. A confidence mask is activated, and then "
              "scaled bilinearly. For the category mask the scores are scaled first, with the "
              "corner pixels aligned, so that the edges between classes are smooth."),
      kTensors, kSize, kRect, kConfidences, kForeground, kCategories, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    if (kTensors(cc)->empty()) return InvalidArgument() << "TENSORS is empty";
    WEFT_ASSIGN_OR_RETURN(const int quarters,
                          QuartersIn(kRect(cc).IsEmpty() ? 0 : kRect(cc)->rotation()));
    WEFT_ASSIGN_OR_RETURN(const Tensor scores, reader_.Read(kTensors(cc)->front(), quarters));
    const Dims& dims = scores.shape().dims;
    const auto [width, height] = kSize(cc).GetOr(ImageSize(dims[1], dims[0]));
    const Activation activation = ActivationIn(cc->Options<Options>());
    if (activation == Activation::kSoftmax && dims[2] == 1) {
      return InvalidArgument() << "SOFTMAX needs at least two classes, but the scores have one";
    }
    WEFT_RETURN_IF_ERROR(SendCategories(cc, scores, activation, {width, height}));
    return SendConfidences(cc, scores, activation, {width, height});
  }

 private:
  static Activation ActivationIn(const Options& options) {
    if (options.activation() == Options::NONE) return Activation::kNone;
    return options.activation() == Options::SIGMOID ? Activation::kSigmoid : Activation::kSoftmax;
  }

  // No activation changes which class is best, so none is applied.
  absl::Status SendCategories(CalculatorContext* cc, const Tensor& scores, Activation activation,
                              Size size) {
    if (!kCategories(cc).IsConnected()) return absl::OkStatus();
    if (const int64_t classes = scores.shape().dims[2]; classes > kMostCategories) {
      return InvalidArgument() << "a category mask can tell " << kMostCategories
                               << " classes apart, but the scores have " << classes;
    }
    const float even_odds = activation == Activation::kSigmoid ? 0 : 0.5f;
    WEFT_ASSIGN_OR_RETURN(Image mask, category_finder_.Run(scores, size, even_odds));
    kCategories(cc).Send(std::move(mask));
    return absl::OkStatus();
  }

  absl::Status SendConfidences(CalculatorContext* cc, const Tensor& scores, Activation activation,
                               Size size) {
    if (!kConfidences(cc).IsConnected() && !kForeground(cc).IsConnected()) return absl::OkStatus();
    const auto classes = static_cast<int>(scores.shape().dims[2]);
    const int count = kConfidences(cc).IsConnected() ? classes : 1;
    WEFT_ASSIGN_OR_RETURN(std::vector<Image> masks,
                          probability_finder_.Run(scores, activation, classes - count, count));
    for (Image& mask : masks) {
      WEFT_ASSIGN_OR_RETURN(mask, resizer_.Run(mask, size, Filter::kLinear));
    }
    kForeground(cc).Send(masks.back());
    kConfidences(cc).Send(std::move(masks));
    return absl::OkStatus();
  }

  ScoreReader reader_;
  CategoryFinder category_finder_;
  ProbabilityFinder probability_finder_;
  Resizer resizer_;
};
WEFT_REGISTER_CALCULATOR(TensorsToClassMasksCalculator);

class TintClassesCalculator : public Node {
 public:
  using Options = TintClassesCalculatorOptions;

  static constexpr Input<AnyPicture> kImage{
      "IMAGE", "The picture, which is worked on where it is: on the host or on a GPU."};
  static constexpr Input<Image> kMask{
      "CATEGORY_MASK",
      "Each pixel's class, as one channel of bytes. It is stretched to the picture's size."};
  static constexpr Output<Image> kOut{
      "IMAGE", "The result, on the picture's device: 8-bit RGB, or RGBA if the picture has alpha."};
  WEFT_NODE_CONTRACT(
      Summary("Shows a category mask on its picture, by mixing each pixel half and half with a "
              "colour for its class. If the mask has no packet, the picture is sent untinted."),
      kImage, kMask, kOut, ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {"IMAGE"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, {"IMAGE"}, Takes::kRgb));
    if (!picture) return absl::OkStatus();
    if (!kMask(cc).IsEmpty()) {
      if (kMask(cc)->element_type() != ElementType::kUInt8 || kMask(cc)->channels() != 1) {
        return InvalidArgument() << "CATEGORY_MASK must be one channel of uint8, but is "
                                 << kMask(cc)->element_type() << " " << kMask(cc)->tensor().shape();
      }
      WEFT_ASSIGN_OR_RETURN(const Image mask,
                            resizer_.Run(*kMask(cc), SizeOf(picture), Filter::kNearest));
      WEFT_ASSIGN_OR_RETURN(picture,
                            tinter_.Run(picture, mask, cc->Options<Options>().background()));
    }
    kOut(cc).Send(std::move(picture));
    return absl::OkStatus();
  }

 private:
  Resizer resizer_;
  CategoryTinter tinter_;
};
WEFT_REGISTER_CALCULATOR(TintClassesCalculator);

}  // namespace
}  // namespace weft::internal::image
