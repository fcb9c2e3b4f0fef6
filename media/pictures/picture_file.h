// A picture file, as upright images in sRGB.

#ifndef WEFT_MEDIA_PICTURES_PICTURE_FILE_H_
#define WEFT_MEDIA_PICTURES_PICTURE_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/media/pictures/quirks.h"
#include "weft/media/pictures/vips.h"

namespace weft::internal {

// A file that is cut or damaged gives DATA_LOSS.
class PictureFile {
 public:
  enum class Frames { kMain, kAll };  // The two differ only for an animated GIF or WebP.
  enum class Orientation { kUpright, kAsStored };  // HEIC and AVIF are upright either way.

  // Goes by the file's contents, whatever its name.
  static absl::StatusOr<PictureFile> Open(const std::string& path, Frames frames);
  static absl::StatusOr<PictureFile> FromBytes(std::string bytes, Frames frames);

  int frames() const { return strip_.height() / frame_height_; }
  // How long a frame shows, in microseconds.
  int64_t Duration(int frame) const;

  // The value of a tag such as "FocalLength", if the file has it and it is a number.
  std::optional<double> ExifNumber(const std::string& tag) const;

  // Each frame may be read once, and they must be read in order.
  absl::StatusOr<Image> Read(int frame, Orientation orientation = Orientation::kUpright) const;

 private:
  PictureFile() = default;

  absl::Status Load(Frames frames);

  std::unique_ptr<std::string> bytes_;  // Which `strip_` points into.
  vips::VImage strip_;                  // The frames, one below another.
  int frame_height_ = 0;
  std::vector<int> delays_;  // In milliseconds.
  ColorCodes colors_;        // Of a file without a profile.
  std::optional<HeifTraits> heif_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_PICTURE_FILE_H_
