// Calculators that hand a picture on under another type, or tell its size. None changes a pixel.

#include <utility>

#include "weft/calculators/image/picture_ports.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

class PictureReader : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE", "The picture, of any type. Connect exactly one of IMAGE, IMAGE_CPU and IMAGE_GPU."};
  static constexpr Input<AnyPicture>::Optional kImageCpu{"IMAGE_CPU",
                                                         "The same as IMAGE, under another tag."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{"IMAGE_GPU",
                                                        "The picture, as a GpuBuffer."};

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {"IMAGE", "IMAGE_CPU", "IMAGE_GPU"});
  }
};

class ToImageCalculator : public PictureReader {
 public:
  static constexpr Output<Image> kOut{"IMAGE", "The same picture."};
  WEFT_NODE_CONTRACT(
      Summary("Hands a picture on as an Image, with the same pixels. A GpuBuffer is moved to the "
              "GPU if the graph has one, and any other picture stays where it is."),
      kImage, kImageCpu, kImageGpu, kOut, RunsOn(BackEnds::kCpuAndGpu));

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
  static constexpr Output<ImageSize> kSize{"SIZE", "The picture's width and height, in pixels."};
  WEFT_NODE_CONTRACT(
      Summary("Gives a picture's size. It reads no pixels, so it does not wait for a GPU."), kImage,
      kImageCpu, kImageGpu, kSize, RunsOn(BackEnds::kCpuAndGpu));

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
  static constexpr Input<Image> kImage{"IMAGE", "The picture."};
  static constexpr Output<ImageFrame>::Optional kCpu{
      "IMAGE_CPU",
      "The picture on the host, sent once any download has ended. It excludes IMAGE_GPU."};
  static constexpr Output<GpuBuffer>::Optional kGpu{
      "IMAGE_GPU", "The picture, moved to the GPU if the graph has one. It excludes IMAGE_CPU."};
  static constexpr Output<bool>::Optional kWasOnGpu{
      "SOURCE_ON_GPU", "Whether the picture was on a GPU when it came in."};
  WEFT_NODE_CONTRACT(Summary("Hands an Image on as an ImageFrame or as a GpuBuffer, with the same "
                             "pixels. It downloads or uploads them if it must."),
                     kImage, kCpu, kGpu, kWasOnGpu, RunsOn(BackEnds::kCpuAndGpu));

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
  static constexpr Input<GpuBuffer> kIn{"",
                                        "The picture. An ImageFrame or an Image is accepted too."};
  static constexpr SideInput<AnyType>::Optional kUnused{
      "GPU_SHARED", "Weft ignores it, because the GPU is a service of the graph."};
  static constexpr Output<GpuBuffer> kOut{"", "The same picture, on the GPU."};
  WEFT_NODE_CONTRACT(
      Summary("Uploads a picture to the graph's GPU, and hands it on as a GpuBuffer with the same "
              "channels. If the graph has no GPU, the pixels stay on the host."),
      kIn, kUnused, kOut, RunsOn(BackEnds::kCpuAndGpu));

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
  static constexpr Input<AnyPicture> kIn{"", "The picture, on the host or on a GPU."};
  static constexpr SideInput<AnyType>::Optional kUnused{
      "GPU_SHARED", "Weft ignores it, because the GPU is a service of the graph."};
  static constexpr Output<ImageFrame> kOut{"", "The same picture, on the host."};
  WEFT_NODE_CONTRACT(Summary("Hands a picture on as an ImageFrame with the same channels. If the "
                             "picture is on a GPU, it is sent once its download has ended."),
                     kIn, kUnused, kOut);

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
