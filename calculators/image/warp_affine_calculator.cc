// Samples a picture or a mask through a matrix, from fractions of the output to fractions of it.

#include <type_traits>
#include <utility>

#include "mediapipe/calculators/image/warp_affine_calculator.pb.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

using Options = mediapipe::WarpAffineCalculatorOptions;

// With no shift of half a pixel, so that it undoes ImageToTensor.
Warp WarpFor(const Options& options, const Matrix& m, Size from, Size to) {
  const double width = from.width, height = from.height;
  Warp warp = {.size = to,
               .matrix = {m[0] * width / to.width, m[1] * width / to.height, m[3] * width,
                          m[4] * height / to.width, m[5] * height / to.height, m[7] * height}};
  if (options.interpolation() == Options::INTER_NEAREST) warp.sampling = Warp::kNearest;
  if (options.interpolation() == Options::INTER_CUBIC) warp.sampling = Warp::kCubic;
  if (options.border_mode() == Options::BORDER_ZERO) warp.border.emplace();
  return warp;
}

template <typename Picture>
class WarpAffine : public Node {
 public:
  static constexpr Input<Picture> kImage{"IMAGE"};
  static constexpr Input<Matrix> kMatrix{"MATRIX"};
  static constexpr Input<ImageSize> kSize{"OUTPUT_SIZE"};
  static constexpr Output<Picture> kOut{"IMAGE"};
  WEFT_NODE_CONTRACT(kImage, kMatrix, kSize, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->Options<Options>();  // For `describe` and --set.
    if (std::is_same_v<Picture, ImageFrame>) return absl::OkStatus();
    GraphServiceRequest& gpu = cc->UseService(kGpuService);
    if (std::is_same_v<Picture, Image>) gpu.Optional();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kImage(cc).IsEmpty() || kMatrix(cc).IsEmpty() || kSize(cc).IsEmpty())
      return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, kImage(cc), Takes::kMask));
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const Warp warp =
        WarpFor(cc->Options<Options>(), *kMatrix(cc), SizeOf(picture), {size.first, size.second});
    WEFT_ASSIGN_OR_RETURN(picture, warper_.Run(picture, warp));
    if constexpr (std::is_same_v<Picture, ImageFrame>) {
      return sender_.Send(cc, picture, kOut(cc));
    } else {
      kOut(cc).Send(Picture(std::move(picture)));
      return absl::OkStatus();
    }
  }

 private:
  Warper warper_;
  FrameSender sender_;
};

using WarpAffineCalculator = WarpAffine<Image>;
using WarpAffineCalculatorCpu = WarpAffine<ImageFrame>;
using WarpAffineCalculatorGpu = WarpAffine<GpuBuffer>;
WEFT_REGISTER_CALCULATOR(WarpAffineCalculator);
WEFT_REGISTER_CALCULATOR(WarpAffineCalculatorCpu);
WEFT_REGISTER_CALCULATOR(WarpAffineCalculatorGpu);

}  // namespace
}  // namespace weft::internal::image
