#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/object_detection/anchor.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/detection/anchor_free_layout.h"
#include "weft/calculators/detection/detection_steps.h"
#include "weft/calculators/region/relative_box.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using DecodingOptions = mediapipe::TensorsToDetectionsCalculatorOptions;

// A box may reach past the input, and a quantised score past 1.
constexpr float kLargestFraction = 2;

absl::Status CheckRawLayout(const DecodingOptions& options) {
  const int64_t keypoints_end =
      options.keypoint_coord_offset() +
      int64_t{options.num_keypoints()} * options.num_values_per_keypoint();
  if (options.num_boxes() < 1 || options.num_classes() < 1) {
    return InvalidArgument() << "raw boxes need a positive num_boxes and num_classes";
  }
  if (std::min({options.box_coord_offset(), options.keypoint_coord_offset(),
                options.num_keypoints()}) < 0 ||
      options.num_values_per_keypoint() < 2 ||
      options.box_coord_offset() + int64_t{4} > options.num_coords() ||
      keypoints_end > options.num_coords()) {
    return InvalidArgument() << "a box and " << options.num_keypoints()
                             << " keypoints do not fit in num_coords, which is "
                             << options.num_coords();
  }
  if (options.x_scale() == 0 || options.y_scale() == 0 || options.w_scale() == 0 ||
      options.h_scale() == 0) {
    return InvalidArgument() << "raw boxes need x_scale, y_scale, w_scale and h_scale";
  }
  return absl::OkStatus();
}

// Which boxes have a score that reaches `least`. `box_of` takes a score's index. There may be
// millions of scores, of which few reach it, so blocks are ruled out by a loop that vectorises.
std::vector<bool> HopefulBoxes(int64_t boxes, std::span<const float> scores, float least,
                               auto box_of) {
  constexpr int64_t kBlock = 64;
  const bool are_all_hopeful = least == -INFINITY;
  std::vector<bool> hopeful(boxes, are_all_hopeful);
  for (int64_t first = 0; first < std::ssize(scores) && !are_all_hopeful; first += kBlock) {
    const int64_t end = std::min(first + kBlock, std::ssize(scores));
    if (end - first == kBlock) {
      int reaching = 0;
      for (int64_t i = 0; i < kBlock; ++i) reaching += scores[first + i] >= least;
      if (reaching == 0) continue;
    }
    for (int64_t i = first; i < end; ++i) {
      if (scores[i] >= least) hopeful[box_of(i)] = true;
    }
  }
  return hopeful;
}

// For one timestamp's tensors.
class Decoder {
 public:
  Decoder(const DecodingOptions& options, const ClassFilter& classes,
          std::span<const Tensor> tensors)
      : options_(options), classes_(classes), tensors_(tensors) {}

  absl::StatusOr<std::vector<Detection>> FromRaw(std::span<const BoxAnchor> anchors) && {
    WEFT_RETURN_IF_ERROR(CheckRawLayout(options_));
    const int64_t count = options_.num_boxes(), coords = options_.num_coords(),
                  classes = options_.num_classes();
    WEFT_ASSIGN_OR_RETURN(const ModelOutput boxes,
                          Read(mapping().detections_tensor_index(), 0, "boxes", count * coords));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput scores,
                          Read(mapping().scores_tensor_index(), 1, "scores", count * classes));
    std::optional<ModelOutput> own_anchors;
    if (tensors_.size() == 3) {
      WEFT_ASSIGN_OR_RETURN(own_anchors,
                            Read(mapping().anchors_tensor_index(), 2, "anchors", count * 4));
      anchors = {reinterpret_cast<const BoxAnchor*>(own_anchors->values().data()),
                 static_cast<size_t>(count)};
    }
    if (std::ssize(anchors) != count) {
      return InvalidArgument() << "num_boxes is " << count << ", but ANCHORS has "
                               << anchors.size();
    }
    const float hopeless = LeastUsefulLogit();
    const std::span<const float> logits = scores.values();
    const std::vector<bool> hopeful =
        HopefulBoxes(count, logits, hopeless, [&](int64_t at) { return at / classes; });
    for (int64_t i = 0; i < count && !IsFull(); ++i) {
      if (!hopeful[i]) continue;
      const int best = BestClass(&logits[i * classes], classes, 1, hopeless);
      if (best < 0) continue;
      const float* raw = &boxes.values()[i * coords];
      if (Detection* detection = Add(BoxOf(raw + options_.box_coord_offset(), anchors[i]))) {
        detection->add_label_id(best);
        detection->add_score(ScoreOf(logits[i * classes + best]));
        AddKeypoints(raw + options_.keypoint_coord_offset(), anchors[i], *detection);
        if (!IsEnough(detection->score(0))) detections_.pop_back();
      }
    }
    return std::move(detections_);
  }

  absl::StatusOr<std::vector<Detection>> FromAnchorFree() && {
    using Free = DecodingOptions::AnchorFree;
    WEFT_ASSIGN_OR_RETURN(const auto layout, AnchorFreeLayout::Of(tensors_[0].shape(), options_));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput output, ModelOutput::Read(tensors_[0], "boxes"));
    WEFT_RETURN_IF_ERROR(CheckBoxesAreDecoded(output.values(), layout));
    WEFT_RETURN_IF_ERROR(layout.Check(tensors_[0].shape(), options_.num_classes()));
    WEFT_ASSIGN_OR_RETURN(const Vec2 unit, InputSizeInBoxUnits(output.values(), layout));
    const bool is_guess = options_.anchor_free().form() == Free::DETECT;
    const bool is_exact = ElementSize(tensors_[0].element_type()) == sizeof(float);
    const float hopeless = LeastUsefulLogit();
    const int64_t first_score = layout.first_score();
    std::vector<bool> hopeful(layout.boxes, true);
    if (layout.box_step == 1 && layout.form != Free::SELECTED) {
      hopeful = HopefulBoxes(layout.boxes, output.values().subspan(first_score * layout.boxes),
                             hopeless, [&](int64_t at) { return at % layout.boxes; });
    }
    for (int64_t i = 0; i < layout.boxes && !IsFull(); ++i) {
      if (!hopeful[i]) continue;
      const auto value = [&](int64_t index) -> const float& {
        return output.values()[i * layout.box_step + index * layout.value_step];
      };
      const Vec2 first = Vec2{value(0), value(1)} / unit, second = Vec2{value(2), value(3)} / unit;
      if (layout.form == Free::SELECTED) {
        if (is_guess && is_exact && std::abs(value(5) - std::round(value(5))) > 0) {
          return InvalidArgument() << "the output " << tensors_[0].shape() << " has the shape of "
                                   << "selected boxes, but " << value(5) << " is no class; set the "
                                   << "option `form` to CLASS_SCORES or OBJECTNESS";
        }
        Keep({first.x, first.y, second.x, second.y}, static_cast<int>(std::lrint(value(5))),
             value(4));
        continue;
      }
      const float objectness = layout.form == Free::OBJECTNESS ? ScoreOf(value(4)) : 1;
      if (!IsEnough(objectness)) continue;
      const int best =
          BestClass(&value(first_score), layout.values - first_score, layout.value_step, hopeless);
      if (best < 0) continue;
      const float score = objectness * ScoreOf(value(first_score + best));
      if (is_guess && score > kLargestFraction) {
        return InvalidArgument()
               << "a box has the score " << score << ", so the output holds more "
               << "than probabilities; Weft decodes no keypoints or masks of YOLO";
      }
      Keep(Box::About(first, second), best, score);
    }
    return std::move(detections_);
  }

  absl::StatusOr<std::vector<Detection>> FromDecoded() && {
    const int64_t labels = options_.max_classes_per_detection();
    WEFT_ASSIGN_OR_RETURN(const ModelOutput boxes,
                          Read(mapping().detections_tensor_index(), 0, "boxes"));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput ids,
                          Read(mapping().classes_tensor_index(), 1, "classes"));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput scores,
                          Read(mapping().scores_tensor_index(), 2, "scores"));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput found,
                          Read(mapping().num_detections_tensor_index(), 3, "counts", 1));
    const int64_t room =
        std::min({std::ssize(boxes.values()) / 4, std::ssize(ids.values()) / labels,
                  std::ssize(scores.values()) / labels});
    const double count = found.values()[0];
    if (std::isnan(count) || count < 0 || count > static_cast<double>(room)) {
      return InvalidArgument() << "the model found " << count << " boxes, but its tensors hold "
                               << room;
    }
    const auto& order = options_.box_boundaries_indices();
    for (int64_t i = 0; i < static_cast<int64_t>(count) && !IsFull(); ++i) {
      const float* edges = &boxes.values()[4 * i];
      Detection* detection =
          Add({edges[order.xmin()], edges[order.ymin()], edges[order.xmax()], edges[order.ymax()]});
      if (detection == nullptr) continue;
      for (int64_t at = i * labels; at < (i + 1) * labels; ++at) {
        const auto id = static_cast<int>(std::lrint(ids.values()[at]));
        if (!classes_.Passes(id) || !IsEnough(scores.values()[at])) continue;
        detection->add_label_id(id);
        detection->add_score(scores.values()[at]);
      }
      if (detection->score().empty()) detections_.pop_back();
    }
    return std::move(detections_);
  }

 private:
  const DecodingOptions::TensorMapping& mapping() const { return options_.tensor_mapping(); }

  absl::StatusOr<ModelOutput> Read(int mapped, int usual, const char* what,
                                   int64_t count = -1) const {
    const int index = options_.has_tensor_mapping() ? mapped : usual;
    if (index >= 0 && index < std::ssize(tensors_))
      return ModelOutput::Read(tensors_[index], what, count);
    return InvalidArgument() << "tensor_mapping puts the " << what << " at " << index
                             << ", but there are " << tensors_.size() << " tensors";
  }

  // -1 if no class that passes the filter reaches `least`.
  int BestClass(const float* logits, int64_t classes, int64_t step, float least) const {
    int best = -1;
    for (int id = 0; id < classes; ++id) {
      const float logit = logits[id * step];
      if (logit >= least && (best < 0 || logit > logits[best * step]) && classes_.Passes(id))
        best = id;
    }
    return best;
  }

  // An undecoded box is an offset from its grid cell, with logarithms for its size. Its offset is
  // too small to be in pixels, and its size is often outside the range of a fraction.
  absl::Status CheckBoxesAreDecoded(std::span<const float> values,
                                    const AnchorFreeLayout& layout) const {
    if (layout.boxes_per_cell == 0 || layout.form == DecodingOptions::AnchorFree::SELECTED)
      return absl::OkStatus();
    const DecodingOptions::AnchorFree& input = options_.anchor_free();
    const float far = static_cast<float>(std::max(input.input_width(), input.input_height())) / 4;
    int64_t misfits = 0;
    for (int64_t i = 0; i < layout.boxes; ++i) {
      const auto value = [&](int at) {
        return values[i * layout.box_step + at * layout.value_step];
      };
      if (std::max(value(0), value(1)) > far) return absl::OkStatus();
      misfits +=
          std::min(value(2), value(3)) < 0 || std::max(value(2), value(3)) > kLargestFraction;
    }
    if (misfits <= layout.boxes / 20) return absl::OkStatus();
    return InvalidArgument() << "the boxes are still relative to their grid cells, as in YOLOX's "
                                "default export; export it with --decode_in_inference";
  }

  // A model does not say whether its boxes are in pixels or in fractions. They spread over the
  // whole input, so any large coordinate means pixels.
  absl::StatusOr<Vec2> InputSizeInBoxUnits(std::span<const float> values,
                                           const AnchorFreeLayout& layout) const {
    const int x = layout.form == DecodingOptions::AnchorFree::SELECTED ? 2 : 0;  // The far corner.
    bool in_pixels = false;
    for (int64_t i = 0; i < layout.boxes && !in_pixels; ++i) {
      const float* const point = &values[i * layout.box_step + x * layout.value_step];
      in_pixels = std::max(point[0], point[layout.value_step]) > kLargestFraction;
    }
    if (!in_pixels) return Vec2{1, 1};
    const DecodingOptions::AnchorFree& given = options_.anchor_free();
    if (given.input_width() > 0 && given.input_height() > 0)
      return Vec2::Sides(std::pair(given.input_width(), given.input_height()));
    return InvalidArgument()
           << "the boxes are in pixels, so anchor_free needs input_width and input_height";
  }

  bool IsFull() const {
    return options_.max_results() > 0 && std::ssize(detections_) == options_.max_results();
  }
  bool IsEnough(float score) const {
    return !options_.has_min_score_thresh() || score >= options_.min_score_thresh();
  }

  float ScoreOf(float logit) const {
    if (!options_.sigmoid_score()) return logit;
    if (options_.has_score_clipping_thresh()) {
      logit = std::max(-options_.score_clipping_thresh(),
                       std::min(logit, options_.score_clipping_thresh()));
    }
    return Sigmoid(logit);
  }

  // Nearly all boxes fail the threshold, and this spares them the sigmoid. It errs low.
  float LeastUsefulLogit() const {
    constexpr float kNone = -std::numeric_limits<float>::infinity();
    if (IsEnough(ScoreOf(kNone))) return kNone;
    if (!options_.sigmoid_score()) return options_.min_score_thresh();
    const float threshold = std::min(options_.min_score_thresh(), 0.99f);
    return std::log(threshold / (1 - threshold)) - 0.01f;
  }

  Vec2 Pair(const float* raw) const {
    const bool x_first = options_.box_format() == DecodingOptions::UNSPECIFIED
                             ? options_.reverse_output_order()
                             : options_.box_format() != DecodingOptions::YXHW;
    return x_first ? Vec2{raw[0], raw[1]} : Vec2{raw[1], raw[0]};
  }

  Vec2 PointOf(Vec2 raw, const BoxAnchor& anchor) const {
    return raw / Vec2{options_.x_scale(), options_.y_scale()} * anchor.size() + anchor.center();
  }

  Box BoxOf(const float* raw, const BoxAnchor& anchor) const {
    Vec2 center = Pair(raw), size = Pair(raw + 2);
    if (options_.box_format() == DecodingOptions::XYXY) {
      center = {(raw[2] - raw[0]) / 2, (raw[3] - raw[1]) / 2};
      size = {raw[2] + raw[0], raw[3] + raw[1]};
    }
    size = size / Vec2{options_.w_scale(), options_.h_scale()};
    if (options_.apply_exponential_on_box_size()) size = {std::exp(size.x), std::exp(size.y)};
    return Box::About(PointOf(center, anchor), size * anchor.size());
  }

  // Appends a detection with that box. Returns null if the box is not valid.
  Detection* Add(Box box) {
    if (!box.IsValid()) return nullptr;
    if (options_.flip_vertically()) box = {box.left, 1 - box.bottom, box.right, 1 - box.top};
    SetRelativeBox(*detections_.emplace_back().mutable_location_data(), box);
    return &detections_.back();
  }

  void Keep(const Box& box, int id, float score) {
    if (!IsEnough(score) || !classes_.Passes(id)) return;
    if (Detection* detection = Add(box)) {
      detection->add_label_id(id);
      detection->add_score(score);
    }
  }

  void AddKeypoints(const float* raw, const BoxAnchor& anchor, Detection& detection) const {
    for (int k = 0; k < options_.num_keypoints(); ++k) {
      const Vec2 point = PointOf(Pair(raw + k * options_.num_values_per_keypoint()), anchor);
      auto& keypoint = *detection.mutable_location_data()->add_relative_keypoints();
      keypoint.set_x(point.x);
      keypoint.set_y(options_.flip_vertically() ? 1 - point.y : point.y);
    }
  }

  const DecodingOptions& options_;
  const ClassFilter& classes_;
  const std::span<const Tensor> tensors_;
  std::vector<Detection> detections_;
};

class TensorsToDetectionsCalculator : public DecoderNode {
 public:
  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS",
      "The model's outputs, float32 or quantised. Raw outputs are boxes, scores and optionally "
      "anchors. Decoded outputs are boxes, classes, scores and the number of boxes. The option "
      "tensor_mapping gives another order."};
  static constexpr SideInput<std::vector<mediapipe::Anchor>>::Optional kAnchors{
      "ANCHORS",
      "One anchor for each raw box, usually from SsdAnchorsCalculator. It is needed if TENSORS has "
      "two tensors, and is otherwise unused."};
  static constexpr SideInput<std::vector<int>>::Optional kIgnored{
      "IGNORE_CLASSES",
      "The indices of classes to leave out, on top of what the options leave out."};
  static constexpr Output<std::vector<Detection>> kDetections{
      "DETECTIONS",
      "The detections in the model's order, each with a RELATIVE_BOUNDING_BOX, label_id and score. "
      "Coordinates have the units of the anchors or of the decoded boxes, usually fractions of the "
      "model's input. The list may be empty."};
  WEFT_NODE_CONTRACT(
      Summary("Decodes a detector's output tensors into boxes, keypoints and scores. One tensor is "
              "the output of an anchor-free model such as YOLO. Two or three "
              "tensors are raw outputs, with a box for each anchor, and each box gets only its "
              "best class. Four tensors are boxes that the model has already decoded. It drops "
              "boxes that have a negative size or a NaN, and leaves overlapping boxes to "
              "NonMaxSuppressionCalculator."),
      kTensors, kAnchors, kIgnored, kDetections,
      ReadsOptions<DecodingOptions>({"min_score_thresh", "max_results"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<DecodingOptions>();
    const auto& order = options.box_boundaries_indices();
    if (!std::ranges::is_permutation(
            std::array{order.ymin(), order.xmin(), order.ymax(), order.xmax()},
            std::array{0, 1, 2, 3})) {
      return InvalidArgument() << "box_boundaries_indices must be 0, 1, 2 and 3 in some order";
    }
    if (const float least = options.min_score_thresh();
        std::isnan(least) || (options.sigmoid_score() && least > 1)) {
      return InvalidArgument() << "no score can reach a min_score_thresh of " << least;
    }
    if (options.max_classes_per_detection() < 1)
      return InvalidArgument() << "max_classes_per_detection must be positive";
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options,
        {{kPositive, {"x_scale", "y_scale", "w_scale", "h_scale", "score_clipping_thresh"}},
         {kNotNegative,
          {"num_classes", "num_boxes", "num_coords", "num_keypoints", "box_coord_offset",
           "keypoint_coord_offset"}}}));
    return ClassFilter::Of(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(classes_, ClassFilter::Of(cc->Options<DecodingOptions>()));
    for (const int id : kIgnored(cc).GetOr(std::vector<int>())) classes_.Ignore(id);
    if (kAnchors(cc).IsEmpty()) return absl::OkStatus();
    for (const mediapipe::Anchor& anchor : *kAnchors(cc)) {
      anchors_.push_back({anchor.y_center(), anchor.x_center(), anchor.h(), anchor.w()});
    }
    return absl::OkStatus();
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(std::vector<Detection> detections,
                          DecodeDetections(*kTensors(cc), *cc->CurrentOptions<DecodingOptions>(),
                                           classes_, anchors_));
    kDetections(cc).Send(std::move(detections));
    return absl::OkStatus();
  }

 private:
  bool ReadsAllTensors() const override { return true; }

  ClassFilter classes_;
  std::vector<BoxAnchor> anchors_;
};
WEFT_REGISTER_CALCULATOR(TensorsToDetectionsCalculator);

}  // namespace

absl::StatusOr<std::vector<Detection>> DecodeDetections(std::span<const Tensor> tensors,
                                                        const DecodingOptions& options,
                                                        const ClassFilter& classes,
                                                        std::span<const BoxAnchor> anchors) {
  if (tensors.empty() || tensors.size() > 4) {
    return InvalidArgument() << "a detector has 1 to 4 outputs, but TENSORS has " << tensors.size();
  }
  Decoder decoder(options, classes, tensors);
  if (tensors.size() == 1) return std::move(decoder).FromAnchorFree();
  if (tensors.size() == 4) return std::move(decoder).FromDecoded();
  return std::move(decoder).FromRaw(anchors);
}

}  // namespace weft::internal
