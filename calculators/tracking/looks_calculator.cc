#include <optional>
#include <vector>

#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/image/thumbnailer.h"
#include "weft/calculators/tracking/look.h"
#include "weft/calculators/tracking/looks_calculator.pb.h"

namespace weft::internal {
namespace {

using mediapipe::ClassificationList;
using mediapipe::NormalizedLandmarkList;

// The places on a subject whose colours make its look, in fractions of the picture. They follow
// its landmarks, so that they stay on the same parts of it and off the background.
class Spots {
 public:
  static absl::StatusOr<Spots> Of(LooksCalculatorOptions::Subject subject,
                                  const NormalizedLandmarkList& landmarks) {
    const auto [needed, add] =
        subject == LooksCalculatorOptions::FACE   ? std::pair(kFaceLandmarks, &Spots::AddFace)
        : subject == LooksCalculatorOptions::HAND ? std::pair(21, &Spots::AddHand)
                                                  : std::pair(33, &Spots::AddPose);
    if (landmarks.landmark_size() < needed) {
      return InvalidArgument() << "a " << LooksCalculatorOptions::Subject_Name(subject) << " needs "
                               << needed << " landmarks, but the list has "
                               << landmarks.landmark_size();
    }
    Spots spots;
    (spots.*add)(landmarks);
    return spots;
  }

  // The part of the picture that has them all, with a margin.
  Box part() const {
    constexpr float kMargin = 1.1f;
    if (!hull_.IsValid()) return image::Thumbnail::kWhole;
    return Box::About(hull_.center(), hull_.size() * kMargin + Vec2{1e-3f, 1e-3f})
        .SharedWith(image::Thumbnail::kWhole);
  }

  std::vector<std::optional<Look::Color>> ColorsIn(const image::Thumbnail& of_part) const {
    const Box box = part();
    std::vector<std::optional<Look::Color>> colors(places_.size());
    for (size_t i = 0; i < places_.size(); ++i) {
      if (places_[i]) colors[i] = of_part.MeanAround((*places_[i] - box.corner()) / box.size());
    }
    return colors;
  }

 private:
  static constexpr int kFaceLandmarks = 468;

  static Vec2 Between(Vec2 from, Vec2 to, float share) { return from + (to - from) * share; }

  void Add(Vec2 place, bool is_visible = true) {
    const bool is_inside = place.x >= 0 && place.x < 1 && place.y >= 0 && place.y < 1;
    places_.push_back(is_visible && is_inside ? std::optional(place) : std::nullopt);
    if (places_.back()) hull_.Include(place);
  }

  void AddFace(const NormalizedLandmarkList& face) {
    constexpr int kHairline[] = {21, 54, 103, 67, 109, 10, 338, 297, 332, 284, 251};
    Vec2 middle;
    for (int i = 0; i < kFaceLandmarks; ++i) {
      middle = middle + Vec2::Of(face.landmark(i)) / kFaceLandmarks;
    }
    const auto add = [&](int i, float out) {
      Add(Between(middle, Vec2::Of(face.landmark(i)), out));
    };
    for (int i = 0; i < kFaceLandmarks; i += 8) add(i, 0.93f);
    for (const int i : kHairline) {
      for (const float out : {1.15f, 1.3f}) add(i, out);
    }
  }

  void AddHand(const NormalizedLandmarkList& hand) {
    for (const int knuckle : {2, 5, 9, 13, 17}) {
      for (const float share : {0.3f, 0.6f, 0.9f}) {
        Add(Between(Vec2::Of(hand.landmark(0)), Vec2::Of(hand.landmark(knuckle)), share));
      }
    }
  }

  void AddPose(const NormalizedLandmarkList& pose) {
    using Bone = std::pair<int, int>;
    constexpr Bone kMouthToEyes[] = {{9, 3}, {10, 6}, {9, 4}, {10, 1}};
    constexpr Bone kLimbs[] = {{11, 13}, {12, 14}, {23, 25}, {24, 26}, {25, 27}, {26, 28}};
    const auto along = [&](Bone bone, float share) {
      return Between(Vec2::Of(pose.landmark(bone.first)), Vec2::Of(pose.landmark(bone.second)),
                     share);
    };
    for (const int eye_ear_or_mouth : {1, 3, 4, 6, 7, 8, 9, 10}) {
      Add(along({0, eye_ear_or_mouth}, 0.8f));
    }
    for (const Bone& line : kMouthToEyes) {
      for (const float share : {0.5f, 1.5f, 2.0f}) Add(along(line, share));
    }
    for (const float across : {0.1f, 0.3f, 0.5f, 0.7f, 0.9f}) {
      const Vec2 shoulders = along({11, 12}, across), hips = along({23, 24}, across);
      for (const float down : {0.05f, 0.2f, 0.35f, 0.5f, 0.7f, 0.9f}) {
        Add(Between(shoulders, hips, down));
      }
    }
    for (const Bone& limb : kLimbs) {
      const bool is_visible = pose.landmark(limb.second).visibility() > 0.5f;
      for (const float share : {0.33f, 0.67f}) Add(along(limb, share), is_visible);
    }
  }

  std::vector<std::optional<Vec2>> places_;  // Nothing for those that cannot be seen.
  Box hull_ = Box::Nothing();
};

class LooksCalculator : public Node {
 public:
  static constexpr Input<image::AnyPicture> kImage{
      "IMAGE", "The picture, which is read where it is: on the host or on a GPU."};
  static constexpr Input<std::vector<NormalizedLandmarkList>> kLandmarks{
      "LANDMARKS", "The landmarks of each subject in it."};
  static constexpr Input<std::vector<ClassificationList>>::Optional kHandedness{
      "HANDEDNESS", "For each hand, its likeliest side: Left or Right."};
  static constexpr Output<std::vector<Look>> kLooks{
      "LOOKS", "The look of each subject, for SubjectIdsCalculator."};
  WEFT_NODE_CONTRACT(Summary("Notes what each subject looks like, as the colours at spots that "
                             "follow its landmarks."),
                     kImage, kLandmarks, kHandedness, kLooks,
                     ReadsOptions<LooksCalculatorOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return image::UseOnePictureInput(cc, {"IMAGE"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kImage(cc).IsEmpty() || kLandmarks(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          image::PictureIn(cc, {"IMAGE"}, image::Takes::kGrayOrRgb));
    std::vector<Spots> subjects;
    std::vector<Box> parts;
    for (const NormalizedLandmarkList& landmarks : *kLandmarks(cc)) {
      WEFT_ASSIGN_OR_RETURN(subjects.emplace_back(),
                            Spots::Of(cc->Options<LooksCalculatorOptions>().subject(), landmarks));
      parts.push_back(subjects.back().part());
    }
    return thumbnailer_.Finish(cc, picture, parts, [=](std::span<const image::Thumbnail> seen) {
      std::vector<Look> looks;
      looks.reserve(seen.size());
      for (size_t i = 0; i < seen.size(); ++i) {
        looks.emplace_back(subjects[i].ColorsIn(seen[i]), RightnessOf(cc, i));
      }
      kLooks(cc).Send(std::move(looks));
      return absl::OkStatus();
    });
  }

 private:
  static float RightnessOf(CalculatorContext* cc, size_t hand) {
    if (kHandedness(cc).IsEmpty() || hand >= kHandedness(cc)->size()) return 0;
    const auto& sides = (*kHandedness(cc))[hand].classification();
    if (sides.empty()) return 0;
    const float certainty = 2 * sides[0].score() - 1;
    return sides[0].label() == "Right" ? certainty : -certainty;
  }

  image::Thumbnailer thumbnailer_;
};
WEFT_REGISTER_CALCULATOR(LooksCalculator);

}  // namespace
}  // namespace weft::internal
