#include <type_traits>
#include <utility>

#include "mediapipe/calculators/image/warp_affine_calculator.pb.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

using WarpOptions = mediapipe::WarpAffineCalculatorOptions;

// With no shift of half a pixel, so that it undoes ImageToTensor.
Warp WarpFor(const WarpOptions& options, const Matrix& m, Size from, Size to) {
  const double width = from.width, height = from.height;
  Warp warp = {.size = to,
               .matrix = {m[0] * width / to.width, m[1] * width / to.height, m[3] * width,
                          m[4] * height / to.width, m[5] * height / to.height, m[7] * height}};
  if (options.interpolation() == WarpOptions::INTER_NEAREST) warp.sampling = Warp::kNearest;
  if (options.interpolation() == WarpOptions::INTER_CUBIC) warp.sampling = Warp::kCubic;
  if (options.border_mode() == WarpOptions::BORDER_ZERO) warp.border.emplace();
  return warp;
}

template <typename Picture>
class WarpAffine : public Node {
  static constexpr bool kIsFrame = std::is_same_v<Picture, ImageFrame>;

 public:
  static constexpr Input<Picture> kImage{
      "IMAGE", "The picture or mask, of bytes or float32. One of 16 bits becomes 8 bits."};
  static constexpr Input<Matrix> kMatrix{
      "MATRIX",
      "The 4 by 4 matrix, row by row, that maps fractions of the output's width and height to "
      "fractions of the input's. Only elements 0, 1, 3, 4, 5 and 7 count."};
  static constexpr Input<ImageSize> kSize{
      "OUTPUT_SIZE", "The output's width and height, in pixels. Both must be positive."};
  static constexpr Output<Picture> kOut{"IMAGE", "The warped picture."};
  WEFT_NODE_CONTRACT(
      Summary("Samples a picture or a mask through an affine matrix. With the inverse of "
              "ImageToTensorCalculator's MATRIX, it lays a model's mask back over the picture. If "
              "any input is empty, nothing is sent. WarpAffineCalculator runs where its picture "
              "is, WarpAffineCalculatorCpu on the host, and WarpAffineCalculatorGpu on the GPU if "
              "the graph has one."),
      kImage, kMatrix, kSize, kOut, ReadsOptions<WarpOptions>(),
      RunsOn(kIsFrame ? BackEnds::kCpu : BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kIsFrame) return absl::OkStatus();
    GraphServiceRequest& gpu = cc->UseService(kGpuService);
    if (std::is_same_v<Picture, Image>) gpu.Optional();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kImage(cc).IsEmpty() || kMatrix(cc).IsEmpty() || kSize(cc).IsEmpty())
      return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, kImage(cc), Takes::kBytesOrFloats));
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const Warp warp = WarpFor(cc->Options<WarpOptions>(), *kMatrix(cc), SizeOf(picture),
                              {size.first, size.second});
    WEFT_ASSIGN_OR_RETURN(picture, warper_.Run(picture, warp));
    if constexpr (kIsFrame) {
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
