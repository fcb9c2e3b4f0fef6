// How image calculators take pictures from their ports, and give them back.

#ifndef WEFT_CALCULATORS_IMAGE_PICTURE_PORTS_H_
#define WEFT_CALCULATORS_IMAGE_PICTURE_PORTS_H_

#include <initializer_list>

#include "mediapipe/util/color.pb.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/common/readback.h"
#include "weft/calculators/image/ops/op.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image.h"
#include "weft/formats/image_frame.h"

namespace weft::internal::image {

using AnyPicture = OneOf<Image, ImageFrame, GpuBuffer>;

// What a calculator can work on. Other pictures are converted, by way of the host.
enum class Takes {
  kAnything,
  kBytesOrFloats,  // 8 bits or float32, with any channels in any order.
  kMask,           // As kBytesOrFloats, but 8-bit BGRA becomes RGBA.
  kBytes,          // 8 bits, with 1, 3 or 4 channels in any order.
  kGrayOrRgb,      // 8-bit gray, RGB or RGBA.
  kRgb,            // 8-bit RGB or RGBA.
};

// For UpdateContract. Fails unless just one of the input tags is connected. Asks for the GPU, which
// is optional unless that port is a GpuBuffer's.
absl::Status UseOnePictureInput(CalculatorContract* cc, std::initializer_list<const char*> tags);

// The picture in a packet of AnyPicture, as it is.
absl::StatusOr<Image> Unwrap(const Packet& packet);

// The same picture, converted as `takes` says. A GpuBuffer's is moved to the GPU, and any other
// stays where it was. An empty packet gives an empty picture.
absl::StatusOr<Image> PictureIn(CalculatorContext* cc, const Packet& packet, Takes takes);

// The same, from whichever of the tags is connected.
absl::StatusOr<Image> PictureIn(CalculatorContext* cc, std::initializer_list<const char*> tags,
                                Takes takes);

// Moves it to the graph's GPU, unless it is on one or the graph has none.
absl::StatusOr<Image> OnGpu(CalculatorContext* cc, const Image& picture);

// Sends pictures as ImageFrames, whose readers will run on the CPU. A calculator keeps one.
class FrameSender {
 public:
  // Must end the Process call, which is deferred while the picture is downloaded.
  absl::Status Send(CalculatorContext* cc, const Image& picture, OutputAccess<ImageFrame> port);

 private:
  Readback readback_;
};

inline Rgb RgbOf(const mediapipe::Color& color) {
  return ClampedRgb(color.r(), color.g(), color.b());
}

// An opaque picture of one colour, on the host.
absl::StatusOr<Image> FlatPicture(PixelFormat format, Size size, Rgb color);

// A node whose picture comes in by IMAGE or IMAGE_GPU, and goes out by the same tag.
class PictureFilter : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect only one "
      "picture input."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU",
      "The picture, which is moved to the GPU if the graph has one. Connect only one picture "
      "input."};
  static constexpr Output<ImageFrame>::Optional kOut{
      "IMAGE", "The result, on the host. It goes with the input IMAGE."};
  static constexpr Output<GpuBuffer>::Optional kOutGpu{
      "IMAGE_GPU", "The result, which is not downloaded. It goes with the input IMAGE_GPU."};

 protected:
  static absl::Status CheckPicturePorts(CalculatorContract* cc);
  static absl::StatusOr<Image> Picture(CalculatorContext* cc, Takes takes);
  // Must end the Process call.
  absl::Status SendPicture(CalculatorContext* cc, Image picture);

 private:
  FrameSender sender_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_PICTURE_PORTS_H_
