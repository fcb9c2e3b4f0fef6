#include "weft/media/pictures/picture_file.h"

#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "weft/framework/mutex.h"
#include "weft/media/io/file.h"
#include "weft/media/io/pixels.h"
#include "weft/media/pictures/damage.h"
#include "weft/media/pictures/profiles.h"
#include "weft/media/pictures/tiff.h"

namespace weft::internal {
namespace {

using vips::VImage;

constexpr size_t kMaxFileSize = size_t{4} << 30;

constexpr std::string_view kJpeg = "jpegload_buffer";
constexpr std::string_view kPng = "pngload_buffer";
constexpr std::string_view kGif = "gifload_buffer";
constexpr std::string_view kWebp = "webpload_buffer";
constexpr std::string_view kTiff = "tiffload_buffer";
constexpr std::string_view kHeif = "heifload_buffer";
constexpr std::string_view kMagick = "magickload_buffer";

// libvips has loaders for documents and scripts too, which no file may reach.
std::optional<std::string_view> FindLoader(std::string_view bytes) {
  if (bytes.starts_with("BM")) return kMagick;
  if (IsHeif(bytes)) return kHeif;
  for (const std::string_view loader : {kJpeg, kPng, kGif, kWebp, kTiff}) {
    if (vips_foreign_is_a_buffer(std::string(loader).c_str(), bytes.data(), bytes.size())) {
      return loader;
    }
  }
  return std::nullopt;
}

// ImageMagick misreads their palettes. They are known by the size of their header.
bool IsOs2Bmp(std::string_view bytes) {
  constexpr size_t kHeaderSizeAt = 14;
  return bytes.starts_with("BM") && bytes.size() > kHeaderSizeAt &&
         (bytes[kHeaderSizeAt] == 16 || bytes[kHeaderSizeAt] == 64);
}

absl::StatusOr<VImage> LoadLazily(const std::string& loader, std::string_view bytes,
                                  bool all_frames) {
  if (loader == kHeif) WEFT_RETURN_IF_ERROR(NeedVipsModule("heif", loader));
  if (loader == kMagick) WEFT_RETURN_IF_ERROR(NeedVipsModule("magick", loader));
  VImage picture;
  VipsBlob* const blob = vips_blob_new(nullptr, bytes.data(), bytes.size());
  vips::VOption* const options = VImage::option()
                                     ->set("buffer", blob)
                                     ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                     ->set("fail_on", VIPS_FAIL_ON_ERROR)
                                     ->set("out", &picture);
  vips_area_unref(VIPS_AREA(blob));
  VImage::call(loader.c_str(), all_frames ? options->set("n", -1) : options);
  return picture;
}

// Reports go to one list for the whole process, so files are decoded one at a time.
absl::Status Decoding(absl::FunctionRef<absl::Status()> work) {
  static Mutex& mutex = *new Mutex;  // Serialises decoding.
  StartVips();
  const MutexLock lock(mutex);
  TakeVipsReports();
  try {
    return work();
  } catch (const vips::VError&) {
    const std::string reports = TakeVipsReports();
    if (reports.empty()) return Damaged("its header cannot be read");
    if (!absl::StrContains(reports, "support")) return Damaged(reports);
    return Unimplemented() << "this kind of picture cannot be decoded (" << reports << ")";
  }
}

}  // namespace

absl::StatusOr<PictureFile> PictureFile::Open(const std::string& path, Frames frames) {
  WEFT_ASSIGN_OR_RETURN(File file, File::Open(path));
  WEFT_ASSIGN_OR_RETURN(std::string bytes, file.ReadAll(kMaxFileSize));
  return FromBytes(std::move(bytes), frames);
}

absl::StatusOr<PictureFile> PictureFile::FromBytes(std::string bytes, Frames frames) {
  PictureFile picture;
  picture.bytes_ = std::make_unique<std::string>(std::move(bytes));
  WEFT_RETURN_IF_ERROR(Decoding([&] { return picture.Load(frames); }));
  return picture;
}

absl::Status PictureFile::Load(Frames frames) {
  const std::optional<std::string_view> loader = FindLoader(*bytes_);
  if (!loader) return InvalidArgument() << "not a picture that Weft can read";
  if (IsOs2Bmp(*bytes_))
    return Unimplemented() << "a BMP of OS/2 2.x cannot be read; save it as PNG";
  if (loader == kPng) {
    MoveExifForward(*bytes_);
    colors_ = PngColorCodes(*bytes_);
  }
  if (loader == kHeif) {
    heif_ = ReadHeifTraits(*bytes_);
    colors_ = heif_->colors;
  }
  const TiffTraits tiff = loader == kTiff ? ReadTiffTraits(*bytes_) : TiffTraits();
  const bool all_frames = frames == Frames::kAll && (loader == kGif || loader == kWebp);

  if (tiff.is_ycbcr) {
    WEFT_ASSIGN_OR_RETURN(strip_, DecodeYcbcrTiff(*bytes_));
  } else {
    const std::string name(tiff.has_odd_layout ? kMagick : *loader);
    WEFT_ASSIGN_OR_RETURN(strip_, LoadLazily(name, *bytes_, all_frames));
  }
  if (tiff.other_channels > 0 && tiff.other_channels < strip_.bands()) {
    strip_ =
        strip_.extract_band(0, VImage::option()->set("n", strip_.bands() - tiff.other_channels));
  }
  if (strip_.get_typeof(VIPS_META_ICC_NAME) != 0) colors_ = {};  // The profile says the same.
  frame_height_ = all_frames ? vips_image_get_page_height(strip_.get_image()) : strip_.height();
  if (strip_.get_typeof("delay") != 0) delays_ = strip_.get_array_int("delay");
  WEFT_RETURN_IF_ERROR(CheckPictureSize(strip_.width(), frame_height_));
  if (loader == kJpeg) return CheckJpeg(*bytes_);
  return loader == kGif ? CheckGif(*bytes_) : absl::OkStatus();
}

// Browsers show a frame that claims 10 ms or less for 100 ms, and files rely on that.
int64_t PictureFile::Duration(int frame) const {
  const int64_t claimed = frame < std::ssize(delays_) ? delays_[frame] : 0;
  return (claimed <= 10 ? 100 : claimed) * 1000;
}

std::optional<double> PictureFile::ExifNumber(const std::string& tag) const {
  const std::string field = "exif-ifd2-" + tag;
  if (strip_.get_typeof(field.c_str()) == 0) return std::nullopt;
  // libvips gives a whole number or a fraction, and then a description: "21/5 (4.2 mm, ...)".
  const absl::string_view text = strip_.get_string(field.c_str());
  const std::pair<absl::string_view, absl::string_view> fraction =
      absl::StrSplit(text.substr(0, text.find(' ')), '/');
  int64_t above = 0, below = 1;
  if (!absl::SimpleAtoi(fraction.first, &above)) return std::nullopt;
  if (!fraction.second.empty() && (!absl::SimpleAtoi(fraction.second, &below) || below == 0)) {
    return std::nullopt;
  }
  return static_cast<double>(above) / below;
}

absl::StatusOr<Image> PictureFile::Read(int frame, Orientation orientation) const {
  Image image;
  WEFT_RETURN_IF_ERROR(Decoding([&]() -> absl::Status {
    VImage picture = strip_.crop(0, frame * frame_height_, strip_.width(), frame_height_);
    if (heif_ && heif_->is_premultiplied) {
      picture = (picture.unpremultiply() + 0.5).cast(picture.format());
    }
    WEFT_ASSIGN_OR_RETURN(picture, InSrgb(picture));
    // libheif has turned the picture already. Turning reads out of order, so it needs a copy.
    if (orientation == Orientation::kUpright && !heif_ &&
        vips_image_get_orientation(picture.get_image()) != 1) {
      picture = picture.copy_memory().autorot();
    }
    WEFT_ASSIGN_OR_RETURN(image, ImageFromVips(picture));
    return absl::OkStatus();
  }));
  WEFT_ASSIGN_OR_RETURN(image, ConvertToSrgb(image, colors_));
  // HEIC and AVIF of 10 or 12 bits arrive as such video does.
  return ConvertPixels(image, heif_ ? Pixels::kEightBits : Pixels::kAsStored);
}

}  // namespace weft::internal
