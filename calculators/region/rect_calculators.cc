// Calculators from rectangles to rectangles.

#include <algorithm>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/association_calculator.pb.h"
#include "mediapipe/calculators/util/rect_transformation_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

class RectTransformationCalculator : public RectReader {
 public:
  using Options = mediapipe::RectTransformationCalculatorOptions;

  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. NORM_RECT and NORM_RECTS need it, and give no "
      "output at a timestamp without it. RECT and RECTS do not use it."};
  static constexpr Output<AnyType> kOut{"",
                                        "The new rectangle or list, which has the type of the "
                                        "input. Fractions of a pixel are dropped from a Rect."};
  WEFT_NODE_CONTRACT(Summary("Shifts a rectangle, makes it square and scales it about its centre, "
                             "in that order. It works in pixels, so a square is square on screen. "
                             "The rectangle keeps its rotation and its rect_id."),
                     kRect, kRects, kNormRect, kNormRects, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLimits(options, {{kPositive, {"scale_x", "scale_y"}},
                                               {kFinite, {"rotation", "shift_x", "shift_y"}}}));
    WEFT_RETURN_IF_ERROR(CheckRectInputs(cc));
    for (const char* tag : {"RECT", "RECTS", "NORM_RECT", "NORM_RECTS"}) {
      if (cc->Inputs().HasTag(tag)) cc->Outputs().Index(0).SetSameAs(&cc->Inputs().Tag(tag));
    }
    if (IsNormalized(cc) && !kSize(cc).IsConnected()) {
      return InvalidArgument() << "a normalised rectangle needs IMAGE_SIZE";
    }
    if (options.has_rotation() && options.has_rotation_degrees()) {
      return InvalidArgument() << "it cannot have both rotation and rotation_degrees";
    }
    if (options.has_square_long() && options.has_square_short()) {
      return InvalidArgument() << "it cannot have both square_long and square_short";
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (IsNormalized(cc) && kSize(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const ImageSize unit,
                          IsNormalized(cc) ? ImageSizeIn(kSize(cc)) : ImageSize(1, 1));
    VisitRects(cc, [&](auto rects) {
      ForEachRect(rects,
                  [&](auto& rect) { Transform(cc->Options<Options>(), Vec2::Sides(unit), rect); });
      kOut(cc).Send(std::move(rects));
    });
    return absl::OkStatus();
  }

 private:
  static bool IsNormalized(auto* cc) {
    return kNormRect(cc).IsConnected() || kNormRects(cc).IsConnected();
  }

  // `unit` converts the coordinates of `rect` to pixels.
  static void Transform(const Options& options, Vec2 unit, auto& rect) {
    const float extra = options.rotation() + Radians(options.rotation_degrees());
    const float angle = extra == 0 ? rect.rotation() : WrapAngle(rect.rotation() + extra);
    Vec2 size = Vec2::SizeOf(rect);
    const Vec2 pixels = size * unit;
    const Vec2 share = {options.shift_x(), options.shift_y()};
    const Vec2 shift = angle == 0 ? size * share : Turn(angle)(pixels * share) / unit;
    if (options.square_long() || options.square_short()) {
      const float side =
          options.square_long() ? std::max(pixels.x, pixels.y) : std::min(pixels.x, pixels.y);
      size = Vec2{side, side} / unit;
    }
    Place(rect, Vec2::CenterOf(rect) + shift, size * Vec2{options.scale_x(), options.scale_y()});
  }
};
WEFT_REGISTER_CALCULATOR(RectTransformationCalculator);

class AssociationNormRectCalculator : public Node {
 public:
  using Options = mediapipe::AssociationCalculatorOptions;
  using Rects = std::vector<NormalizedRect>;

  static constexpr Input<Rects>::Multiple kIn{"",
                                              "The lists, taken in the order of the inputs. An "
                                              "input with no packet counts as an empty list."};
  static constexpr Input<Rects>::Optional kUnused{
      "PREV",
      "Its contents are ignored. It is for passing on ids, which this calculator does not assign."};
  static constexpr Output<Rects> kOut{
      "", "The rectangles that remain, in the order in which they came. The list may be empty."};
  WEFT_NODE_CONTRACT(Summary("Joins lists of rectangles into one. Each rectangle, in turn, removes "
                             "the earlier ones that it overlaps, so the last to come is kept. "
                             "Overlap is measured as if the rectangles had no rotation."),
                     kIn, kUnused, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(), {{kFraction, {"min_similarity_threshold"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    const float threshold = cc->Options<Options>().min_similarity_threshold();
    Rects kept;
    for (const auto input : kIn(cc)) {
      if (input.IsEmpty()) continue;
      for (const NormalizedRect& rect : *input) {
        if (!kept.empty() && !(rect.IsInitialized() && kept.front().IsInitialized())) {
          return InvalidArgument() << "a rectangle lacks its centre or its size";
        }
        std::erase_if(kept, [&](const auto& other) { return Overlap(rect, other) > threshold; });
        kept.push_back(rect);
      }
    }
    kOut(cc).Send(std::move(kept));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(AssociationNormRectCalculator);

}  // namespace
}  // namespace weft::internal
