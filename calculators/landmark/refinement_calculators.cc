// Calculators that improve a list of landmarks with another of the model's outputs.

#include <algorithm>
#include <memory>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/landmarks_refinement_calculator.pb.h"
#include "mediapipe/calculators/util/refine_landmarks_from_heatmap_calculator.pb.h"
#include "mediapipe/calculators/util/visibility_copy_calculator.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/model_output.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"

namespace weft::internal {
namespace {

using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmark;
using mediapipe::NormalizedLandmarkList;

class LandmarksRefinementCalculator : public Node {
 public:
  using Options = mediapipe::LandmarksRefinementCalculatorOptions;

  static constexpr Input<NormalizedLandmarkList>::Multiple kIn{
      "LANDMARKS",
      "The lists, all in the same coordinates. There must be one for each refinement in the "
      "options, with as many landmarks as its indexes_mapping has entries."};
  static constexpr Output<NormalizedLandmarkList> kOut{
      "REFINED_LANDMARKS", "The combined list. Its landmarks have no visibility or presence."};
  WEFT_NODE_CONTRACT(
      Summary("Lays several lists of landmarks over each other, such as finer lips and eyes over a "
              "whole face. The options say where in the output each input landmark goes, and later "
              "inputs overwrite earlier ones. It sends nothing unless every input has a packet."),
      kIn, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (options.refinement_size() != kIn(cc).Count() || options.refinement().empty()) {
      return InvalidArgument() << "it has " << kIn(cc).Count() << " inputs and "
                               << options.refinement_size()
                               << " refinements, but needs one for each";
    }
    return CountOutput(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    WEFT_ASSIGN_OR_RETURN(count_, CountOutput(options));
    const Options::Refinement& first = options.refinement(0);
    first_stays_put_ = first.z_refinement().has_copy() &&
                       std::ranges::equal(first.indexes_mapping(),
                                          std::views::iota(0, first.indexes_mapping_size()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (std::ranges::any_of(cc->Inputs(), &InputStream::IsEmpty)) return absl::OkStatus();
    const auto& refinements = cc->Options<Options>().refinement();
    for (int i = 0; i < refinements.size(); ++i) {
      if (kIn(cc)[i]->landmark_size() == refinements[i].indexes_mapping_size()) continue;
      return InvalidArgument() << "LANDMARKS:" << i << ": it has " << kIn(cc)[i]->landmark_size()
                               << " landmarks, but its mapping has "
                               << refinements[i].indexes_mapping_size();
    }
    auto refined = std::make_unique<NormalizedLandmarkList>();
    if (first_stays_put_) {
      WEFT_ASSIGN_OR_RETURN(refined, kIn(cc)[0].Take().ConsumeOrCopy<NormalizedLandmarkList>());
      for (NormalizedLandmark& landmark : *refined->mutable_landmark()) {
        landmark.clear_visibility();
        landmark.clear_presence();
      }
    }
    while (refined->landmark_size() < count_) refined->add_landmark();
    for (int i = first_stays_put_ ? 1 : 0; i < refinements.size(); ++i)
      Apply(refinements[i], *kIn(cc)[i], *refined);
    kOut(cc).Send(std::move(refined));
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<int> CountOutput(const Options& options) {
    std::set<int> mapped, averaged;
    for (const Options::Refinement& one : options.refinement()) {
      const Options::ZRefinement& z = one.z_refinement();
      const auto& sources = z.assign_average().indexes_for_average();
      if (one.indexes_mapping().empty() || (z.has_assign_average() && sources.empty())) {
        return InvalidArgument() << "a refinement has an empty list of indexes";
      }
      if (z.z_refinement_options_case() == Options::ZRefinement::Z_REFINEMENT_OPTIONS_NOT_SET) {
        return InvalidArgument() << "each z_refinement needs one of none, copy and assign_average";
      }
      mapped.insert(one.indexes_mapping().begin(), one.indexes_mapping().end());
      averaged.insert(sources.begin(), sources.end());
    }
    const int count = static_cast<int>(mapped.size());
    if (*mapped.begin() != 0 || *mapped.rbegin() != count - 1) {
      return InvalidArgument() << "the mappings must start at 0 and leave no gap, but have "
                               << count << " indexes from " << *mapped.begin() << " to "
                               << *mapped.rbegin();
    }
    if (std::ranges::includes(mapped, averaged)) return count;
    return InvalidArgument() << "indexes_for_average must be from 0 to " << count - 1;
  }

  static void Apply(const Options::Refinement& refinement, const NormalizedLandmarkList& part,
                    NormalizedLandmarkList& whole) {
    const Options::ZRefinement& z = refinement.z_refinement();
    const auto& averaged = z.assign_average().indexes_for_average();
    double z_sum = 0;
    for (const int index : averaged) z_sum += whole.landmark(index).z();
    for (int i = 0; const NormalizedLandmark& from : part.landmark()) {
      NormalizedLandmark& to = *whole.mutable_landmark(refinement.indexes_mapping(i++));
      to.set_x(from.x());
      to.set_y(from.y());
      if (z.has_copy()) to.set_z(from.z());
      if (z.has_assign_average()) to.set_z(static_cast<float>(z_sum / averaged.size()));
    }
  }

  int count_ = 0;
  // Whether the first input maps to the same indices. The output then reuses its messages.
  bool first_stays_put_ = false;
};
WEFT_REGISTER_CALCULATOR(LandmarksRefinementCalculator);

class RefineLandmarksFromHeatmapCalculator : public DecoderNode {
 public:
  using Options = mediapipe::RefineLandmarksFromHeatmapCalculatorOptions;

  static constexpr Input<NormalizedLandmarkList> kIn{
      "NORM_LANDMARKS", "The rough landmarks, in fractions of the model's input."};
  static constexpr Input<std::vector<Tensor>> kTensors{
      "TENSORS",
      "The heatmaps, as logits. Only the first tensor is read. It is float32 [1, height, width, "
      "landmarks], with or without the leading 1."};
  static constexpr Output<NormalizedLandmarkList> kOut{"NORM_LANDMARKS",
                                                       "The landmarks, with x and y refined."};
  WEFT_NODE_CONTRACT(
      Summary("Moves each landmark to the centre of mass of its heatmap, within a window around "
              "the landmark. A landmark that lies outside the heatmap stays as it is. If TENSORS "
              "has no packet, all the landmarks pass unchanged."),
      kIn, kTensors, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(),
                       {{kPositive, {"kernel_size"}}, {kFraction, {"min_confidence_to_refine"}}});
  }

  absl::Status Decode(CalculatorContext* cc) override {
    return SendEdited(kIn(cc), kOut(cc), [cc](NormalizedLandmarkList& list) -> absl::Status {
      if (kTensors(cc).IsEmpty()) return absl::OkStatus();
      if (kTensors(cc)->empty()) return InvalidArgument() << "TENSORS is empty";
      return RefineAll(cc->Options<Options>(), kTensors(cc)->front(), list);
    });
  }

 private:
  // One channel of the logits.
  struct Heatmap {
    float At(int64_t x, int64_t y) const { return Sigmoid(first[(y * width + x) * channels]); }

    const float* first;
    int64_t height, width, channels;
  };

  static absl::Status RefineAll(const Options& options, const Tensor& tensor,
                                NormalizedLandmarkList& list) {
    WEFT_ASSIGN_OR_RETURN(const Tensor floats, AsFloats(tensor, "heatmaps"));
    WEFT_ASSIGN_OR_RETURN(const Shape shape, ShapeOfMaps(floats, list.landmark_size()));
    WEFT_ASSIGN_OR_RETURN(const ModelOutput logits, ModelOutput::Read(floats, "heatmaps"));
    const Dims& extent = shape.dims;
    for (int i = 0; i < list.landmark_size(); ++i) {
      Refine(options, {logits.values().data() + i, extent[0], extent[1], extent[2]},
             *list.mutable_landmark(i));
    }
    return absl::OkStatus();
  }

  static void Refine(const Options& options, const Heatmap& map, NormalizedLandmark& landmark) {
    const float across = landmark.x() * map.width, down = landmark.y() * map.height;
    const bool is_on_map = across > -1 && across < map.width && down > -1 && down < map.height;
    if (!is_on_map) return;
    const auto column = static_cast<int64_t>(across), row = static_cast<int64_t>(down);
    const int64_t reach = (options.kernel_size() - 1) / 2;
    const int64_t left = std::max<int64_t>(column - reach, 0),
                  top = std::max<int64_t>(row - reach, 0);
    const int64_t right = std::min(column + reach + 1, map.width);
    const int64_t bottom = std::min(row + reach + 1, map.height);
    float sum = 0, x_sum = 0, y_sum = 0, peak = 0;
    for (int64_t y = top; y < bottom; ++y) {
      for (int64_t x = left; x < right; ++x) {
        const float confidence = map.At(x, y);
        sum += confidence;
        x_sum += confidence * x;
        y_sum += confidence * y;
        peak = std::max(peak, confidence);
      }
    }
    if (!(sum > 0)) return;
    if (peak >= options.min_confidence_to_refine()) {
      landmark.set_x(x_sum / map.width / sum);
      landmark.set_y(y_sum / map.height / sum);
    }
    if (options.refine_presence() && landmark.has_presence()) {
      landmark.set_presence(std::min(landmark.presence(), peak));
    }
    if (options.refine_visibility() && landmark.has_visibility()) {
      landmark.set_visibility(std::min(landmark.visibility(), peak));
    }
  }
};
WEFT_REGISTER_CALCULATOR(RefineLandmarksFromHeatmapCalculator);

class VisibilityCopyCalculator : public Node {
 public:
  using Options = mediapipe::VisibilityCopyCalculatorOptions;

  static constexpr Input<LandmarkList>::Optional kFrom{
      "LANDMARKS_FROM",
      "The source list. Connect exactly one of LANDMARKS_FROM and NORM_LANDMARKS_FROM."};
  static constexpr Input<NormalizedLandmarkList>::Optional kNormFrom{
      "NORM_LANDMARKS_FROM", "The source list, if it is normalised."};
  static constexpr Input<LandmarkList>::Optional kTo{
      "LANDMARKS_TO",
      "The target list, which supplies the coordinates. Connect exactly one of LANDMARKS_TO and "
      "NORM_LANDMARKS_TO."};
  static constexpr Input<NormalizedLandmarkList>::Optional kNormTo{
      "NORM_LANDMARKS_TO", "The target list, if it is normalised."};
  static constexpr Output<LandmarkList>::Optional kOut{
      "LANDMARKS_TO",
      "The target list with the copied values. Connect only the output that has the target's tag."};
  static constexpr Output<NormalizedLandmarkList>::Optional kNormOut{
      "NORM_LANDMARKS_TO", "The normalised target list with the copied values."};
  WEFT_NODE_CONTRACT(
      Summary("Copies visibility and presence from one list of landmarks to another, index by "
              "index. The target list is cut to the length of the source, and a shorter target is "
              "an error. It sends nothing unless both lists have a packet."),
      kFrom, kNormFrom, kTo, kNormTo, kOut, kNormOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kFrom.Tag(), kNormFrom.Tag()}));
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kTo.Tag(), kNormTo.Tag()}));
    WEFT_RETURN_IF_ERROR(NeedOneOutput(cc, {kOut.Tag(), kNormOut.Tag()}));
    return NeedOutputForEachInput(cc, kTo(cc).IsConnected() ? kTo.Tag() : kNormTo.Tag());
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kFrom(cc).IsEmpty() && kNormFrom(cc).IsEmpty()) return absl::OkStatus();
    const auto edit = [cc](auto& to) {
      const auto& options = cc->Options<Options>();
      return kFrom(cc).IsEmpty() ? Copy(options, *kNormFrom(cc), to)
                                 : Copy(options, *kFrom(cc), to);
    };
    return kTo(cc).IsConnected() ? SendEdited(kTo(cc), kOut(cc), edit)
                                 : SendEdited(kNormTo(cc), kNormOut(cc), edit);
  }

 private:
  static absl::Status Copy(const Options& options, const auto& from, auto& to) {
    const int count = from.landmark_size();
    if (to.landmark_size() < count) {
      return InvalidArgument() << "it cannot copy from " << count << " landmarks to "
                               << to.landmark_size();
    }
    to.mutable_landmark()->DeleteSubrange(count, to.landmark_size() - count);
    for (int i = 0; auto& landmark : *to.mutable_landmark()) {
      const auto& source = from.landmark(i++);
      if (options.copy_visibility()) landmark.set_visibility(source.visibility());
      if (options.copy_presence()) landmark.set_presence(source.presence());
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(VisibilityCopyCalculator);

}  // namespace
}  // namespace weft::internal
