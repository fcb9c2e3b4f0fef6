#include "weft/media/exif.h"

#include <libexif/exif-data.h>
#include <spng.h>

#include <memory>
#include <string>

namespace weft::internal {

int PngOrientation(std::span<const uint8_t> file) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(0), spng_ctx_free);
  spng_exif chunk = {};
  if (spng_set_png_buffer(png.get(), file.data(), file.size()) != 0) return 0;
  if (spng_get_exif(png.get(), &chunk) != 0) return 0;

  // libexif wants the block as it is in a JPEG.
  const std::string block = std::string("Exif\0\0", 6).append(chunk.data, chunk.length);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(block.data()), block.size()),
      exif_data_unref);
  if (exif == nullptr) return 0;
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 0;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace weft::internal
