#include "weft/media/pictures/quirks.h"

#include <libheif/heif.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace weft::internal {
namespace {

struct Chunk {
  size_t start;
  size_t end;
  std::string_view data;
};

std::optional<Chunk> FindChunk(std::string_view png, std::string_view type) {
  constexpr size_t kSignature = 8;
  constexpr size_t kFraming = 12;  // A length, a type and a checksum.
  for (size_t at = kSignature, end = 0; at + kFraming <= png.size(); at = end) {
    size_t length = 0;
    for (const unsigned char byte : png.substr(at, 4)) length = length << 8 | byte;
    end = std::min(at + kFraming + length, png.size());
    if (png.substr(at + 4, 4) == type) return Chunk{at, end, png.substr(at + 8, length)};
  }
  return std::nullopt;
}

}  // namespace

void MoveExifForward(std::string& png) {
  const std::optional<Chunk> pixels = FindChunk(png, "IDAT");
  const std::optional<Chunk> exif = FindChunk(png, "eXIf");
  if (!pixels || !exif || exif->start < pixels->start) return;
  std::rotate(png.begin() + pixels->start, png.begin() + exif->start, png.begin() + exif->end);
}

ColorCodes PngColorCodes(std::string_view png) {
  const std::optional<Chunk> codes = FindChunk(png, "cICP");
  if (!codes || codes->data.size() < 2) return {};
  return {static_cast<uint8_t>(codes->data[0]), static_cast<uint8_t>(codes->data[1])};
}

bool IsHeif(std::string_view file) {
  constexpr size_t kHeader = 12;  // The size and type of the first box, and the main brand.
  if (file.size() < kHeader || file.substr(4, 4) != "ftyp") return false;
  const auto* header = reinterpret_cast<const uint8_t*>(file.data());
  return std::string_view(heif_get_file_mime_type(header, kHeader)).starts_with("image/");
}

HeifTraits ReadHeifTraits(std::string_view heif) {
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> file(heif_context_alloc(),
                                                                         heif_context_free);
  heif_context_read_from_memory_without_copy(file.get(), heif.data(), heif.size(), nullptr);
  heif_image_handle* picture = nullptr;
  if (heif_context_get_primary_image_handle(file.get(), &picture).code != heif_error_Ok) return {};
  HeifTraits traits = {.is_premultiplied = heif_image_handle_is_premultiplied_alpha(picture) != 0};
  heif_color_profile_nclx* named = nullptr;
  if (heif_image_handle_get_nclx_color_profile(picture, &named).code == heif_error_Ok) {
    traits.colors = {named->color_primaries, named->transfer_characteristics};
    heif_nclx_color_profile_free(named);
  }
  heif_image_handle_release(picture);
  return traits;
}

}  // namespace weft::internal
