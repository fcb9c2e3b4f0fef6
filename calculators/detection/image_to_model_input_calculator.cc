#include "weft/calculators/detection/image_to_model_input_calculator.pb.h"

#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/image/model_region.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/inference/read_model.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/models/metadata/describe_model.h"
#include "weft/models/metadata/picture_model.h"

namespace weft::internal {
namespace {

constexpr uint8_t kYoloGray = 114;

class ImageToModelInputCalculator : public Node {
 public:
  using Options = ImageToModelInputCalculatorOptions;

  static constexpr Input<image::AnyPicture> kImage{
      "IMAGE", "The picture, which is worked on where it is: on the host or on a GPU."};
  static constexpr Input<mediapipe::NormalizedRect>::Optional kRect{
      "NORM_RECT",
      "The region to show the model, in fractions of the picture. It may be turned. Without a "
      "packet here, it is the whole picture."};
  static constexpr SideInput<ModelFile> kModel{"MODEL", "The model, from ModelFileCalculator."};
  static constexpr Output<std::vector<Tensor>> kTensors{
      "TENSORS", "The model's one input, on the picture's device."};
  static constexpr Output<Matrix>::Optional kMatrix{
      "MATRIX", "The matrix that maps fractions of the input to fractions of the picture."};
  static constexpr Output<Padding>::Optional kPadding{
      "LETTERBOX_PADDING",
      "The part of the input that is padding: left, top, right and bottom, as fractions."};
  static constexpr SideOutput<bool>::Optional kIsGuess{
      "RANGE_IS_GUESSED", "Whether neither `pixels` nor the metadata gives the input's range."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Turns a picture into a model's input, with the size, type and order of "
          "axes that the model's file declares. A YOLO model gets the picture padded with "
          "grey, and any other gets it stretched. Floats have the range that `pixels` says. "
          "A quantised YOLO model gets those numbers under its input's scale and zero point. Any "
          "other input of bytes gets the picture's levels."),
      kImage, kRect, kModel, kTensors, kMatrix, kPadding, kIsGuess, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return image::UseOnePictureInput(cc, {"IMAGE"});
  }

  absl::Status Open(CalculatorContext* cc) override {
    const ModelFile& file = *kModel(cc);
    WEFT_ASSIGN_OR_RETURN(ModelMetadata model, DescribeModel(file), _ << NameOf(file));
    const Options::Pixels pixels = cc->Options<Options>().pixels();
    std::optional<Normalization>& range = model.inputs[0].normalization;
    if (pixels != Options::USUAL) range = RangeOf(pixels);
    kIsGuess(cc).Set(!range.has_value());
    WEFT_ASSIGN_OR_RETURN(const PictureInput input, PictureInputOf(model), _ << NameOf(file));
    const bool are_fractions = pixels == Options::RGB_0_TO_1 || pixels == Options::RGB_MINUS_1_TO_1;
    if (are_fractions && ElementSize(input.type) == 1 && !IsYolo(model)) {
      return InvalidArgument() << NameOf(file)
                               << " takes the picture's levels as bytes, so `pixels` cannot be "
                               << Options::Pixels_Name(pixels);
    }
    warp_ = {.size = {input.width, input.height}, .drop_alpha = true};
    if (IsYolo(model)) warp_.border = {kYoloGray, kYoloGray, kYoloGray, 255};
    const bool is_bgr = pixels == Options::BGR_0_TO_255;
    if (!input.is_planar && !is_bgr && input.scale.size() == 1 &&
        input.type != ElementType::kFloat16) {
      warp_.type = input.type;
      warp_.scale = input.scale[0];
      warp_.bias = input.bias[0];
      return absl::OkStatus();
    }
    std::vector<raster::Op> ops = {raster::Cast{input.type, input.scale, input.bias}};
    if (is_bgr) ops.emplace_back(raster::Flip{{3}});
    if (input.is_planar) ops.emplace_back(raster::Transpose{{0, 3, 1, 2}});
    converter_.emplace(std::move(ops));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const Image picture, image::PictureIn(cc, {"IMAGE"}, image::Takes::kRgb));
    if (!picture) return absl::OkStatus();
    const image::Size whole = image::SizeOf(picture);
    WEFT_ASSIGN_OR_RETURN(image::ModelRegion region, image::ModelRegion::Of(kRect(cc), whole));
    image::Warp warp = warp_;
    kPadding(cc).Send(warp.border ? region.KeepAspectRatio(warp.size) : Padding());
    kMatrix(cc).Send(region.MatrixInto(whole));
    region.Aim(warp);
    WEFT_ASSIGN_OR_RETURN(const Image input, warper_.Run(picture, warp));
    WEFT_ASSIGN_OR_RETURN(Tensor tensor,
                          input.tensor().Reshape({1, input.height(), input.width(), 3}));
    if (converter_) {
      WEFT_ASSIGN_OR_RETURN(tensor, converter_->RunLike({&tensor, 1}, tensor.home()));
    }
    kTensors(cc).Send(std::vector{std::move(tensor)});
    return absl::OkStatus();
  }

 private:
  static Normalization RangeOf(Options::Pixels pixels) {
    if (pixels == Options::RGB_MINUS_1_TO_1) return {.mean = {127.5}, .std = {127.5}};
    return {.mean = {0}, .std = {pixels == Options::RGB_0_TO_1 ? 255.0f : 1}};
  }

  image::Warp warp_;
  image::Warper warper_;
  std::optional<raster::Runner> converter_;  // For what the warp cannot do as it samples.
};
WEFT_REGISTER_CALCULATOR(ImageToModelInputCalculator);

}  // namespace
}  // namespace weft::internal
