#include "weft/media/pictures/profiles.h"

#include <cstdint>
#include <string_view>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {
namespace {

using vips::VImage;

VImage Bands(const VImage& picture, int first, int count) {
  if (count == picture.bands()) return picture;
  return picture.extract_band(first, VImage::option()->set("n", count));
}

bool IsDeep(const VImage& picture) { return picture.format() == VIPS_FORMAT_USHORT; }

std::string_view ProfileOf(const VImage& colors) {
  if (colors.get_typeof(VIPS_META_ICC_NAME) == 0) return {};
  size_t size = 0;
  const void* profile = colors.get_blob(VIPS_META_ICC_NAME, &size);
  return {static_cast<const char*>(profile), size};
}

// Editors often change a picture's channels, and keep its old profile.
bool HasFittingProfile(const VImage& colors) {
  constexpr size_t kSpaceOffset = 16;
  const std::string_view space = colors.bands() == 1   ? "GRAY"
                                 : colors.bands() == 3 ? "RGB "
                                                       : "CMYK";
  const std::string_view profile = ProfileOf(colors);
  return profile.size() > kSpaceOffset && profile.substr(kSpaceOffset).starts_with(space);
}

VImage ApplyProfile(const VImage& colors) {
  const VImage rgb = colors.icc_transform("srgb", VImage::option()
                                                      ->set("embedded", true)
                                                      ->set("intent", VIPS_INTENT_PERCEPTUAL)
                                                      ->set("depth", IsDeep(colors) ? 16 : 8));
  return colors.bands() == 1 ? rgb[1] : rgb;
}

// Profiles for sRGB go by many names and differ in their rounding, so this tries one on a lattice.
bool ProfileIsSrgb(const VImage& colors) {
  constexpr int kStep = 51;
  constexpr double kRounding = 2;
  std::vector<uint8_t> samples;
  for (int red = 0; red <= 255; red += kStep) {
    for (int green = 0; green <= 255; green += kStep) {
      for (int blue = 0; blue <= 255; blue += kStep) {
        for (const int value : {red, green, blue}) samples.push_back(value);
      }
    }
  }
  const int bands = colors.bands();
  VImage lattice = VImage::new_from_memory(samples.data(), samples.size(), samples.size() / bands,
                                           1, bands, VIPS_FORMAT_UCHAR);
  const std::string_view profile = ProfileOf(colors);
  vips_image_set_blob_copy(lattice.get_image(), VIPS_META_ICC_NAME, profile.data(), profile.size());
  return (ApplyProfile(lattice) - lattice).abs().max() <= kRounding;
}

// As browsers show inks that name no press.
VImage InksAsLight(const VImage& inks) {
  const VImage light = inks.invert();
  const double full = IsDeep(inks) ? UINT16_MAX : UINT8_MAX;
  return (Bands(light, 0, 3) * light[3]).linear(1 / full, 0.5).cast(inks.format());
}

}  // namespace

absl::StatusOr<VImage> InSrgb(const VImage& picture) {
  const VipsInterpretation space = picture.interpretation();
  if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
      space == VIPS_INTERPRETATION_LABS) {
    return picture.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (picture.format() != VIPS_FORMAT_UCHAR && !IsDeep(picture)) {
    return Unimplemented() << "its samples are of the type "
                           << vips_enum_nick(VIPS_TYPE_BAND_FORMAT, picture.format())
                           << ", which has no agreed white; save it with 8 or 16 bits, or as .npy";
  }
  const bool is_inks = space == VIPS_INTERPRETATION_CMYK;
  const int count = is_inks ? 4 : picture.bands() < 3 ? 1 : 3;
  if (picture.bands() > count + 1) {
    return Unimplemented() << "it has " << picture.bands()
                           << " channels, more than colour and alpha; save it as .npy";
  }
  const VImage stored = Bands(picture, 0, count);
  const bool needs_profile = HasFittingProfile(stored) && (is_inks || !ProfileIsSrgb(stored));
  if (!needs_profile && !is_inks) return picture;
  const VImage decoded = DecodeForAllCores(picture);
  const VImage colors = (needs_profile ? ApplyProfile : InksAsLight)(Bands(decoded, 0, count));
  return picture.bands() == count ? colors : colors.bandjoin(decoded[count]);
}

}  // namespace weft::internal
