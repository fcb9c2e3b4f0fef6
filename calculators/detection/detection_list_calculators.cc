// Calculators that name, number, filter, clamp and join lists of detections.

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/association_calculator.pb.h"
#include "mediapipe/calculators/util/detection_label_id_to_text_calculator.pb.h"
#include "mediapipe/calculators/util/filter_detections_calculator.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/detection/labels.h"
#include "weft/calculators/region/relative_box.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using mediapipe::DetectionList;
using Detections = std::vector<Detection>;

class DetectionLabelIdToTextCalculator : public Node {
 public:
  using Options = mediapipe::DetectionLabelIdToTextCalculatorOptions;

  static constexpr Input<Detections> kIn{"", "The detections, with their label_id."};
  static constexpr Output<Detections> kOut{"", "The same detections, with their names."};
  WEFT_NODE_CONTRACT(
      Summary("Gives detections the names of their classes. Each label_id that has a name appends "
              "it to label, and appends any display name to display_name. An id without a name is "
              "skipped."),
      kIn, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    const bool is_set[] = {!options.label_map_path().empty(), !options.label().empty(),
                           !options.label_items().empty(), !options.metadata_path().empty()};
    if (std::ranges::count(is_set, true) <= 1) return absl::OkStatus();
    return InvalidArgument()
           << "it takes only one of label_map_path, label, label_items and metadata_path";
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    labels_ = NumberLabels(options.label());
    labels_.insert(options.label_items().begin(), options.label_items().end());
    if (!options.label_map_path().empty()) {
      WEFT_ASSIGN_OR_RETURN(const auto names,
                            ReadLabels(cc->GetResources(), options.label_map_path()));
      labels_ = NumberLabels(names);
    } else if (!options.metadata_path().empty()) {
      WEFT_ASSIGN_OR_RETURN(const ModelMetadata model,
                            ReadDescription(cc->GetResources(), options.metadata_path()));
      labels_ = LabelsOf(model, "en");
      if (labels_.empty()) return InvalidArgument() << options.metadata_path() << " has no labels";
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    return SendEdited(kIn(cc), kOut(cc), [&](Detections& detections) {
      for (Detection& detection : detections) {
        if (AddLabels(labels_, detection) && !cc->Options<Options>().keep_label_id())
          detection.clear_label_id();
      }
      return absl::OkStatus();
    });
  }

 private:
  Labels labels_;
};
WEFT_REGISTER_CALCULATOR(DetectionLabelIdToTextCalculator);

class DetectionUniqueIdCalculator : public Node {
 public:
  static constexpr Input<Detections>::Optional kVector{
      "DETECTIONS", "The detections, as a vector. Connect this, DETECTION_LIST or both."};
  static constexpr Input<DetectionList>::Optional kList{
      "DETECTION_LIST", "The detections, as a message. They are numbered first."};
  static constexpr Output<Detections>::Optional kVectorOut{"DETECTIONS",
                                                           "The input DETECTIONS, with ids."};
  static constexpr Output<DetectionList>::Optional kListOut{"DETECTION_LIST",
                                                            "The input DETECTION_LIST, with ids."};
  WEFT_NODE_CONTRACT(
      Summary("Gives every detection a new detection_id. The ids come from a counter that starts "
              "at 1, and that all graphs in the process share. It does not track: the same thing "
              "gets another id in the next frame."),
      kVector, kList, kVectorOut, kListOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (cc->Inputs().NumEntries() > 0 &&
        kVector(cc).IsConnected() == kVectorOut(cc).IsConnected() &&
        kList(cc).IsConnected() == kListOut(cc).IsConnected())
      return absl::OkStatus();
    return InvalidArgument() << "it needs DETECTIONS, DETECTION_LIST or both, each as an input and "
                                "as an output";
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_RETURN_IF_ERROR(SendEdited(kList(cc), kListOut(cc), [](DetectionList& list) {
      return Number(*list.mutable_detection());
    }));
    return SendEdited(kVector(cc), kVectorOut(cc), Number<Detections>);
  }

 private:
  template <typename List>
  static absl::Status Number(List& detections) {
    for (Detection& detection : detections) detection.set_detection_id(++last_id_);
    return absl::OkStatus();
  }

  static inline std::atomic<int64_t> last_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(DetectionUniqueIdCalculator);

class FilterDetectionsCalculator : public Node {
 public:
  using Options = mediapipe::FilterDetectionsCalculatorOptions;

  static constexpr Input<Detections> kIn{"INPUT_DETECTIONS", "The detections."};
  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_SIZE", "The picture's width and height. A limit on the size needs it."};
  static constexpr Output<Detections> kOut{
      "OUTPUT_DETECTIONS", "The detections that pass, in their order. The list may be empty."};
  WEFT_NODE_CONTRACT(Summary("Keeps the detections whose score and size are within the limits that "
                             "the options set. A value that equals a limit passes."),
                     kIn, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (LimitsSize(options) && !kSize(cc).IsConnected())
      return InvalidArgument() << "min_pixel_size and max_pixel_size need IMAGE_SIZE";
    return CheckLimits(options, {{kAnyNumber, {"min_score", "min_pixel_size", "max_pixel_size"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    Detections kept;
    for (const Detection& detection : *kIn(cc)) {
      WEFT_ASSIGN_OR_RETURN(const bool passes, Passes(cc, detection));
      if (passes) kept.push_back(detection);
    }
    kOut(cc).Send(std::move(kept));
    return absl::OkStatus();
  }

 private:
  static bool LimitsSize(const Options& options) {
    return options.has_min_pixel_size() || options.has_max_pixel_size();
  }

  static absl::StatusOr<bool> Passes(CalculatorContext* cc, const Detection& detection) {
    const auto& options = cc->Options<Options>();
    if (options.has_min_score()) {
      if (detection.score().empty())
        return InvalidArgument() << "min_score is set, but a detection has no score";
      if (!(detection.score(0) >= options.min_score())) return false;
    }
    if (!LimitsSize(options)) return true;
    WEFT_ASSIGN_OR_RETURN(const ImageSize picture, ImageSizeIn(kSize(cc)));
    WEFT_RETURN_IF_ERROR(NeedRelativeBox(detection.location_data()));
    const Vec2 sides =
        Vec2::SizeOf(detection.location_data().relative_bounding_box()) * Vec2::Sides(picture);
    const float size = std::max(sides.x, sides.y);
    return (!options.has_min_pixel_size() || size >= options.min_pixel_size()) &&
           (!options.has_max_pixel_size() || size <= options.max_pixel_size());
  }
};
WEFT_REGISTER_CALCULATOR(FilterDetectionsCalculator);

class ClampDetectionsCalculator : public Node {
 public:
  static constexpr Input<Detections> kIn{"DETECTIONS",
                                         "The detections. Each needs a RELATIVE_BOUNDING_BOX."};
  static constexpr Output<Detections> kOut{"DETECTIONS",
                                           "The same detections, with their boxes clamped."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Clamps the corner and the size of each box to the range from 0 to 1, as MediaPipe's "
          "tasks do. A box that starts above or left of the picture therefore moves into it, and "
          "keeps its size. A box may still end outside the picture. Keypoints stay as they are."),
      kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    const auto clamped = [](Vec2 v) {
      return Vec2{std::clamp(v.x, 0.0f, 1.0f), std::clamp(v.y, 0.0f, 1.0f)};
    };
    return SendEdited(kIn(cc), kOut(cc), [&](Detections& detections) -> absl::Status {
      for (Detection& detection : detections) {
        WEFT_RETURN_IF_ERROR(NeedRelativeBox(detection.location_data()));
        const Box box = RelativeBoxOf(detection.location_data());
        SetRelativeBox(*detection.mutable_location_data(), clamped(box.corner()),
                       clamped(box.size()));
      }
      return absl::OkStatus();
    });
  }
};
WEFT_REGISTER_CALCULATOR(ClampDetectionsCalculator);

class AssociationDetectionCalculator : public Node {
 public:
  using Options = mediapipe::AssociationCalculatorOptions;

  static constexpr Input<Detections>::Multiple kIn{
      "",
      "The lists, taken in the order of the inputs. Each detection needs a RELATIVE_BOUNDING_BOX. "
      "An input with no packet counts as an empty list."};
  static constexpr Input<Detections>::Optional kPrevious{
      "PREV",
      "Earlier detections, which only pass on their ids. Each result takes the detection_id of the "
      "last of them that has one and overlaps it."};
  static constexpr Output<Detections> kOut{
      "", "The detections that remain, in the order in which they came. The list may be empty."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Joins lists of detections into one. Each detection, in turn, removes the earlier "
          "ones that it overlaps, and takes the detection_id of the last of them that has one."),
      kIn, kPrevious, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(), {{kFraction, {"min_similarity_threshold"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    for (const InputStream& input : cc->Inputs()) {
      if (input.IsEmpty()) continue;
      for (const Detection& detection : input.Get<Detections>())
        WEFT_RETURN_IF_ERROR(NeedRelativeBox(detection.location_data()));
    }
    const float threshold = cc->Options<Options>().min_similarity_threshold();
    const auto succeeds = [threshold](Detection& later, const Detection& earlier) {
      const bool overlaps =
          IntersectionOverUnion(RelativeBoxOf(later.location_data()),
                                RelativeBoxOf(earlier.location_data())) > threshold;
      if (overlaps && earlier.has_detection_id()) later.set_detection_id(earlier.detection_id());
      return overlaps;
    };
    Detections kept;
    for (const auto input : kIn(cc)) {
      if (input.IsEmpty()) continue;
      for (Detection detection : *input) {
        std::erase_if(kept, [&](const Detection& other) { return succeeds(detection, other); });
        kept.push_back(std::move(detection));
      }
    }
    if (!kPrevious(cc).IsEmpty()) {
      for (Detection& detection : kept) {
        for (const Detection& previous : *kPrevious(cc)) succeeds(detection, previous);
      }
    }
    kOut(cc).Send(std::move(kept));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(AssociationDetectionCalculator);

}  // namespace
}  // namespace weft::internal
