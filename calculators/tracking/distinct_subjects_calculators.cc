// Calculators that drop a subject which a tracker has found twice.

#include <algorithm>
#include <vector>

#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::ClassificationList;
using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmarkList;

struct Subject {
  Box HullOfFirst(int count) const {
    Box hull = Box::Nothing();
    for (int i = 0; i < count; ++i) hull.Include(points[i]);
    return hull;
  }

  std::vector<Vec2> points;  // In pixels.
  int64_t rect_id;
};

class DistinctSubjects : public Node {
 public:
  static constexpr Input<std::vector<NormalizedLandmarkList>> kLandmarks{
      "LANDMARKS",
      "The landmarks of each subject, in fractions of the picture. Without them nothing is sent. "
      "With them, any other input that is missing or has another length is an error."};
  static constexpr Input<std::vector<LandmarkList>> kWorld{
      "WORLD_LANDMARKS", "The world landmarks of each subject, in the same order."};
  static constexpr Input<std::vector<NormalizedRect>> kRegions{
      "REGIONS", "The region of each subject, in the same order. Only its rect_id is read."};
  static constexpr Input<std::vector<ClassificationList>>::Multiple kClasses{
      "CLASSIFICATIONS", "Any other lists with an item for each subject, such as handedness."};
  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr Output<std::vector<NormalizedLandmarkList>> kLandmarksOut{
      "LANDMARKS", "The landmarks of the subjects that remain, in their original order."};
  static constexpr Output<std::vector<LandmarkList>> kWorldOut{
      "WORLD_LANDMARKS", "The world landmarks of the subjects that remain."};
  static constexpr Output<std::vector<NormalizedRect>> kRegionsOut{
      "REGIONS", "The regions of the subjects that remain."};
  static constexpr Output<std::vector<ClassificationList>>::Multiple kClassesOut{
      "CLASSIFICATIONS", "The items that remain. There must be one output for each input."};

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kClasses(cc).IsConnected() && !kClassesOut(cc).IsConnected()) return absl::OkStatus();
    return NeedOutputForEachInput(cc, kClasses.Tag());
  }

  absl::Status Process(CalculatorContext* cc) final {
    if (kLandmarks(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const std::vector<Subject> subjects, SubjectsIn(cc));
    const std::vector<bool> is_repeat = FindRepeats(subjects);
    const auto drop_repeats = [&](auto& list) {
      for (size_t i = is_repeat.size(); i-- > 0;) {
        if (is_repeat[i]) list.erase(list.begin() + i);
      }
      return absl::OkStatus();
    };
    for (int i = 0; i < kClasses(cc).Count(); ++i) {
      WEFT_RETURN_IF_ERROR(SendEdited(kClasses(cc)[i], kClassesOut(cc)[i], drop_repeats));
    }
    WEFT_RETURN_IF_ERROR(SendEdited(kRegions(cc), kRegionsOut(cc), drop_repeats));
    WEFT_RETURN_IF_ERROR(SendEdited(kWorld(cc), kWorldOut(cc), drop_repeats));
    return SendEdited(kLandmarks(cc), kLandmarksOut(cc), drop_repeats);
  }

 protected:
  explicit DistinctSubjects(int least_landmarks) : least_landmarks_(least_landmarks) {}

 private:
  virtual std::vector<bool> FindRepeats(const std::vector<Subject>& subjects) const = 0;

  absl::StatusOr<std::vector<Subject>> SubjectsIn(CalculatorContext* cc) const {
    const size_t count = kLandmarks(cc)->size();
    const auto fits = [count](const auto& list) {
      return !list.IsEmpty() && list->size() == count;
    };
    bool all_fit = fits(kRegions(cc)) && fits(kWorld(cc));
    for (const auto classes : kClasses(cc)) all_fit = all_fit && fits(classes);
    if (!all_fit) {
      return InvalidArgument() << "each of the " << count
                               << " subjects needs its world landmarks and its region, and an "
                                  "item in any other list";
    }
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    std::vector<Subject> subjects;
    for (const NormalizedLandmarkList& list : *kLandmarks(cc)) {
      if (list.landmark_size() < least_landmarks_) {
        return InvalidArgument() << "it compares " << least_landmarks_
                                 << " landmarks, but a subject has " << list.landmark_size();
      }
      subjects.push_back({.rect_id = (*kRegions(cc))[subjects.size()].rect_id()});
      for (const auto& point : list.landmark()) {
        subjects.back().points.push_back(Vec2::Of(point) * Vec2::Sides(size));
      }
    }
    return subjects;
  }

  int least_landmarks_;
};

class DistinctPosesCalculator : public DistinctSubjects {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Drops poses that repeat another pose of the same person, and keeps the one with the "
              "lowest rect_id, which is the oldest. Two poses are of one person if their noses are "
              "closer, in pixels, than half the diagonal of the box around the larger face. It "
              "compares faces because two regions of a partly hidden body may overlap little. The "
              "first 11 landmarks must be the face, starting with the nose."),
      kLandmarks, kWorld, kRegions, kClasses, kSize, kLandmarksOut, kWorldOut, kRegionsOut,
      kClassesOut);

  DistinctPosesCalculator() : DistinctSubjects(kFacePoints) {}

 private:
  static constexpr int kFacePoints = 11;  // The nose, and then the eyes, the ears and the mouth.

  static bool ShareAFace(const Subject& one, const Subject& other) {
    const auto radius = [](const Subject& pose) {
      return pose.HullOfFirst(kFacePoints).size().length() / 2;
    };
    return (one.points[0] - other.points[0]).length() < std::max(radius(one), radius(other));
  }

  std::vector<bool> FindRepeats(const std::vector<Subject>& poses) const override {
    std::vector<bool> is_repeat;
    is_repeat.reserve(poses.size());
    for (const Subject& pose : poses) {
      is_repeat.push_back(std::ranges::any_of(poses, [&](const Subject& other) {
        return other.rect_id < pose.rect_id && ShareAFace(pose, other);
      }));
    }
    return is_repeat;
  }
};
WEFT_REGISTER_CALCULATOR(DistinctPosesCalculator);

class DistinctHandsCalculator : public DistinctSubjects {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Drops hands that repeat an earlier hand of the list. Two hands are the same if the "
              "boxes around their 21 landmarks have an intersection over union above 0.2, and at "
              "least 10 of the landmarks are closer than a fifth of the larger palm."),
      kLandmarks, kWorld, kRegions, kClasses, kSize, kLandmarksOut, kWorldOut, kRegionsOut,
      kClassesOut);

  DistinctHandsCalculator() : DistinctSubjects(kPoints) {}

 private:
  static constexpr int kPoints = 21;

  // The longest side of the triangle between the wrist and the two outer knuckles.
  static float PalmSize(const Subject& hand) {
    const Vec2 wrist = hand.points[0], index = hand.points[5], little = hand.points[17];
    return std::max(
        {(index - wrist).length(), (little - index).length(), (wrist - little).length()});
  }

  static bool AreSame(const Subject& one, const Subject& other) {
    const float near = 0.2f * std::max(PalmSize(one), PalmSize(other));
    int matches = 0;
    for (int i = 0; i < kPoints; ++i) matches += (one.points[i] - other.points[i]).length() < near;
    return matches >= 10 &&
           IntersectionOverUnion(one.HullOfFirst(kPoints), other.HullOfFirst(kPoints)) > 0.2f;
  }

  std::vector<bool> FindRepeats(const std::vector<Subject>& hands) const override {
    std::vector<bool> is_repeat(hands.size());
    for (size_t i = 0; i < hands.size(); ++i) {
      for (size_t earlier = 0; earlier < i; ++earlier) {
        if (!is_repeat[earlier] && AreSame(hands[earlier], hands[i])) is_repeat[i] = true;
      }
    }
    return is_repeat;
  }
};
WEFT_REGISTER_CALCULATOR(DistinctHandsCalculator);

}  // namespace
}  // namespace weft::internal
