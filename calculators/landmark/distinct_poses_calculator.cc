#include <algorithm>
#include <span>
#include <vector>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmarkList;

constexpr int kFacePoints = 11;  // The nose, and then the eyes, the ears and the mouth.

// In pixels.
struct Face {
  Vec2 nose;
  float radius;
  int64_t rect_id;
};

Face FaceOf(const NormalizedLandmarkList& pose, const NormalizedRect& region, Vec2 picture) {
  Box hull = Box::Nothing();
  for (int i = 0; i < kFacePoints; ++i) hull.Include(Vec2::Of(pose.landmark(i)) * picture);
  return {Vec2::Of(pose.landmark(0)) * picture, hull.size().length() / 2, region.rect_id()};
}

bool IsRepeat(const Face& face, std::span<const Face> all) {
  return std::ranges::any_of(all, [&](const Face& other) {
    return other.rect_id < face.rect_id &&
           (other.nose - face.nose).length() < std::max(other.radius, face.radius);
  });
}

class DistinctPosesCalculator : public Node {
 public:
  static constexpr Input<std::vector<NormalizedLandmarkList>> kPoses{
      "LANDMARKS",
      "The landmarks of each pose, in fractions of the picture. The first 11 must be the face, "
      "starting with the nose."};
  static constexpr Input<std::vector<LandmarkList>> kWorldPoses{
      "WORLD_LANDMARKS", "The world landmarks of each pose, in the same order."};
  static constexpr Input<std::vector<NormalizedRect>> kRegions{
      "REGIONS", "The region of each pose, in the same order. Only its rect_id is read."};
  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr Output<std::vector<NormalizedLandmarkList>> kPosesOut{
      "LANDMARKS", "The landmarks of the poses that remain, in their original order."};
  static constexpr Output<std::vector<LandmarkList>> kWorldPosesOut{
      "WORLD_LANDMARKS", "The world landmarks of the poses that remain."};
  static constexpr Output<std::vector<NormalizedRect>> kRegionsOut{
      "REGIONS", "The regions of the poses that remain."};
  WEFT_NODE_CONTRACT(
      Summary("Drops poses that repeat another pose of the same person, and keeps the one with the "
              "lowest rect_id, which is the oldest. Two poses are of one person if their noses are "
              "closer, in pixels, than half the diagonal of the box around the larger face. It "
              "compares faces because two regions of a partly hidden body may overlap little. "
              "Without LANDMARKS it sends nothing; with them, a missing input is an error."),
      kPoses, kWorldPoses, kRegions, kSize, kPosesOut, kWorldPosesOut, kRegionsOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kPoses(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const std::vector<Face> faces, FacesIn(cc));
    const auto drop_repeats = [&](auto& list) {
      for (size_t i = faces.size(); i-- > 0;) {
        if (IsRepeat(faces[i], faces)) list.erase(list.begin() + i);
      }
      return absl::OkStatus();
    };
    WEFT_RETURN_IF_ERROR(SendEdited(kRegions(cc), kRegionsOut(cc), drop_repeats));
    WEFT_RETURN_IF_ERROR(SendEdited(kWorldPoses(cc), kWorldPosesOut(cc), drop_repeats));
    return SendEdited(kPoses(cc), kPosesOut(cc), drop_repeats);
  }

 private:
  static absl::StatusOr<std::vector<Face>> FacesIn(CalculatorContext* cc) {
    const size_t count = kPoses(cc)->size();
    if (kRegions(cc).IsEmpty() || kRegions(cc)->size() != count || kWorldPoses(cc).IsEmpty() ||
        kWorldPoses(cc)->size() != count) {
      return InvalidArgument() << "each of the " << count
                               << " poses needs its world landmarks and its region";
    }
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    std::vector<Face> faces;
    for (const NormalizedLandmarkList& pose : *kPoses(cc)) {
      if (pose.landmark_size() < kFacePoints) {
        return InvalidArgument() << "a pose starts with " << kFacePoints
                                 << " landmarks of the face, but one has " << pose.landmark_size();
      }
      faces.push_back(FaceOf(pose, (*kRegions(cc))[faces.size()], Vec2::Sides(size)));
    }
    return faces;
  }
};
WEFT_REGISTER_CALCULATOR(DistinctPosesCalculator);

}  // namespace
}  // namespace weft::internal
