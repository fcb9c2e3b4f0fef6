#include <algorithm>
#include <utility>
#include <vector>

#include "weft/calculators/common/ports.h"
#include "weft/formats/image.h"

namespace weft::internal::image {
namespace {

class MergeMasksCalculator : public Node {
 public:
  static constexpr Input<std::vector<Image>> kMasks{
      "MASKS", "The masks. Each has one channel of float32, and the size that IMAGE_SIZE gives."};
  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE", "The width and height, in pixels."};
  static constexpr Output<Image> kOut{"MASK", "The merged mask, on the host."};
  WEFT_NODE_CONTRACT(Summary("Merges the masks of several subjects into one, by taking each "
                             "pixel's greatest value. With no masks, every pixel is 0."),
                     kMasks, kSize, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    WEFT_ASSIGN_OR_RETURN(Image merged, Image::Create(PixelFormat::kGray, size.first, size.second,
                                                      ElementType::kFloat32));
    WEFT_RETURN_IF_ERROR(Merge(kMasks(cc).GetOr(std::vector<Image>()), merged));
    kOut(cc).Send(std::move(merged));
    return absl::OkStatus();
  }

 private:
  static absl::Status Merge(const std::vector<Image>& masks, Image& merged) {
    WEFT_ASSIGN_OR_RETURN(const HostView::Writer out, merged.Write<HostView>());
    const std::span<float> pixels = out.elements<float>();
    std::ranges::fill(pixels, 0.0f);
    for (const Image& mask : masks) {
      if (mask.element_type() != ElementType::kFloat32 ||
          mask.tensor().shape().dims != merged.tensor().shape().dims) {
        return InvalidArgument() << "each mask must be float32 " << merged.tensor().shape()
                                 << ", but one is " << mask.element_type() << " "
                                 << mask.tensor().shape();
      }
      WEFT_ASSIGN_OR_RETURN(const HostView::Reader in, mask.Read<HostView>());
      std::ranges::transform(pixels, in.elements<float>(), pixels.begin(), std::ranges::max);
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(MergeMasksCalculator);

}  // namespace
}  // namespace weft::internal::image
