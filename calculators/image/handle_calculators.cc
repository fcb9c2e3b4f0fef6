// Calculators that hand a picture on under another type, or tell its size. None changes a pixel.

#include <utility>

#include "weft/calculators/image/picture_ports.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

class PictureReader : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{"IMAGE"};
  static constexpr Input<AnyPicture>::Optional kImageCpu{"IMAGE_CPU"};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{"IMAGE_GPU"};

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {"IMAGE", "IMAGE_CPU", "IMAGE_GPU"});
  }
};

class ToImageCalculator : public PictureReader {
 public:
  static constexpr Output<Image> kOut{"IMAGE"};
  WEFT_NODE_CONTRACT(kImage, kImageCpu, kImageGpu, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture,
                          PictureIn(cc, {"IMAGE", "IMAGE_CPU", "IMAGE_GPU"}, Takes::kAnything));
    if (picture) kOut(cc).Send(std::move(picture));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ToImageCalculator);

class ImagePropertiesCalculator : public PictureReader {
 public:
  static constexpr Output<ImageSize> kSize{"SIZE"};
  WEFT_NODE_CONTRACT(kImage, kImageCpu, kImageGpu, kSize);

  absl::Status Process(CalculatorContext* cc) override {
    const Packet& packet = cc->Inputs().begin()->Value();
    if (packet.IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image picture, Unwrap(packet));
    kSize(cc).Send(std::pair(picture.width(), picture.height()));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ImagePropertiesCalculator);

class FromImageCalculator : public Node {
 public:
  static constexpr Input<Image> kImage{"IMAGE"};
  static constexpr Output<ImageFrame>::Optional kCpu{"IMAGE_CPU"};
  static constexpr Output<GpuBuffer>::Optional kGpu{"IMAGE_GPU"};
  static constexpr Output<bool>::Optional kWasOnGpu{"SOURCE_ON_GPU"};
  WEFT_NODE_CONTRACT(kImage, kCpu, kGpu, kWasOnGpu);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kCpu(cc).IsConnected() && kGpu(cc).IsConnected()) {
      return InvalidArgument() << "it cannot have both of the outputs IMAGE_CPU and IMAGE_GPU";
    }
    if (kGpu(cc).IsConnected()) cc->UseService(kGpuService);
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kImage(cc).IsEmpty()) return absl::OkStatus();
    kWasOnGpu(cc).Send(kImage(cc)->UsesGpu());
    if (kGpu(cc).IsConnected()) {
      WEFT_ASSIGN_OR_RETURN(Image picture, OnGpu(cc, *kImage(cc)));
      kGpu(cc).Send(GpuBuffer(std::move(picture)));
    } else if (kCpu(cc).IsConnected()) {
      return sender_.Send(cc, *kImage(cc), kCpu(cc));
    }
    return absl::OkStatus();
  }

 private:
  FrameSender sender_;
};
WEFT_REGISTER_CALCULATOR(FromImageCalculator);

class ImageFrameToGpuBufferCalculator : public Node {
 public:
  static constexpr Input<GpuBuffer> kIn{""};  // The edge converts any picture.
  static constexpr SideInput<AnyType>::Optional kUnused{"GPU_SHARED"};
  static constexpr Output<GpuBuffer> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kUnused, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {""});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(Image picture, PictureIn(cc, kIn(cc), Takes::kAnything));
    if (picture) kOut(cc).Send(GpuBuffer(std::move(picture)));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(ImageFrameToGpuBufferCalculator);

class GpuBufferToImageFrameCalculator : public Node {
 public:
  static constexpr Input<AnyPicture> kIn{""};
  static constexpr SideInput<AnyType>::Optional kUnused{"GPU_SHARED"};
  static constexpr Output<ImageFrame> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kUnused, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Image picture, Unwrap(kIn(cc)));
    return sender_.Send(cc, picture, kOut(cc));
  }

 private:
  FrameSender sender_;
};
WEFT_REGISTER_CALCULATOR(GpuBufferToImageFrameCalculator);

}  // namespace
}  // namespace weft::internal::image
