#include "weft/models/tflite/attention_operators.h"

#include <cstdint>
#include <vector>

#include "flatbuffers/flexbuffers.h"
#include "weft/framework/status.h"

namespace weft::internal::tflite {
namespace {

network::Operation RegionMatrixOf(const flexbuffers::Map& attributes) {
  network::RegionMatrix region = {
      .left = attributes["left_rotation_idx"].AsUInt32(),
      .right = attributes["right_rotation_idx"].AsUInt32(),
      .target = attributes["target_rotation_radians"].AsFloat(),
      .scale = {attributes["scale_x"].AsFloat(), attributes["scale_y"].AsFloat()},
      .crop = {attributes["output_width"].AsFloat(), attributes["output_height"].AsFloat()}};
  const flexbuffers::TypedVector subset = attributes["subset_idxs"].AsTypedVector();
  for (size_t i = 0; i < subset.size(); ++i) region.subset.push_back(subset[i].AsUInt32());
  return region;
}

network::Operation SampleRegionOf(const flexbuffers::Map& attributes) {
  return network::SampleRegion{.width = attributes["output_width"].AsInt32(),
                               .height = attributes["output_height"].AsInt32()};
}

}  // namespace

absl::StatusOr<std::optional<network::Operation>> ReadAttentionOperator(
    std::string_view name, int version, std::string_view attributes) {
  if (version != 2) return std::nullopt;
  if (name == "TransformLandmarks") return network::MapPoints();
  const bool samples = name == "TransformTensorBilinear";
  if (!samples && name != "Landmarks2TransformMatrix") return std::nullopt;
  const std::vector<uint8_t> aligned(attributes.begin(), attributes.end());
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size())) {
    return InvalidArgument() << "its attributes are corrupt";
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(aligned).AsMap();
  return samples ? SampleRegionOf(map) : RegionMatrixOf(map);
}

}  // namespace weft::internal::tflite
