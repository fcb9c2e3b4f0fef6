// Calculators that make the float tensors that models and their decoders take.

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/calculators/tensor/tensor_converter_calculator.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

using enum ElementType;
using Options = mediapipe::TensorConverterCalculatorOptions;

raster::Cast NormalizationOf(const Options& options) {
  if (options.use_custom_normalization()) {
    return {kFloat32, {1 / options.custom_div()}, {-options.custom_sub()}};
  }
  if (options.has_output_tensor_float_range()) {
    const Options::TensorFloatRange& range = options.output_tensor_float_range();
    return {kFloat32, {(range.max() - range.min()) / 255}, {range.min()}};
  }
  if (options.zero_center()) return {kFloat32, {2.0f / 255}, {-1}};
  return {kFloat32, {1.0f / 255}};
}

std::vector<raster::Op> PictureOps(const Options& options) {
  std::vector<raster::Op> ops = {raster::Slice{{0}, {options.max_num_channels()}, {2}}};
  if (options.flip_vertically()) ops.emplace_back(raster::Flip{{0}});
  if (!options.keep_bytes()) ops.emplace_back(NormalizationOf(options));
  return ops;
}

class TensorConverterCalculator : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect exactly one "
      "input."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU", "The picture, which is moved to the GPU if the graph has one."};
  static constexpr Input<Tensor>::Optional kMatrix{
      "MATRIX",
      "A float32 tensor of shape [rows, columns]. It gives [1, rows, columns, 1], and its values "
      "are not mapped."};
  static constexpr Output<std::vector<Tensor>>::Optional kTensors{
      "TENSORS", "A list that holds the one tensor. Connect either this or TENSOR."};
  static constexpr Output<Tensor>::Optional kTensor{
      "TENSOR", "The tensor, on the input's device. Connect either this or TENSORS."};
  WEFT_NODE_CONTRACT(
      Summary("Turns a whole picture into a model's input, without scaling it: a float32 tensor of "
              "shape [1, height, width, channels]. By default, the values 0 to 255 become -1 to 1. "
              "A picture of floats is also taken to range from 0 to 255."),
      kImage, kImageGpu, kMatrix, kTensors, kTensor, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kImage.Tag(), kImageGpu.Tag(), kMatrix.Tag()}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {kTensors.Tag(), kTensor.Tag()}));
    GraphServiceRequest& gpu = cc->UseService(kGpuService);
    if (!kImageGpu(cc).IsConnected()) gpu.Optional();
    return CheckOptions(cc->Options<Options>());
  }

  absl::Status Open(CalculatorContext* cc) override {
    runner_.emplace(kMatrix(cc).IsConnected() ? std::vector<raster::Op>{raster::Transpose{}}
                                              : PictureOps(cc->Options<Options>()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (cc->Inputs().begin()->IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Tensor tensor,
                          kMatrix(cc).IsConnected() ? FromMatrix(cc) : FromPicture(cc));
    if (!cc->Options<Options>().omit_batch_axis()) {
      const Dims dims = tensor.shape().dims;
      WEFT_ASSIGN_OR_RETURN(tensor, tensor.Reshape({1, dims[0], dims[1], dims[2]}));
    }
    if (kTensor(cc).IsConnected()) {
      kTensor(cc).Send(std::move(tensor));
    } else {
      kTensors(cc).Send(std::vector{std::move(tensor)});
    }
    return absl::OkStatus();
  }

 private:
  static absl::Status CheckOptions(const Options& options) {
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options, {{kFinite, {"custom_div", "custom_sub", "output_tensor_float_range"}}}));
    if (const int most = options.max_num_channels(); most != 1 && most != 3 && most != 4) {
      return InvalidArgument() << "max_num_channels must be 1, 3 or 4, not " << most;
    }
    if (options.use_custom_normalization() && !std::isfinite(1 / options.custom_div())) {
      return InvalidArgument() << "custom_div cannot be " << options.custom_div();
    }
    const Options::TensorFloatRange& range = options.output_tensor_float_range();
    if (options.has_output_tensor_float_range() && range.min() >= range.max()) {
      return InvalidArgument() << "output_tensor_float_range needs a min below its max, but is "
                               << range.min() << " to " << range.max();
    }
    if (options.has_flip_vertically() && options.has_gpu_origin()) {
      return InvalidArgument()
             << "the options may give flip_vertically or gpu_origin, but not both";
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Tensor> FromPicture(CalculatorContext* cc) {
    const Takes takes = cc->Options<Options>().keep_bytes() ? Takes::kGrayOrRgb : Takes::kMask;
    WEFT_ASSIGN_OR_RETURN(const Image picture, PictureIn(cc, {"IMAGE", "IMAGE_GPU"}, takes));
    return runner_->RunLike({&picture.tensor(), 1}, picture.tensor().home());
  }

  absl::StatusOr<Tensor> FromMatrix(CalculatorContext* cc) {
    Tensor matrix = *kMatrix(cc);
    if (matrix.element_type() != kFloat32 || matrix.shape().rank() != 2) {
      return InvalidArgument() << "MATRIX must be float32 [rows, columns], but is "
                               << matrix.element_type() << " " << matrix.shape();
    }
    const Shape shape = {matrix.shape().dims[0], matrix.shape().dims[1], 1};
    if (!cc->Options<Options>().row_major_matrix()) {
      WEFT_ASSIGN_OR_RETURN(matrix, runner_->RunLike({&matrix, 1}, matrix.home()));
    }
    return matrix.Reshape(shape);
  }

  std::optional<raster::Runner> runner_;
};
WEFT_REGISTER_CALCULATOR(TensorConverterCalculator);

absl::StatusOr<Tensor> DequantizeBytes(const Tensor& tensor) {
  const ElementType type = tensor.element_type();
  if (type == kInt8) return Dequantize<int8_t>(tensor);
  if (type == kUInt8 || type == kBool) return Dequantize<uint8_t>(tensor);
  return InvalidArgument() << "it must be uint8, int8 or bool, not " << type;
}

class TensorsDequantizationCalculator : public DecoderNode {
 public:
  static constexpr Input<std::vector<Tensor>> kIn{
      "TENSORS", "One or more tensors, each of uint8, int8 or bool."};
  static constexpr Output<std::vector<Tensor>> kOut{
      "TENSORS", "The same tensors as float32, with the same shapes, on the host."};
  WEFT_NODE_CONTRACT(
      Summary("Turns quantised tensors into the numbers that they stand for. An element q becomes "
              "scale * (q - zero_point), by its own tensor's parameters. Weft's decoders read "
              "quantised tensors themselves, and do not need this node."),
      kIn, kOut);

 private:
  bool ReadsAllTensors() const override { return true; }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    if (kIn(cc)->empty()) return InvalidArgument() << "TENSORS is empty";
    std::vector<Tensor> results;
    for (const Tensor& tensor : *kIn(cc)) {
      WEFT_ASSIGN_OR_RETURN(Tensor floats, DequantizeBytes(tensor),
                            _ << "tensor " << results.size());
      results.push_back(std::move(floats));
    }
    kOut(cc).Send(std::move(results));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TensorsDequantizationCalculator);

}  // namespace
}  // namespace weft::internal::image
