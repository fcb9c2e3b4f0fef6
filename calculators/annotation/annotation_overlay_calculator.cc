#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mediapipe/calculators/util/annotation_overlay_calculator.pb.h"
#include "weft/calculators/annotation/draw.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/picture_ports.h"

namespace weft::internal::image {
namespace {

using mediapipe::RenderData;

constexpr char kDefaultFont[] = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
constexpr char kPackedFont[] = "fonts/DejaVuSans.ttf";  // Among an Android app's assets.

class AnnotationOverlayCalculator : public PictureFilter {
 public:
  using Options = mediapipe::AnnotationOverlayCalculatorOptions;

  static constexpr Input<AnyPicture>::Optional kPicture{
      "IMAGE", "The picture to draw over. If it is on a GPU, the drawing is done there."};
  static constexpr Input<GpuBuffer>::Optional kPictureGpu{"IMAGE_GPU",
                                                          "The picture to draw over, on the GPU."};
  static constexpr Input<AnyPicture>::Optional kEither{"UIMAGE",
                                                       "The same as IMAGE, in its place."};
  static constexpr Input<RenderData>::Multiple kData{
      "", "What to draw. Later inputs are drawn over earlier ones."};
  static constexpr Input<std::vector<RenderData>>::Multiple kLists{
      "VECTOR",
      "Lists of what to draw, such as a loop's results. They are drawn in order, over the untagged "
      "inputs."};
  static constexpr SideInput<std::string>::Optional kFontPath{
      "FONT_PATH",
      "The font file for all text, which is loaded when the first text comes. By default it is "
      "DejaVu Sans, from the system or from an Android app's assets."};
  static constexpr Output<ImageFrame>::Optional kFrameOut{"IMAGE", "The result, in CPU memory."};
  static constexpr Output<GpuBuffer>::Optional kBufferOut{"IMAGE_GPU",
                                                          "The result, as a GpuBuffer."};
  static constexpr Output<Image>::Optional kEitherOut{
      "UIMAGE", "The result, left on the CPU or the GPU where it was drawn."};
  WEFT_NODE_CONTRACT(
      Summary("Draws shapes and text over a picture, without anti-aliasing, or over a plain canvas "
              "if no picture input is connected. It takes at most one picture input and exactly "
              "one output, whose tags need not match. The result is 8-bit RGB, or RGBA if the "
              "picture has alpha. A picture with nothing to draw is still sent, but a drawing "
              "whose picture is missing is dropped."),
      kPicture, kPictureGpu, kEither, kData, kLists, kFontPath, kFrameOut, kBufferOut, kEitherOut,
      ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options, {{kPositive, {"canvas_width_px", "canvas_height_px", "gpu_scale_factor"}},
                  {kColorLevel, {"canvas_color"}}}));
    for (const char* tag : {"INPUT_FRAME", "INPUT_FRAME_GPU", "OUTPUT_FRAME", "OUTPUT_FRAME_GPU"}) {
      if (!cc->Inputs().HasTag(tag) && !cc->Outputs().HasTag(tag)) continue;
      return InvalidArgument() << "the tag " << tag << " is from an early MediaPipe; write IMAGE "
                               << "or IMAGE_GPU, for both the picture and the result";
    }
    if (cc->Outputs().NumEntries() != 1) return InvalidArgument() << "it needs exactly one output";
    if (HasPictureInput(cc)) return UseOnePictureInput(cc, {"IMAGE", "IMAGE_GPU", "UIMAGE"});
    if (options.has_canvas_width_px() && options.has_canvas_height_px()) return absl::OkStatus();
    return InvalidArgument() << "without a picture, it needs canvas_width_px and canvas_height_px";
  }

  absl::Status Open(CalculatorContext* cc) override {
    for (const char* tag : {"IMAGE", "IMAGE_GPU", "UIMAGE"}) {
      if (cc->Inputs().HasTag(tag) && !cc->Inputs().Tag(tag).Header().IsEmpty()) {
        cc->Outputs().begin()->SetHeader(cc->Inputs().Tag(tag).Header());
      }
    }
    if (HasPictureInput(cc)) return absl::OkStatus();
    const auto& options = cc->Options<Options>();
    const Size size = {options.canvas_width_px(), options.canvas_height_px()};
    WEFT_ASSIGN_OR_RETURN(canvas_,
                          FlatPicture(PixelFormat::kRgb, size, RgbOf(options.canvas_color())));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture,
                          PictureIn(cc, {"IMAGE", "IMAGE_GPU", "UIMAGE"}, Takes::kRgb));
    if (canvas_) picture = canvas_;
    if (!picture) return absl::OkStatus();

    Sketch sketch(SizeOf(picture));
    for (const auto data : kData(cc)) {
      if (!data.IsEmpty()) WEFT_RETURN_IF_ERROR(Draw(cc, *data, sketch));
    }
    for (const auto list : kLists(cc)) {
      if (list.IsEmpty()) continue;
      for (const RenderData& data : *list) WEFT_RETURN_IF_ERROR(Draw(cc, data, sketch));
    }
    WEFT_ASSIGN_OR_RETURN(picture, painter_.Run(picture, sketch.strokes()));
    if (!kEitherOut(cc).IsConnected()) return SendPicture(cc, std::move(picture));
    kEitherOut(cc).Send(std::move(picture));
    return absl::OkStatus();
  }

 private:
  static bool HasPictureInput(auto* cc) {
    return kPicture(cc).IsConnected() || kPictureGpu(cc).IsConnected() || kEither(cc).IsConnected();
  }

  absl::Status Draw(CalculatorContext* cc, const RenderData& data, Sketch& sketch) {
    for (const mediapipe::RenderAnnotation& annotation : data.render_annotations()) {
      DrawShape(annotation, sketch);
      if (annotation.text().display_text().empty()) continue;
      if (font_ == nullptr) WEFT_RETURN_IF_ERROR(LoadFont(cc));
      WEFT_RETURN_IF_ERROR(
          DrawText(annotation, cc->Options<Options>().flip_text_vertically(), *font_, sketch));
    }
    return absl::OkStatus();
  }

  absl::Status LoadFont(CalculatorContext* cc) {
    const std::string path = kFontPath(cc).GetOr(kDefaultFont);
    absl::StatusOr<std::unique_ptr<Resource>> file = cc->GetResources().Get(path);
    if (!file.ok() && path == kDefaultFont) file = cc->GetResources().Get(kPackedFont);
    WEFT_RETURN_IF_ERROR(file.status())
        << "text needs a font: install fonts-dejavu-core, or give the side packet FONT_PATH";
    WEFT_ASSIGN_OR_RETURN(font_, Font::Load(*std::move(file)), _ << path);
    return absl::OkStatus();
  }

  Image canvas_;                // Empty if pictures come in.
  std::unique_ptr<Font> font_;  // Loaded for the first text.
  Painter painter_;
};
WEFT_REGISTER_CALCULATOR(AnnotationOverlayCalculator);

}  // namespace
}  // namespace weft::internal::image
