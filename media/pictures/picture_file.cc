#include "weft/media/pictures/picture_file.h"

#include <libheif/heif.h>

#include <algorithm>
#include <mutex>
#include <string_view>

#include "weft/media/io/file.h"
#include "weft/media/io/pixels.h"
#include "weft/media/pictures/profiles.h"
#include "weft/media/video/srgb.h"

namespace weft::internal {
namespace {

using vips::VImage;

constexpr size_t kMaxFileSize = size_t{4} << 30;

constexpr std::string_view kPng = "pngload_buffer";
constexpr std::string_view kGif = "gifload_buffer";
constexpr std::string_view kWebp = "webpload_buffer";
constexpr std::string_view kHeif = "heifload_buffer";

// libvips has loaders for documents and scripts too, which no file may reach.
std::optional<std::string_view> FindLoader(std::string_view bytes) {
  if (bytes.starts_with("BM")) return "magickload_buffer";
  for (const std::string_view loader :
       {{"jpegload_buffer"}, kPng, kGif, kWebp, {"tiffload_buffer"}, kHeif}) {
    if (vips_foreign_is_a_buffer(loader.data(), bytes.data(), bytes.size())) return loader;
  }
  return std::nullopt;
}

// Some programs write a PNG's EXIF chunk after its pixels, where libvips does not look.
void MoveExifForward(std::string& png) {
  constexpr size_t kSignature = 8;
  constexpr size_t kFraming = 12;  // A length, a type and a checksum.
  size_t pixels = 0;
  for (size_t at = kSignature, end = 0; at + kFraming <= png.size(); at = end) {
    size_t length = 0;
    for (const unsigned char byte : png.substr(at, 4)) length = length << 8 | byte;
    end = std::min(at + kFraming + length, png.size());
    const std::string type = png.substr(at + 4, 4);
    if (type == "IDAT" && pixels == 0) pixels = at;
    if (type == "eXIf" && pixels != 0) {
      std::rotate(png.begin() + pixels, png.begin() + at, png.begin() + end);
      return;
    }
  }
}

// HEIC and AVIF may name their colours by number instead of by a profile. libvips ignores that.
ColorCodes HeifColorCodes(std::string_view bytes) {
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> file(heif_context_alloc(),
                                                                         heif_context_free);
  heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr);
  heif_image_handle* picture = nullptr;
  if (heif_context_get_primary_image_handle(file.get(), &picture).code != heif_error_Ok) return {};
  ColorCodes codes;
  heif_color_profile_nclx* named = nullptr;
  if (heif_image_handle_get_nclx_color_profile(picture, &named).code == heif_error_Ok) {
    codes = {.primaries = named->color_primaries, .transfer = named->transfer_characteristics};
    heif_nclx_color_profile_free(named);
  }
  heif_image_handle_release(picture);
  return codes;
}

// libjpeg paints over damage, and only reports it. Bytes that it skips are no damage.
bool TellsOfDamage(std::string_view reports) {
  return reports.find("Corrupt JPEG data") != std::string_view::npos &&
         reports.find("extraneous bytes") == std::string_view::npos;
}

// Reports go to one list for the whole process, so files are decoded one at a time.
absl::Status Decoding(absl::FunctionRef<absl::Status()> work) {
  static std::mutex& mutex = *new std::mutex;
  StartVips();
  const std::lock_guard lock(mutex);
  TakeVipsReports();
  try {
    WEFT_RETURN_IF_ERROR(work());
  } catch (const vips::VError&) {
    return Damaged(TakeVipsReports());
  }
  const std::string reports = TakeVipsReports();
  return TellsOfDamage(reports) ? Damaged(reports) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<PictureFile> PictureFile::Open(const std::string& path, Frames frames) {
  WEFT_ASSIGN_OR_RETURN(File file, File::Open(path));
  PictureFile picture;
  picture.bytes_ = std::make_unique<std::string>();
  WEFT_ASSIGN_OR_RETURN(*picture.bytes_, file.ReadAll(kMaxFileSize));
  WEFT_RETURN_IF_ERROR(Decoding([&] { return picture.Load(frames); }));
  return picture;
}

absl::Status PictureFile::Load(Frames frames) {
  const std::optional<std::string_view> loader = FindLoader(*bytes_);
  if (!loader) return InvalidArgument() << "not a picture that Weft can read";
  if (loader == kPng) MoveExifForward(*bytes_);
  is_heif_ = loader == kHeif;
  const bool all_frames = frames == Frames::kAll && (loader == kGif || loader == kWebp);

  VipsBlob* const blob = vips_blob_new(nullptr, bytes_->data(), bytes_->size());
  vips::VOption* const options = VImage::option()
                                     ->set("buffer", blob)
                                     ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                     ->set("fail_on", VIPS_FAIL_ON_ERROR)
                                     ->set("out", &strip_);
  vips_area_unref(VIPS_AREA(blob));
  VImage::call(loader->data(), all_frames ? options->set("n", -1) : options);

  frame_height_ = all_frames ? vips_image_get_page_height(strip_.get_image()) : strip_.height();
  if (strip_.get_typeof("delay") != 0) delays_ = strip_.get_array_int("delay");
  if (std::max(strip_.width(), frame_height_) <= Image::kMaxSide) return absl::OkStatus();
  return ResourceExhausted() << "the picture is " << strip_.width() << "x" << frame_height_
                             << ", past the limit of " << Image::kMaxSide << " pixels a side";
}

// Browsers show a frame that claims 10 ms or less for 100 ms, and files rely on that.
int64_t PictureFile::Duration(int frame) const {
  const int64_t claimed = frame < std::ssize(delays_) ? delays_[frame] : 0;
  return (claimed <= 10 ? 100 : claimed) * 1000;
}

absl::StatusOr<Image> PictureFile::Read(int frame) const {
  Image image;
  WEFT_RETURN_IF_ERROR(Decoding([&]() -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(VImage picture, InSrgb(strip_.crop(0, frame * frame_height_,
                                                             strip_.width(), frame_height_)));
    // libheif has turned the picture already. Turning reads out of order, so it needs a copy.
    if (!is_heif_ && vips_image_get_orientation(picture.get_image()) != 1) {
      picture = picture.copy_memory().autorot();
    }
    WEFT_ASSIGN_OR_RETURN(image, ImageFromVips(picture));
    return absl::OkStatus();
  }));
  if (!is_heif_) return image;
  if (strip_.get_typeof(VIPS_META_ICC_NAME) == 0) {
    WEFT_ASSIGN_OR_RETURN(image, ConvertToSrgb(image, HeifColorCodes(*bytes_)));
  }
  return ConvertPixels(image, Pixels::kEightBits);  // As for video of 10 or 12 bits.
}

}  // namespace weft::internal
