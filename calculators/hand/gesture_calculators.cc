// The calculators before and after the models that recognise a hand's gesture.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/region/rects.h"
#include "weft/formats/tensor.h"

namespace weft::internal {
namespace {

using mediapipe::Classification;
using mediapipe::ClassificationList;
using mediapipe::NormalizedLandmarkList;

constexpr char kNoGesture[] = "None";

absl::StatusOr<Tensor> TensorOf(const Shape& shape, std::span<const float> values) {
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(ElementType::kFloat32, shape));
  WEFT_ASSIGN_OR_RETURN(const HostView::Writer view, tensor.Write<HostView>());
  std::ranges::copy(values, view.buffer<float>());
  return tensor;
}

// With the wrist at zero, and the longer side of the hand's box as the unit.
absl::StatusOr<Tensor> ShapeOfHand(const auto& hand, Vec2 stretch, Turn turn) {
  constexpr int kPoints = 21;
  if (hand.landmark_size() != kPoints) {
    return InvalidArgument() << "a hand has 21 landmarks, not " << hand.landmark_size();
  }
  const auto& wrist = hand.landmark(0);
  std::vector<float> values;
  Box hull = Box::Nothing();
  for (const auto& landmark : hand.landmark()) {
    const Vec2 point = turn((Vec2::Of(landmark) - Vec2::Of(wrist)) * stretch);
    hull.Include(point);
    values.insert(values.end(), {point.x, point.y, landmark.z() - wrist.z()});
  }
  const float unit = std::max(hull.size().x, hull.size().y) + 0.00001f;
  for (float& value : values) value /= unit;
  return TensorOf({1, kPoints, 3}, values);
}

class HandToTensorsCalculator : public Node {
 public:
  static constexpr Input<NormalizedLandmarkList> kHand{
      "LANDMARKS", "The hand's 21 landmarks, in fractions of the picture."};
  static constexpr Input<mediapipe::LandmarkList> kWorldHand{"WORLD_LANDMARKS",
                                                             "The same landmarks, in metres."};
  static constexpr Input<ClassificationList> kSide{
      "HANDEDNESS", "The hand's side. Its first class must be Left or Right, with a probability."};
  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr Input<NormalizedRect>::Optional kUpright{
      "NORM_RECT", "A rectangle in which the picture is upright. Only its rotation is read."};
  static constexpr Output<std::vector<Tensor>> kOut{
      "TENSORS",
      "Three float32 tensors: the landmarks as [1, 21, 3], the probability of a right hand as "
      "[1, 1], and the world landmarks as [1, 21, 3]."};
  WEFT_NODE_CONTRACT(Summary("Makes the inputs of the gesture embedder from one hand. It moves the "
                             "wrist to zero and scales the hand to a size of 1. If the hand lacks "
                             "any of its three inputs, nothing is sent."),
                     kHand, kWorldHand, kSide, kSize, kUpright, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kHand(cc).IsEmpty() || kWorldHand(cc).IsEmpty() || kSide(cc).IsEmpty()) {
      return absl::OkStatus();
    }
    if (kSide(cc)->classification().empty()) return InvalidArgument() << "HANDEDNESS is empty";
    const Classification& side = kSide(cc)->classification(0);
    const float right = side.label() == "Right" ? side.score() : 1 - side.score();
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const Vec2 sides = Vec2::Sides(size), stretch = sides / std::max(sides.x, sides.y);
    const Turn turn(kUpright(cc).IsEmpty() ? 0 : -kUpright(cc)->rotation());

    std::vector<Tensor> tensors(3);
    WEFT_ASSIGN_OR_RETURN(tensors[0], ShapeOfHand(*kHand(cc), stretch, turn));
    WEFT_ASSIGN_OR_RETURN(tensors[1], TensorOf({1, 1}, {&right, 1}));
    WEFT_ASSIGN_OR_RETURN(tensors[2], ShapeOfHand(*kWorldHand(cc), {1, 1}, turn));
    kOut(cc).Send(std::move(tensors));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(HandToTensorsCalculator);

class BestGestureCalculator : public Node {
 public:
  static constexpr Input<ClassificationList>::Multiple kIn{
      "", "The classes from each classifier, starting with the one that has the first say."};
  static constexpr Output<ClassificationList> kOut{
      "",
      "The gesture, as one class whose index is -1. The list is empty if no classifier gave a "
      "class."};
  WEFT_NODE_CONTRACT(
      Summary("Chooses a hand's gesture from the answers of several classifiers. It takes the best "
              "class of the first classifier whose best class is not None. If there is no such "
              "classifier, it takes the None of the first one that gave any class."),
      kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    const Classification* chosen = nullptr;
    for (const auto classes : kIn(cc)) {
      if (classes.IsEmpty() || classes->classification().empty()) continue;
      const Classification& best =
          *std::ranges::max_element(classes->classification(), {}, &Classification::score);
      if (chosen == nullptr || (chosen->label() == kNoGesture && best.label() != kNoGesture)) {
        chosen = &best;
      }
    }
    ClassificationList answer;
    if (chosen != nullptr) {
      *answer.add_classification() = *chosen;
      answer.mutable_classification(0)->set_index(-1);  // Each classifier has its own numbering.
    }
    kOut(cc).Send(std::move(answer));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(BestGestureCalculator);

class GesturesToRenderDataCalculator : public Node {
 public:
  static constexpr Input<std::vector<NormalizedLandmarkList>> kHands{
      "LANDMARKS", "The landmarks of each hand, in fractions of the picture."};
  static constexpr Input<std::vector<ClassificationList>> kGestures{
      "GESTURES", "The gesture of each hand, in the same order."};
  static constexpr Output<mediapipe::RenderData> kOut{
      "RENDER_DATA", "The drawing, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(Summary("Writes the name of each hand's gesture above the hand, unless the "
                             "gesture is None."),
                     kHands, kGestures, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kHands(cc).IsEmpty() || kGestures(cc).IsEmpty()) return absl::OkStatus();
    mediapipe::RenderData drawing;
    for (size_t i = 0; i < std::min(kHands(cc)->size(), kGestures(cc)->size()); ++i) {
      const auto& classes = (*kGestures(cc))[i].classification();
      if (classes.empty() || classes[0].label() == kNoGesture) continue;
      Describe(classes[0].label(), (*kHands(cc))[i], *drawing.add_render_annotations());
    }
    kOut(cc).Send(std::move(drawing));
    return absl::OkStatus();
  }

 private:
  static void Describe(const std::string& name, const NormalizedLandmarkList& hand,
                       mediapipe::RenderAnnotation& annotation) {
    constexpr float kHeight = 0.03f;
    const Box hull = HullOf(hand.landmark());
    annotation.mutable_color()->set_g(255);
    annotation.mutable_color()->set_b(128);
    auto& text = *annotation.mutable_text();
    text.set_display_text(name);
    text.set_normalized(true);
    text.set_font_height(kHeight);
    text.set_center_horizontally(true);
    text.set_left(hull.center().x);
    text.set_baseline(std::max(hull.top - kHeight, 1.5f * kHeight));
    text.set_outline_thickness(2);
  }
};
WEFT_REGISTER_CALCULATOR(GesturesToRenderDataCalculator);

}  // namespace
}  // namespace weft::internal
