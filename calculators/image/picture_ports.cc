#include "weft/calculators/image/picture_ports.h"

#include <algorithm>
#include <utility>

#include "weft/calculators/image/ops/channels.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::image {
namespace {

absl::StatusOr<Image> ToBytes(const Image& picture) {
  if (picture.element_type() == ElementType::kUInt8) return picture;
  if (picture.element_type() != ElementType::kUInt16) {
    return InvalidArgument() << "the picture holds " << picture.element_type()
                             << ", but must hold uint8 or uint16; Raster's cast converts it";
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  WEFT_ASSIGN_OR_RETURN(const Image bytes,
                        Image::Create(picture.format(), picture.width(), picture.height()));
  return WriteBands(bytes, [&](const Band& band) {
    for (int y = band.begin; y < band.end; ++y) {
      ConvertElements(ElementType::kUInt16, rows[y], ElementType::kUInt8, band[y],
                      static_cast<int>(band.stride), 1.0f / 257);
    }
  });
}

PixelFormat FormatFor(PixelFormat format, Takes takes) {
  using enum PixelFormat;
  if (takes == Takes::kBytesOrFloats) return format;
  if (takes == Takes::kMask) return format == kBgra ? kRgba : format;
  if (format == kGrayAlpha || (format == kBgra && takes != Takes::kBytes)) return kRgba;
  return format == kGray && takes == Takes::kRgb ? kRgb : format;
}

absl::StatusOr<Image> Convert(const Image& picture, Takes takes) {
  if (takes == Takes::kAnything) return picture;
  const bool takes_floats = takes == Takes::kBytesOrFloats || takes == Takes::kMask;
  if (takes_floats && picture.element_type() == ElementType::kFloat32) return picture;
  const PixelFormat format = FormatFor(picture.format(), takes);
  if (picture.element_type() == ElementType::kUInt8 && format == picture.format()) return picture;

  WEFT_ASSIGN_OR_RETURN(Image converted, WithHome(picture, Placement::Host()));
  WEFT_ASSIGN_OR_RETURN(converted, ToBytes(converted));
  if (format != picture.format()) {
    const int red = picture.format() == PixelFormat::kBgra ? 2 : 0;
    WEFT_ASSIGN_OR_RETURN(converted, ChannelMixer().Run(converted, {format, {red, 1, 2 - red, 3}}));
  }
  const Tensor& original = picture.tensor();
  return WithHome(converted,
                  PlacedLike(original.home(), original.element_type(), converted.tensor().spec()));
}

}  // namespace

absl::Status UseOnePictureInput(CalculatorContract* cc, std::initializer_list<const char*> tags) {
  WEFT_RETURN_IF_ERROR(NeedOneInput(cc, tags));
  const auto is_connected = [cc](const char* tag) { return cc->Inputs().HasTag(tag); };
  GraphServiceRequest& gpu = cc->UseService(kGpuService);
  if (cc->Inputs().Tag(*std::ranges::find_if(tags, is_connected)).Accepts(kTypeId<Image>)) {
    gpu.Optional();
  }
  return absl::OkStatus();
}

absl::StatusOr<Image> Unwrap(const Packet& packet) {
  if (packet.Has<GpuBuffer>()) return packet.Get<GpuBuffer>().image();
  if (packet.Has<ImageFrame>()) return ShareSentFrame(packet.Get<ImageFrame>()).ToImage();
  if (!packet.Get<Image>()) return InvalidArgument() << "the picture is empty";
  return packet.Get<Image>();
}

absl::StatusOr<Image> PictureIn(CalculatorContext* cc, const Packet& packet, Takes takes) {
  if (packet.IsEmpty()) return Image();
  WEFT_ASSIGN_OR_RETURN(Image picture, Unwrap(packet));
  if (picture.UsesGpu() && Storages::Of(picture.tensor().home()) == nullptr) {  // No op runs there.
    WEFT_ASSIGN_OR_RETURN(picture, WithHome(picture, Placement::Host()));
  }
  WEFT_ASSIGN_OR_RETURN(picture, Convert(picture, takes));
  return packet.Has<GpuBuffer>() ? OnGpu(cc, picture) : picture;
}

absl::StatusOr<Image> PictureIn(CalculatorContext* cc, std::initializer_list<const char*> tags,
                                Takes takes) {
  for (const char* tag : tags) {
    if (cc->Inputs().HasTag(tag)) return PictureIn(cc, cc->Inputs().Tag(tag).Value(), takes);
  }
  return Image();
}

absl::StatusOr<Image> OnGpu(CalculatorContext* cc, const Image& picture) {
  if (picture.UsesGpu() || !cc->Service(kGpuService).IsAvailable()) return picture;
  WEFT_ASSIGN_OR_RETURN(const Placement gpu, cc->Service(kGpuService).GetObject().GetPlacement());
  return gpu.on_host() ? picture : WithHome(picture, gpu);
}

absl::Status FrameSender::Send(CalculatorContext* cc, const Image& picture,
                               OutputAccess<ImageFrame> port) {
  return readback_.Finish(cc, {&picture.tensor(), 1}, [picture, port]() -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(const Image on_host,
                          picture.UsesGpu() ? WithHome(picture, Placement::Host()) : picture);
    WEFT_ASSIGN_OR_RETURN(ImageFrame frame, ImageFrame::FromImage(on_host));
    port.Send(std::move(frame));
    return absl::OkStatus();
  });
}

absl::StatusOr<Image> FlatPicture(PixelFormat format, Size size, Rgb color) {
  WEFT_ASSIGN_OR_RETURN(const Image picture, Image::Create(format, size.width, size.height));
  return WriteBands(picture, [&](const Band& band) {
    const ScratchPlanes flat(size.width);
    for (int c = 0; c < 3; ++c) std::fill_n(flat.planes[c], size.width, color[c]);
    for (int y = band.begin; y < band.end; ++y)
      JoinRow(flat.planes, picture.channels(), size.width, band[y]);
  });
}

absl::Status PictureFilter::CheckPicturePorts(CalculatorContract* cc) {
  WEFT_RETURN_IF_ERROR(UseOnePictureInput(cc, {"IMAGE", "IMAGE_GPU"}));
  if (kOut(cc).Count() == kImage(cc).Count() && kOutGpu(cc).Count() == kImageGpu(cc).Count()) {
    return absl::OkStatus();
  }
  return InvalidArgument() << "the picture must go out by the tag that it comes in by, "
                           << (kImage(cc).IsConnected() ? "IMAGE" : "IMAGE_GPU");
}

absl::StatusOr<Image> PictureFilter::Picture(CalculatorContext* cc, Takes takes) {
  return PictureIn(cc, {"IMAGE", "IMAGE_GPU"}, takes);
}

absl::Status PictureFilter::SendPicture(CalculatorContext* cc, Image picture) {
  if (kOutGpu(cc).IsConnected()) {
    kOutGpu(cc).Send(GpuBuffer(std::move(picture)));
    return absl::OkStatus();
  }
  return sender_.Send(cc, picture, kOut(cc));
}

}  // namespace weft::internal::image
