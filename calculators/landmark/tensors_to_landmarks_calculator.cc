#include <span>
#include <utility>
#include <vector>

#include "mediapipe/calculators/tensor/tensors_to_landmarks_calculator.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"

namespace weft::internal {
namespace {

using Options = mediapipe::TensorsToLandmarksCalculatorOptions;

struct Decoder {
  // In the model's pixels.
  void Decode(std::span<const float> raw, mediapipe::Landmark& landmark) const {
    landmark.set_x(X(raw));
    if (raw.size() > 1) landmark.set_y(Y(raw));
    if (raw.size() > 2) landmark.set_z(raw[2]);
    DecodeScores(raw, landmark);
  }

  void Decode(std::span<const float> raw, mediapipe::NormalizedLandmark& landmark) const {
    landmark.set_x(X(raw) / options.input_image_width());
    landmark.set_y(raw.size() > 1 ? Y(raw) / options.input_image_height() : 0);
    landmark.set_z(raw.size() > 2 ? raw[2] / options.input_image_width() / options.normalize_z()
                                  : 0);
    DecodeScores(raw, landmark);
  }

  template <typename List>
  void Send(std::span<const float> values, OutputAccess<List> port) const {
    if (!port.IsConnected()) return;
    const size_t count = options.num_landmarks(), stride = values.size() / count;
    List list;
    list.mutable_landmark()->Reserve(options.num_landmarks());
    for (size_t i = 0; i < count; ++i)
      Decode(values.subspan(i * stride, stride), *list.add_landmark());
    port.Send(std::move(list));
  }

  float X(std::span<const float> raw) const {
    return flip_x ? options.input_image_width() - raw[0] : raw[0];
  }
  float Y(std::span<const float> raw) const {
    return flip_y ? options.input_image_height() - raw[1] : raw[1];
  }

  void DecodeScores(std::span<const float> raw, auto& landmark) const {
    const auto score = [](Options::Activation activation, float value) {
      return activation == Options::SIGMOID ? Sigmoid(value) : value;
    };
    if (raw.size() > 3) landmark.set_visibility(score(options.visibility_activation(), raw[3]));
    if (raw.size() > 4) landmark.set_presence(score(options.presence_activation(), raw[4]));
  }

  const Options& options;
  bool flip_x, flip_y;
};

class TensorsToLandmarksCalculator : public DecoderNode {
 public:
  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS",
      "The model's outputs. Only the first tensor is read, and it is float32 or quantised."};
  static constexpr Input<bool>::SideFallback kFlipX{
      "FLIP_HORIZONTALLY",
      "Whether to mirror x. When it has a value, it overrides the option flip_horizontally."};
  static constexpr Input<bool>::SideFallback kFlipY{
      "FLIP_VERTICALLY",
      "Whether to mirror y. When it has a value, it overrides the option flip_vertically."};
  static constexpr Output<mediapipe::LandmarkList>::Optional kOut{
      "LANDMARKS",
      "The landmarks in the model's own units, such as pixels of its input, or metres."};
  static constexpr Output<mediapipe::NormalizedLandmarkList>::Optional kNormOut{
      "NORM_LANDMARKS",
      "The landmarks in fractions of the model's input. It needs input_image_width and "
      "input_image_height."};
  WEFT_NODE_CONTRACT(
      Summary("Reads a model's output tensor as a list of landmarks. Each landmark has an equal "
              "share of the tensor's values. They are x, y, z, visibility and presence, as far as "
              "the share goes, and any more are skipped."),
      kTensors, kFlipX, kFlipY, kOut, kNormOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (options.num_landmarks() < 1) return InvalidArgument() << "num_landmarks must be positive";
    const bool may_flip = options.flip_horizontally() || options.flip_vertically() ||
                          kFlipX(cc).IsConnected() || kFlipY(cc).IsConnected();
    if ((may_flip || kNormOut(cc).IsConnected()) &&
        (options.input_image_width() < 1 || options.input_image_height() < 1)) {
      return InvalidArgument()
             << "NORM_LANDMARKS and flips need input_image_width and input_image_height";
    }
    return CheckLimits(options, {{kPositive, {"normalize_z"}},
                                 {kNotNegative, {"input_image_width", "input_image_height"}}});
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    if (kTensors(cc)->empty()) return InvalidArgument() << "TENSORS is empty";
    const auto& options = cc->Options<Options>();
    const Tensor& tensor = kTensors(cc)->front();
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output, ModelOutput::Read(tensor, "landmarks"));
    if (std::ssize(output.values()) < options.num_landmarks()) {
      return InvalidArgument() << "a tensor of " << tensor.shape() << " cannot hold "
                               << options.num_landmarks() << " landmarks";
    }
    const Decoder decoder = {options, kFlipX(cc).GetOr(options.flip_horizontally()),
                             kFlipY(cc).GetOr(options.flip_vertically())};
    decoder.Send(output.values(), kOut(cc));
    decoder.Send(output.values(), kNormOut(cc));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TensorsToLandmarksCalculator);

}  // namespace
}  // namespace weft::internal
