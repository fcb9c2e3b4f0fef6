#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/detection/detection_steps.h"
#include "weft/calculators/region/relative_box.h"
#include "weft/formats/image.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

using mediapipe::Detection;
using mediapipe::LocationData;
using SuppressionOptions = mediapipe::NonMaxSuppressionCalculatorOptions;

struct Candidate {
  // Copies the detection, and keeps only its best label.
  Detection Copy() const {
    Detection copy = *detection;
    const auto keep_best = [this](auto& list) {
      if (label >= list.size()) return list.Clear();
      list.SwapElements(0, label);
      list.erase(list.begin() + 1, list.end());
    };
    keep_best(*copy.mutable_score());
    keep_best(*copy.mutable_label());
    keep_best(*copy.mutable_label_id());
    keep_best(*copy.mutable_display_name());
    return copy;
  }
  int label_id() const {
    return label < detection->label_id_size() ? detection->label_id(label) : 0;
  }

  const Detection* detection;
  int label;  // The index of the best score.
  float score;
  Box box;
};

absl::StatusOr<Box> BoxOf(const LocationData& location, const Image* picture) {
  if (location.format() == LocationData::RELATIVE_BOUNDING_BOX) return RelativeBoxOf(location);
  if (location.format() != LocationData::BOUNDING_BOX || picture == nullptr) {
    return InvalidArgument() << "a detection needs a RELATIVE_BOUNDING_BOX, or a BOUNDING_BOX and "
                                "the IMAGE that it is in";
  }
  const auto& box = location.bounding_box();
  const auto x = [&](int64_t pixels) {
    return static_cast<float>(pixels) / static_cast<float>(picture->width());
  };
  const auto y = [&](int64_t pixels) {
    return static_cast<float>(pixels) / static_cast<float>(picture->height());
  };
  return Box{x(box.xmin()), y(box.ymin()), x(int64_t{box.xmin()} + box.width()),
             y(int64_t{box.ymin()} + box.height())};
}

// MODIFIED_JACCARD divides by the area of `measure`.
float Similarity(const Box& other, const Box& measure, SuppressionOptions::OverlapType type) {
  if (type == SuppressionOptions::JACCARD)
    return Overlap(other, measure, other.Around(measure).Area());
  if (type == SuppressionOptions::MODIFIED_JACCARD) return Overlap(other, measure, measure.Area());
  return IntersectionOverUnion(other, measure);
}

bool Overlaps(const Box& other, const Box& measure, const SuppressionOptions& options) {
  return Similarity(other, measure, options.overlap_type()) > options.min_suppression_threshold();
}

bool IsTooWeak(const Candidate& candidate, const SuppressionOptions& options) {
  return options.min_score_threshold() > 0 && candidate.score < options.min_score_threshold();
}

// KeepGreedily and KeepMeans need the candidates sorted, best first.

void KeepGreedily(std::span<const Candidate> candidates, const SuppressionOptions& options,
                  std::vector<Detection>& kept) {
  std::vector<Box> boxes;
  for (const Candidate& candidate : candidates) {
    if (IsTooWeak(candidate, options) || std::ssize(boxes) == options.max_num_detections()) return;
    if (std::ranges::any_of(boxes,
                            [&](const Box& box) { return Overlaps(box, candidate.box, options); }))
      continue;
    boxes.push_back(candidate.box);
    kept.push_back(candidate.Copy());
  }
}

void MoveToMean(std::span<const Candidate> group, LocationData& location) {
  float total = 0;
  for (const Candidate& member : group) total += member.score;
  if (!(total > 0)) return;
  const auto mean = [&](const auto& value_of) {
    float sum = 0;
    for (const Candidate& member : group) sum += member.score * value_of(member);
    return sum / total;
  };
  const auto edge = [&](float Box::* side) {
    return mean([side](const Candidate& c) { return c.box.*side; });
  };
  SetRelativeBox(location,
                 {edge(&Box::left), edge(&Box::top), edge(&Box::right), edge(&Box::bottom)});
  for (int k = 0; k < location.relative_keypoints_size(); ++k) {
    auto& own = *location.mutable_relative_keypoints(k);
    const auto of = [&](const Candidate& member) -> const LocationData::RelativeKeypoint& {
      const auto& keypoints = member.detection->location_data().relative_keypoints();
      return k < keypoints.size() ? keypoints[k] : own;
    };
    own.set_x(mean([&](const Candidate& member) { return of(member).x(); }));
    own.set_y(mean([&](const Candidate& member) { return of(member).y(); }));
  }
}

void KeepMeans(std::vector<Candidate> rest, const SuppressionOptions& options,
               std::vector<Detection>& kept) {
  while (!rest.empty() && !IsTooWeak(rest.front(), options)) {
    const Candidate leader = rest.front();
    const auto joins = [&](const Candidate& other) {
      return Overlaps(other.box, leader.box, options);
    };
    std::vector<Candidate> group;
    std::ranges::copy_if(rest, std::back_inserter(group), joins);
    MoveToMean(group, *kept.emplace_back(leader.Copy()).mutable_location_data());
    if (std::erase_if(rest, joins) == 0) return;  // Not even the leader overlaps itself enough.
  }
}

using CandidatesByClass = std::map<int, std::vector<Candidate>>;

absl::Status AddCandidates(std::span<const Detection> detections, const Image* picture,
                           const SuppressionOptions& options, CandidatesByClass& classes) {
  for (const Detection& detection : detections) {
    const auto best = std::ranges::max_element(detection.score());
    if (detection.label_size() + detection.label_id_size() == 0 ||
        best == detection.score().end() || std::isnan(*best))
      continue;
    WEFT_ASSIGN_OR_RETURN(const Box box, BoxOf(detection.location_data(), picture));
    const Candidate candidate = {&detection, static_cast<int>(best - detection.score().begin()),
                                 *best, box};
    classes[options.multiclass_nms() ? candidate.label_id() : 0].push_back(candidate);
  }
  return absl::OkStatus();
}

std::vector<Detection> Suppress(CandidatesByClass& classes, const SuppressionOptions& options) {
  std::vector<Detection> kept;
  for (auto& [id, candidates] : classes) {
    std::ranges::sort(candidates, std::greater(), &Candidate::score);
    options.algorithm() == SuppressionOptions::WEIGHTED
        ? KeepMeans(std::move(candidates), options, kept)
        : KeepGreedily(candidates, options, kept);
  }
  if (!options.multiclass_nms()) return kept;
  std::ranges::sort(kept, std::greater(), [](const Detection& one) { return one.score(0); });
  if (const int most = options.max_num_detections(); most >= 0 && most < std::ssize(kept))
    kept.resize(most);
  return kept;
}

class NonMaxSuppressionCalculator : public Node {
 public:
  static constexpr Input<std::vector<Detection>>::Multiple kIn{
      "",
      "The lists of detections, which are pooled. There must be num_detection_streams of them. "
      "Each detection needs a RELATIVE_BOUNDING_BOX or, with IMAGE, a BOUNDING_BOX."};
  static constexpr Input<Image>::Optional kImage{"IMAGE",
                                                 "The picture that the detections are in. Only its "
                                                 "size is read, and only for boxes in pixels."};
  static constexpr Output<std::vector<Detection>> kOut{
      "", "The detections that remain, highest score first."};
  WEFT_NODE_CONTRACT(
      Summary("Keeps one detection from each group that overlaps: the one with the highest score. "
              "A detection counts by its best score, and keeps only that score and its label. One "
              "with no score, or with neither a label nor a label_id, is dropped. If no detection "
              "comes in, it sends no packet unless return_empty_detections is set."),
      kIn, kImage, kOut,
      ReadsOptions<SuppressionOptions>({"min_score_threshold", "min_suppression_threshold",
                                        "max_num_detections"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<SuppressionOptions>();
    if (kIn(cc).Count() != options.num_detection_streams()) {
      return InvalidArgument() << "num_detection_streams is " << options.num_detection_streams()
                               << ", but there are " << kIn(cc).Count();
    }
    if (options.overlap_type() == SuppressionOptions::UNSPECIFIED_OVERLAP_TYPE)
      return InvalidArgument() << "it needs an overlap_type";
    constexpr Limit kCountOrNone = {-1, Limit::kLargest, "a count, or -1 for no limit"};
    return CheckLimits(options, {{kFraction, {"min_suppression_threshold"}},
                                 {kAnyNumber, {"min_score_threshold"}},
                                 {kCountOrNone, {"max_num_detections"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto options = cc->CurrentOptions<SuppressionOptions>();
    const Image* const picture = kImage(cc).IsEmpty() ? nullptr : &*kImage(cc);
    CandidatesByClass classes;
    bool had_any = false;
    for (const auto input : kIn(cc)) {
      if (input.IsEmpty() || input->empty()) continue;
      had_any = true;
      WEFT_RETURN_IF_ERROR(AddCandidates(*input, picture, *options, classes));
    }
    if (had_any || options->return_empty_detections()) kOut(cc).Send(Suppress(classes, *options));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(NonMaxSuppressionCalculator);

}  // namespace

absl::StatusOr<std::vector<Detection>> SuppressOverlaps(std::span<const Detection> detections,
                                                        const SuppressionOptions& options) {
  CandidatesByClass classes;
  WEFT_RETURN_IF_ERROR(AddCandidates(detections, nullptr, options, classes));
  return Suppress(classes, options);
}

}  // namespace weft::internal
