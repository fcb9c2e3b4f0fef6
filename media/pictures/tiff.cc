#include "weft/media/pictures/tiff.h"

#include <tiffio.h>

#include <bit>
#include <sstream>
#include <tiffio.hxx>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using vips::VImage;

// Borrows the bytes for as long as it lives.
class Tiff {
 public:
  explicit Tiff(std::string& bytes) : bytes_(bytes), stream_(std::move(bytes)) {
    if (file_ == nullptr) {
      bytes_ = std::move(stream_).str();
      throw vips::VError();  // libvips collects libtiff's errors.
    }
  }
  Tiff(const Tiff&) = delete;
  ~Tiff() {
    TIFFClose(file_);
    bytes_ = std::move(stream_).str();
  }

  TIFF* get() const { return file_; }

  template <typename T = uint16_t>
  T Field(uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(file_, tag, &value);
    return value;
  }

 private:
  std::string& bytes_;
  std::istringstream stream_;
  TIFF* const file_ = TIFFStreamOpen("TIFF", &stream_);
};

}  // namespace

TiffTraits ReadTiffTraits(std::string& tiff) {
  const Tiff file(tiff);
  const int photometric = file.Field(TIFFTAG_PHOTOMETRIC);
  const bool has_tiled_planes =
      TIFFIsTiled(file.get()) && file.Field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  TiffTraits traits = {.is_ycbcr = photometric == PHOTOMETRIC_YCBCR &&
                                   file.Field(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG,
                       .has_odd_layout = has_tiled_planes ||
                                         !std::has_single_bit(file.Field(TIFFTAG_BITSPERSAMPLE))};
  uint16_t count = 0;
  const uint16_t* meanings = nullptr;
  if ((photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_SEPARATED) &&
      TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &meanings) && count > 0) {
    traits.other_channels = meanings[0] == EXTRASAMPLE_UNSPECIFIED ? count : count - 1;
  }
  return traits;
}

absl::StatusOr<VImage> DecodeYcbcrTiff(std::string& tiff) {
  const Tiff file(tiff);
  const auto width = file.Field<uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.Field<uint32_t>(TIFFTAG_IMAGELENGTH);
  WEFT_RETURN_IF_ERROR(CheckPictureSize(width, height));
  const size_t size = sizeof(uint32_t) * width * height;
  void* const pixels = g_try_malloc(size);
  if (pixels == nullptr) throw std::bad_alloc();
  const VImage rgba =
      VImage::new_from_memory_steal(pixels, size, width, height, 4, VIPS_FORMAT_UCHAR);
  // Asking for the file's own orientation leaves the rows as they are stored.
  const int orientation = file.Field(TIFFTAG_ORIENTATION);
  if (!TIFFReadRGBAImageOriented(file.get(), width, height, static_cast<uint32_t*>(pixels),
                                 orientation, /*stop_on_error=*/1)) {
    throw vips::VError();
  }
  vips_image_set_int(rgba.get_image(), VIPS_META_ORIENTATION, orientation);
  uint32_t profile_size = 0;
  if (void* profile = nullptr;
      TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &profile_size, &profile)) {
    vips_image_set_blob_copy(rgba.get_image(), VIPS_META_ICC_NAME, profile, profile_size);
  }
  return rgba.extract_band(0, VImage::option()->set("n", 3));
}

}  // namespace weft::internal
