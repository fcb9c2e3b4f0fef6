#include "weft/media/pictures/pictures.h"

#include <cstdlib>

#include "weft/media/io/file.h"
#include "weft/media/pictures/picture_file.h"
#include "weft/media/video/video_source.h"

namespace weft::internal {
namespace {

using vips::VImage;

absl::StatusOr<Packet> ReadFrame(const PictureFile& file, int frame, Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(Image image, file.Read(frame));
  WEFT_ASSIGN_OR_RETURN(image, ConvertPixels(image, pixels));
  return MakePacket<Image>(std::move(image));
}

class AnimationReader final : public PacketReader {
 public:
  AnimationReader(std::string path, PictureFile file, Pixels pixels)
      : path_(std::move(path)), file_(std::move(file)), pixels_(pixels) {
    info_.pictures = true;
    info_.expected_packets = file_.frames();
    for (int frame = 0; frame < file_.frames(); ++frame) {
      info_.seconds += file_.Duration(frame) / 1e6;
    }
    info_.frames_per_second = file_.frames() / info_.seconds;
    constexpr int kTicksPerSecond = 1000;
    source_ = std::make_shared<VideoSource>(path_, kTicksPerSecond, info_.frames_per_second);
  }

  std::string where() const override { return path_; }
  std::shared_ptr<VideoSource> video() const override { return source_; }

 private:
  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    if (frame_ == file_.frames()) return std::nullopt;
    WEFT_ASSIGN_OR_RETURN(const Packet packet, ReadFrame(file_, frame_, pixels_));
    const Timestamp time(microseconds_);
    const int64_t duration = file_.Duration(frame_++);
    if (frame_ == file_.frames()) source_->SetLastFrame({microseconds_, duration});
    microseconds_ += duration;
    return StreamEvent{time, packet.At(time)};
  }

  const std::string path_;
  const PictureFile file_;
  const Pixels pixels_;
  std::shared_ptr<VideoSource> source_;
  int frame_ = 0;
  int64_t microseconds_ = 0;
};

VipsInterpretation InterpretationOf(const Image& image) {
  const bool is_deep = image.element_type() == ElementType::kUInt16;
  if (image.channels() < 3) return is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  return is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
}

absl::Status WritePicture(const Packet& packet, Pixels pixels, const std::string& path,
                          VipsBlob* (*encode)(const VImage&)) try {
  StartVips();
  WEFT_ASSIGN_OR_RETURN(const Image image, PictureFromPacket(packet, pixels));
  WEFT_ASSIGN_OR_RETURN(const auto view, image.Read<HostView>());
  const bool is_deep = image.element_type() == ElementType::kUInt16;
  const VImage picture =
      VImage::new_from_memory(const_cast<uint8_t*>(view.buffer<uint8_t>()), image.bytes(),
                              image.width(), image.height(), image.channels(),
                              is_deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR)
          .copy(VImage::option()->set("interpretation", InterpretationOf(image)));
  const std::unique_ptr<VipsArea, decltype(&vips_area_unref)> encoded(VIPS_AREA(encode(picture)),
                                                                      vips_area_unref);
  WEFT_ASSIGN_OR_RETURN(File file, File::Create(path));
  WEFT_RETURN_IF_ERROR(file.Write(encoded->data, encoded->length));
  return file.Close();
} catch (const vips::VError&) {
  return Unknown() << "cannot encode the picture: " << TakeVipsReports();
}

}  // namespace

void LoadPictureModulesOnDemand() { setenv("VIPSHOME", "/nonexistent", /*overwrite=*/0); }

absl::StatusOr<Packet> ReadPicture(const std::string& path, Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(const auto file, PictureFile::Open(path, PictureFile::Frames::kMain));
  return ReadFrame(file, 0, pixels);
}

absl::StatusOr<std::unique_ptr<PacketReader>> OpenAnimationReader(const std::string& path,
                                                                  Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(auto file, PictureFile::Open(path, PictureFile::Frames::kAll));
  return std::make_unique<AnimationReader>(path, std::move(file), pixels);
}

absl::Status WritePng(const Packet& packet, const std::string& path) {
  return WritePicture(packet, Pixels::kAsStored, path, [](const VImage& picture) {
    return picture.pngsave_buffer(VImage::option()->set("strip", true));
  });
}

absl::Status WriteJpeg(const Packet& packet, const std::string& path) {
  return WritePicture(packet, Pixels::kOpaque, path, [](const VImage& picture) {
    return picture.jpegsave_buffer(VImage::option()->set("Q", 95)->set("strip", true));
  });
}

}  // namespace weft::internal
