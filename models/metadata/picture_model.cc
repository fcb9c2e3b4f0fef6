#include "weft/models/metadata/picture_model.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace weft::internal {
namespace {

constexpr int kUsualYoloSide = 640, kLongestSide = 8192;

size_t RankOf(const TensorInfo& info) { return info.slot.dims.size(); }

absl::Status SetScaling(const ModelMetadata& model, PictureInput& input) {
  input.scale = {1};
  input.bias = {input.type == ElementType::kInt8 ? -128.0f : 0};
  QuantizationParameters stored;
  if (ElementSize(input.type) == 1) {
    // MediaPipe's tasks ignore the quantisation. A step as coarse as 1 is meant for levels too.
    stored = model.inputs[0].slot.quantization;
    const bool holds_fractions = stored.scale > 0 && stored.scale < 0.5f;
    if (!IsYolo(model) || !holds_fractions) return absl::OkStatus();
  }
  const Normalization terms = model.inputs[0].normalization.value_or(
      IsYolo(model) ? Normalization{{0}, {255}} : Normalization{{127.5}, {127.5}});
  const size_t channels = terms.mean.size();
  if (terms.std.size() != channels || (channels != 1 && channels != 3))
    return InvalidArgument() << "its metadata must have one mean and std, or three of each";
  input.scale.resize(channels);
  input.bias.resize(channels);
  for (size_t i = 0; i < channels; ++i) {
    input.scale[i] = 1 / terms.std[i] / stored.scale;
    input.bias[i] = -terms.mean[i] / terms.std[i] / stored.scale + stored.zero_point;
  }
  return absl::OkStatus();
}

}  // namespace

bool IsYolo(const ModelMetadata& model) {
  // Older exports of YOLOv5 also give their raw grids.
  if (std::ssize(model.outputs) != 1 + std::ranges::count(model.outputs, 5, RankOf)) return false;
  const std::vector<int64_t>& dims = model.outputs[0].slot.dims;
  return dims.size() == 3 && dims[0] <= 1 && dims[1] != 1 && dims[2] != 1;
}

absl::StatusOr<DetectorKind> DetectorKindOf(const ModelMetadata& model) {
  const std::vector<TensorInfo>& outputs = model.outputs;
  if (IsYolo(model)) return DetectorKind::kYolo;
  if (outputs.size() == 2 && model.detector) return DetectorKind::kAnchored;
  // The operator that makes these outputs may leave their shapes undeclared.
  const auto may_be_count = [](const TensorInfo& info) { return RankOf(info) <= 1; };
  if (outputs.size() == 4 && std::ranges::any_of(outputs, may_be_count)) return DetectorKind::kSsd;
  return InvalidArgument() << "it is no object detector that Weft knows. A detector has the one "
                              "output of YOLO, two outputs with DETECTOR_METADATA, or the four "
                              "outputs of SSD, but this model has "
                           << outputs.size() << ", and the first is ["
                           << absl::StrJoin(outputs[0].slot.dims, ", ") << "]";
}

absl::StatusOr<PictureInput> PictureInputOf(const ModelMetadata& model) {
  using enum ElementType;
  const Slot& slot = model.inputs[0].slot;
  const std::vector<int64_t>& dims = slot.dims;
  if (model.inputs.size() != 1 || dims.size() != 4 || dims[0] > 1 ||
      (dims[1] != 3 && dims[3] != 3) ||
      (slot.type != kFloat32 && slot.type != kFloat16 && slot.type != kUInt8 &&
       slot.type != kInt8)) {
    return InvalidArgument() << "its only input must be an RGB picture of floats or bytes, as [1, "
                             << "height, width, 3] or [1, 3, height, width], but it has "
                             << model.inputs.size() << ", and the first is " << slot.type << " ["
                             << absl::StrJoin(dims, ", ") << "]";
  }
  const bool is_planar = dims[3] != 3;
  const auto side = [&](int axis) {
    const int64_t extent = dims[is_planar ? axis + 1 : axis];
    return extent < 0 && IsYolo(model) ? kUsualYoloSide : extent;
  };
  if (std::min(side(1), side(2)) < 1 || std::max(side(1), side(2)) > kLongestSide) {
    return InvalidArgument() << "its input must have a fixed width and height, from 1 to "
                             << kLongestSide;
  }
  PictureInput input = {static_cast<int>(side(2)), static_cast<int>(side(1)), is_planar, slot.type};
  WEFT_RETURN_IF_ERROR(SetScaling(model, input));
  return input;
}

}  // namespace weft::internal
