// Calculators that take the bytes of a picture file.

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "mediapipe/calculators/image/opencv_encoded_image_to_image_frame_calculator.pb.h"
#include "mediapipe/framework/formats/image_file_properties.pb.h"
#include "weft/formats/image_frame.h"
#include "weft/framework/node.h"
#include "weft/media/io/pixels.h"
#include "weft/media/pictures/picture_file.h"

namespace weft::internal {
namespace {

using mediapipe::ImageFileProperties;

class OpenCvEncodedImageToImageFrameCalculator : public Node {
 public:
  using Options = mediapipe::OpenCvEncodedImageToImageFrameCalculatorOptions;

  static constexpr Input<std::string> kIn{
      "", "The bytes of a picture file. One that is cut or damaged is an error."};
  static constexpr Output<ImageFrame> kOut{"", "The picture, in GRAY8, SRGB or SRGBA."};
  WEFT_NODE_CONTRACT(
      Summary("Decodes a picture file, of any format that the weft command reads, "
              "and converts its colours to sRGB. Despite its name, it uses libvips."),
      kIn, kOut, ReadsOptions<Options>());

  absl::Status Process(CalculatorContext* cc) override {
    using enum PictureFile::Orientation;
    const bool turns = cc->Options<Options>().apply_orientation_from_exif_data();
    WEFT_ASSIGN_OR_RETURN(const auto file,
                          PictureFile::FromBytes(*kIn(cc), PictureFile::Frames::kMain));
    WEFT_ASSIGN_OR_RETURN(Image image, file.Read(0, turns ? kUpright : kAsStored));
    WEFT_ASSIGN_OR_RETURN(image,
                          ConvertPixels(image, turns ? Pixels::kOpaque : Pixels::kEightBits));
    WEFT_ASSIGN_OR_RETURN(ImageFrame frame, ImageFrame::FromImage(image));
    kOut(cc).Send(std::move(frame));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(OpenCvEncodedImageToImageFrameCalculator);

absl::StatusOr<ImageFileProperties> PropertiesOf(const std::string& bytes) {
  WEFT_ASSIGN_OR_RETURN(const auto file, PictureFile::FromBytes(bytes, PictureFile::Frames::kMain));
  const auto need = [&file](const std::string& tag) -> absl::StatusOr<double> {
    const std::optional<double> value = file.ExifNumber(tag);
    if (value && *value > 0 && *value <= UINT32_MAX) return *value;
    return InvalidArgument() << "the picture's EXIF data does not give a positive " << tag;
  };
  WEFT_ASSIGN_OR_RETURN(const double lens, need("FocalLength"));
  WEFT_ASSIGN_OR_RETURN(const double film_lens, need("FocalLengthIn35mmFilm"));
  WEFT_ASSIGN_OR_RETURN(const double width, need("PixelXDimension"));
  WEFT_ASSIGN_OR_RETURN(const double height, need("PixelYDimension"));
  ImageFileProperties properties;
  properties.set_image_width(width);
  properties.set_image_height(height);
  properties.set_focal_length_mm(lens);
  properties.set_focal_length_35mm(film_lens);
  const double film_diagonal = std::hypot(36, 24);
  properties.set_focal_length_pixels(film_lens * std::hypot(width, height) / film_diagonal);
  return properties;
}

class ImageFilePropertiesCalculator : public Node {
 public:
  static constexpr Input<std::string>::SideFallback kIn{
      "", "The bytes of a photograph's file. It is required, as a stream or as a side packet."};
  static constexpr Output<ImageFileProperties>::Optional kOut{
      "",
      "The properties of each file. Those of a side packet are sent at the timestamp PostStream. "
      "Connect exactly one of this and the output side packet."};
  static constexpr SideOutput<ImageFileProperties>::Optional kSideOut{
      "", "The properties of the one file. A second file on the input stream is an error."};
  WEFT_NODE_CONTRACT(
      Summary("Reads a photograph's size and focal length from its EXIF data, and works out the "
              "focal length in pixels. The file must have the tags PixelXDimension, "
              "PixelYDimension, FocalLength and FocalLengthIn35mmFilm."),
      kIn, kOut, kSideOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kIn(cc).IsConnected()) {
      return InvalidArgument() << "it needs an input, as a stream or a side packet";
    }
    if (kOut(cc).Count() + kSideOut(cc).Count() == 1) return absl::OkStatus();
    return InvalidArgument() << "it needs one output, as a stream or a side packet";
  }

  absl::Status Open(CalculatorContext* cc) override {
    if (kIn(cc).IsStream()) return absl::OkStatus();
    if (kIn(cc).IsEmpty()) return InvalidArgument() << "the input side packet was not supplied";
    return Describe(cc, Timestamp::PostStream());
  }

  absl::Status Process(CalculatorContext* cc) override {
    return kIn(cc).IsStream() ? Describe(cc, cc->InputTimestamp()) : StatusStop();
  }

 private:
  absl::Status Describe(CalculatorContext* cc, Timestamp timestamp) {
    if (std::exchange(has_described_, true) && kSideOut(cc).IsConnected()) {
      return InvalidArgument() << "a second file came, but a side packet can be set only once";
    }
    WEFT_ASSIGN_OR_RETURN(const ImageFileProperties properties, PropertiesOf(*kIn(cc)));
    kOut(cc).Send(properties, timestamp);
    kSideOut(cc).Set(properties);
    return absl::OkStatus();
  }

  bool has_described_ = false;
};
WEFT_REGISTER_CALCULATOR(ImageFilePropertiesCalculator);

}  // namespace
}  // namespace weft::internal
