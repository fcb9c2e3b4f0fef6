#include <cmath>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/ops/patches.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/image/region_blur_calculator.pb.h"

namespace weft::internal::image {
namespace {

class RegionBlurCalculator : public PictureFilter {
 public:
  using Options = RegionBlurCalculatorOptions;

  static constexpr Input<std::vector<mediapipe::NormalizedRect>> kRegions{
      "NORM_RECTS",
      "The regions, in fractions of the picture. They may be turned, and may reach outside the "
      "picture. One with no area is ignored."};
  WEFT_NODE_CONTRACT(
      Summary("Blurs regions of a picture, each in proportion to its size, so that what they show "
              "cannot be made out. The result has 8 bits, and alpha is blurred too. If NORM_RECTS "
              "has no packet, no picture is sent, so that none gets through unblurred by mistake."),
      kImage, kImageGpu, kRegions, kOut, kOutGpu, ReadsOptions<Options>(),
      RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(CheckPicturePorts(cc));
    return CheckLimits(cc->Options<Options>(),
                       {{{1, 16, "from 1 to 16"}, {"cells"}}, {kFraction, {"feather"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Image picture, Picture(cc, Takes::kBytes));
    if (!picture) return absl::OkStatus();
    const Vec2 sides = Vec2::Sides(SizeOf(picture));
    std::vector<Patch> patches;
    for (const mediapipe::NormalizedRect& rect : *kRegions(cc)) {
      const Patch patch = {Vec2::CenterOf(rect) * sides, Vec2::SizeOf(rect) * sides,
                           rect.rotation()};
      if (!std::isfinite(patch.center.length() + patch.size.length() + patch.angle) ||
          patch.size.x < 0 || patch.size.y < 0) {
        return InvalidArgument() << "cannot blur the region " << rect.ShortDebugString();
      }
      if (patch.size.x > 0 && patch.size.y > 0) patches.push_back(patch);
    }
    const auto& options = cc->Options<Options>();
    const PatchStyle style = {.is_oval = options.shape() == Options::OVAL,
                              .cells = options.cells(),
                              .feather = options.feather()};
    WEFT_ASSIGN_OR_RETURN(picture, blurrer_.Run(std::move(picture), std::move(patches), style));
    return SendPicture(cc, std::move(picture));
  }

 private:
  PatchBlurrer blurrer_;
};
WEFT_REGISTER_CALCULATOR(RegionBlurCalculator);

}  // namespace
}  // namespace weft::internal::image
