// Calculators that draw a rectangle, or size a drawing by one.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "mediapipe/calculators/util/rect_to_render_data_calculator.pb.h"
#include "mediapipe/calculators/util/rect_to_render_scale_calculator.pb.h"
#include "mediapipe/util/render_data.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

using mediapipe::RenderAnnotation;

class RectToRenderDataCalculator : public RectReader {
 public:
  using Options = mediapipe::RectToRenderDataCalculatorOptions;

  static constexpr Output<mediapipe::RenderData> kOut{
      "RENDER_DATA", "One shape for each rectangle, for AnnotationOverlayCalculator."};
  WEFT_NODE_CONTRACT(Summary("Turns rectangles, which may be rotated, into boxes or ovals to draw. "
                             "It needs exactly one of its four inputs."),
                     kRect, kRects, kNormRect, kNormRects, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options, {{kNotNegative, {"thickness", "top_left_thickness"}}, {kColorLevel, {"color"}}}));
    if (options.has_top_left_thickness() && (options.filled() || options.oval())) {
      return InvalidArgument() << "top_left_thickness cannot go with filled or oval";
    }
    return CheckRectInputs(cc);
  }

  absl::Status Process(CalculatorContext* cc) override {
    VisitRects(cc, [cc](const auto& rects) {
      mediapipe::RenderData data;
      ForEachRect(rects, [&](const auto& rect) {
        SetEdges(rect, NewShape(cc->Options<Options>(), *data.add_render_annotations()));
      });
      kOut(cc).Send(std::move(data));
    });
    return absl::OkStatus();
  }

 private:
  static RenderAnnotation::Rectangle& NewShape(const Options& options, RenderAnnotation& shape) {
    *shape.mutable_color() = options.color();
    shape.set_thickness(options.thickness());
    if (options.oval()) {
      return *(options.filled() ? shape.mutable_filled_oval()->mutable_oval()
                                : shape.mutable_oval())
                  ->mutable_rectangle();
    }
    if (options.filled()) return *shape.mutable_filled_rectangle()->mutable_rectangle();
    if (options.has_top_left_thickness()) {
      shape.mutable_rectangle()->set_top_left_thickness(options.top_left_thickness());
    }
    return *shape.mutable_rectangle();
  }

  // The edges stay unset for an upright rectangle outside the picture.
  template <typename R>
  static void SetEdges(const R& rect, RenderAnnotation::Rectangle& box) {
    constexpr bool kNormalized = std::is_same_v<R, NormalizedRect>;
    const Vec2 least = Vec2::CenterOf(rect) - Vec2::SizeOf(rect) / 2;
    const Vec2 most = least + Vec2::SizeOf(rect);
    const bool is_outside =
        most.x < 0 || most.y < 0 || (kNormalized && (least.x > 1 || least.y > 1));
    if (is_outside && rect.rotation() == 0) return;
    box.set_normalized(kNormalized);
    box.set_left(least.x);
    box.set_top(least.y);
    box.set_right(most.x);
    box.set_bottom(most.y);
    box.set_rotation(rect.rotation());
  }
};
WEFT_REGISTER_CALCULATOR(RectToRenderDataCalculator);

class RectToRenderScaleCalculator : public Node {
 public:
  using Options = mediapipe::RectToRenderScaleCalculatorOptions;

  static constexpr Input<NormalizedRect> kRect{
      "NORM_RECT", "The subject's region, in fractions of the picture's width and height."};
  static constexpr Input<ImageSize> kSize{
      "IMAGE_SIZE",
      "The picture's width and height, in pixels. A rectangle that comes without it is an error."};
  static constexpr Output<float> kOut{
      "RENDER_SCALE",
      "The option multiplier times the rectangle's longer side in pixels, for "
      "LandmarksToRenderDataCalculator. At a timestamp with no rectangle, it is just multiplier."};
  WEFT_NODE_CONTRACT(Summary("Computes a factor for the thickness of a drawing from a rectangle's "
                             "size, so that a larger subject gets thicker lines."),
                     kRect, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(cc->Options<Options>().process_timestamp_bounds());
    return CheckLimits(cc->Options<Options>(), {{kPositive, {"multiplier"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    Vec2 sides = {1, 1};
    if (!kRect(cc).IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(const ImageSize picture, ImageSizeIn(kSize(cc)));
      sides = Vec2::SizeOf(*kRect(cc)) * Vec2::Sides(picture);
    }
    kOut(cc).Send(std::max(sides.x, sides.y) * cc->Options<Options>().multiplier());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(RectToRenderScaleCalculator);

}  // namespace
}  // namespace weft::internal
