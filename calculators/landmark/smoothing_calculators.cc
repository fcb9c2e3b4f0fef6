// Calculators that steady landmarks from frame to frame.

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/visibility_smoothing_calculator.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/landmark/filters.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::LandmarkList;
using mediapipe::NormalizedLandmarkList;

// What a filter remembers of each subject. One that a whole frame goes without is forgotten.
template <typename Memory>
class BySubject {
 public:
  Memory& At(Timestamp frame, int64_t subject) {
    if (std::exchange(frame_, frame) != frame) before_ = std::exchange(now_, {});
    now_.insert(before_.extract(subject));
    return now_[subject];
  }

 private:
  Timestamp frame_ = Timestamp::Unset();
  std::map<int64_t, Memory> now_;
  std::map<int64_t, Memory> before_;
};

// A node whose landmarks go out as the kind that they came in.
class LandmarkFilter : public Node {
 public:
  static constexpr Input<LandmarkList>::Optional kIn{
      "LANDMARKS",
      "Landmarks in any unit, such as pixels or metres. Connect exactly one of LANDMARKS and "
      "NORM_LANDMARKS. Their number must stay the same from frame to frame."};
  static constexpr Input<NormalizedLandmarkList>::Optional kNormIn{
      "NORM_LANDMARKS", "Landmarks in fractions of the picture."};
  static constexpr Input<NormalizedRect>::Optional kSubject{
      "SUBJECT",
      "Inside a loop over subjects, the subject's region. Each rect_id has its own history, which "
      "is forgotten when a frame goes without it. It needs TIME."};
  static constexpr Input<Timestamp>::Optional kTime{
      "TIME",
      "Inside a loop over subjects, the frame's timestamp, from the loop's TIME output. It needs "
      "SUBJECT."};
  static constexpr Output<LandmarkList>::Optional kOut{
      "FILTERED_LANDMARKS",
      "The smoothed LANDMARKS. Connect it if, and only if, that is the input."};
  static constexpr Output<NormalizedLandmarkList>::Optional kNormOut{
      "NORM_FILTERED_LANDMARKS",
      "The smoothed NORM_LANDMARKS. Connect it if, and only if, that is the input."};

 protected:
  static absl::Status CheckLandmarkPorts(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(NeedOneInput(cc, {kIn.Tag(), kNormIn.Tag()}));
    if (kSubject(cc).IsConnected() != kTime(cc).IsConnected()) {
      return InvalidArgument() << "SUBJECT and TIME go together";
    }
    if (kIn(cc).Count() == kOut(cc).Count() && kNormIn(cc).Count() == kNormOut(cc).Count()) {
      return absl::OkStatus();
    }
    return InvalidArgument() << "for this input, its one output must be "
                             << (kIn(cc).IsConnected() ? kOut.Tag() : kNormOut.Tag());
  }

  static Timestamp FrameTime(CalculatorContext* cc) {
    return kTime(cc).GetOr(cc->InputTimestamp());
  }

  template <typename Memory>
  static Memory& Recall(CalculatorContext* cc, BySubject<Memory>& memories) {
    return memories.At(FrameTime(cc), kSubject(cc).IsEmpty() ? 0 : kSubject(cc)->rect_id());
  }

  static bool HasLandmarks(CalculatorContext* cc) {
    return !kIn(cc).IsEmpty() || !kNormIn(cc).IsEmpty();
  }

  static absl::Status SendFiltered(CalculatorContext* cc, auto edit) {
    return kIn(cc).IsConnected() ? SendEdited(kIn(cc), kOut(cc), edit)
                                 : SendEdited(kNormIn(cc), kNormOut(cc), edit);
  }

  // Gives `filters` one for each landmark, unless it has some.
  static absl::Status OneForEach(const auto& list, auto& filters) {
    if (filters.empty()) filters.resize(list.landmark_size());
    if (std::ssize(filters) == list.landmark_size()) return absl::OkStatus();
    return InvalidArgument() << "the number of landmarks changed from " << filters.size() << " to "
                             << list.landmark_size();
  }
};

class LandmarksSmoothingCalculator : public LandmarkFilter {
 public:
  using Options = mediapipe::LandmarksSmoothingCalculatorOptions;

  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. Connect it if, and only if, the input is "
      "NORM_LANDMARKS."};
  static constexpr Input<OneOf<NormalizedRect, Rect>>::Optional kObject{
      "OBJECT_SCALE_ROI",
      "A rectangle whose mean side is the object's size: a NormalizedRect with NORM_LANDMARKS, or "
      "a Rect with LANDMARKS. Without it, the box around the landmarks is used."};
  WEFT_NODE_CONTRACT(
      Summary("Smooths the x, y and z of landmarks over time: the slower a landmark moves, the "
              "more it is smoothed. Speeds are measured from the timestamps, in microseconds, and "
              "are relative to the size of the object. The first list passes unchanged, as does "
              "any list at a negative timestamp. It forgets the past at a timestamp that has no "
              "landmarks but has a packet on another input."),
      kIn, kNormIn, kSubject, kTime, kSize, kObject, kOut, kNormOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLandmarkPorts(cc));
    if (kSize(cc).IsConnected() != kNormIn(cc).IsConnected()) {
      return InvalidArgument() << "NORM_LANDMARKS and IMAGE_SIZE go together";
    }
    if (kObject(cc).IsConnected()) {
      PacketType& type = cc->Inputs().Tag(kObject.Tag());
      kIn(cc).IsConnected() ? type.Set<Rect>() : type.Set<NormalizedRect>();
    }
    if (options.filter_options_case() == Options::FILTER_OPTIONS_NOT_SET) {
      return InvalidArgument() << "it needs one of no_filter, velocity_filter and one_euro_filter";
    }
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options.velocity_filter(),
        {{kNotNegative, {"window_size", "velocity_scale", "min_allowed_object_scale"}}}));
    constexpr Limit kRate = {1e-6, Limit::kLargest, "positive and finite"};
    return CheckLimits(options.one_euro_filter(),
                       {{kRate, {"frequency", "min_cutoff", "derivate_cutoff"}},
                        {kNotNegative, {"beta", "min_allowed_object_scale"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    Filters& filters = Recall(cc, filters_);
    if (!HasLandmarks(cc)) filters = {};
    const auto& options = cc->Options<Options>();
    return SendFiltered(cc, [&](auto& list) -> absl::Status {
      if (options.has_no_filter()) return absl::OkStatus();
      if (list.landmark().empty()) {
        filters = {};
        if (options.empty_landmarks_policy() == Options::EMPTY_LANDMARKS_POLICY_RESET) {
          return absl::OkStatus();
        }
        return InvalidArgument() << "the list has no landmarks; see empty_landmarks_policy";
      }
      return options.has_velocity_filter()
                 ? Smooth(cc, options.velocity_filter(), filters.velocity, list)
                 : Smooth(cc, options.one_euro_filter(), filters.one_euro, list);
    });
  }

 private:
  template <typename Filter>
  using PerLandmark = std::vector<std::array<Filter, 3>>;

  struct Filters {
    PerLandmark<VelocityFilter> velocity;
    PerLandmark<OneEuroFilter> one_euro;
  };

  // The mean of the object's two sides. `unit` converts the landmarks' coordinates to pixels.
  static float ObjectSize(CalculatorContext* cc, const auto& list, Vec2 unit) {
    const auto size_of = [](const auto& rect) { return Vec2::SizeOf(rect); };
    const Vec2 size =
        (kObject(cc).IsEmpty() ? HullOf(list.landmark()).size() : kObject(cc).Visit(size_of)) *
        unit;
    return (size.x + size.y) / 2;
  }

  template <typename Filter>
  static absl::Status Smooth(CalculatorContext* cc, const typename Filter::Options& options,
                             PerLandmark<Filter>& filters, auto& list) {
    WEFT_ASSIGN_OR_RETURN(const ImageSize picture,
                          kSize(cc).IsConnected() ? ImageSizeIn(kSize(cc)) : ImageSize(1, 1));
    const Vec2 unit = Vec2::Sides(picture);
    const float size = options.disable_value_scaling() ? 1 : ObjectSize(cc, list, unit);
    const bool has_size =
        options.disable_value_scaling() || (size >= options.min_allowed_object_scale() && size > 0);
    const int64_t micros = FrameTime(cc).Value();
    if (!has_size || micros < 0) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(OneForEach(list, filters));
    const auto smooth = [&](Filter& filter, float value, float pixels) {
      return filter.Apply(options, {value * pixels, 1 / size, micros}) / pixels;
    };
    for (int i = 0; auto& [x, y, z] : filters) {
      auto& landmark = *list.mutable_landmark(i++);
      landmark.set_x(smooth(x, landmark.x(), unit.x));
      landmark.set_y(smooth(y, landmark.y(), unit.y));
      landmark.set_z(smooth(z, landmark.z(), unit.x));
    }
    return absl::OkStatus();
  }

  BySubject<Filters> filters_;
};
WEFT_REGISTER_CALCULATOR(LandmarksSmoothingCalculator);

class VisibilitySmoothingCalculator : public LandmarkFilter {
 public:
  using Options = mediapipe::VisibilitySmoothingCalculatorOptions;

  WEFT_NODE_CONTRACT(
      Summary("Smooths the visibility of each landmark from frame to frame, and leaves its "
              "position alone. The time between frames makes no difference. Without SUBJECT, it "
              "remembers the past across frames that have no landmarks."),
      kIn, kNormIn, kSubject, kTime, kOut, kNormOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLandmarkPorts(cc));
    if (options.filter_options_case() == Options::FILTER_OPTIONS_NOT_SET) {
      return InvalidArgument() << "it needs one of no_filter and low_pass_filter";
    }
    return CheckLimits(options.low_pass_filter(), {{kFraction, {"alpha"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    std::vector<LowPassFilter>& filters = Recall(cc, filters_);
    const auto& options = cc->Options<Options>();
    return SendFiltered(cc, [&](auto& list) -> absl::Status {
      if (options.has_no_filter()) return absl::OkStatus();
      WEFT_RETURN_IF_ERROR(OneForEach(list, filters));
      for (int i = 0; LowPassFilter & filter : filters) {
        auto& landmark = *list.mutable_landmark(i++);
        landmark.set_visibility(
            filter.Apply(landmark.visibility(), options.low_pass_filter().alpha()));
      }
      return absl::OkStatus();
    });
  }

 private:
  BySubject<std::vector<LowPassFilter>> filters_;
};
WEFT_REGISTER_CALCULATOR(VisibilitySmoothingCalculator);

}  // namespace
}  // namespace weft::internal
