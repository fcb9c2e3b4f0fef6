#include "weft/gpu/raster/kernel_parts.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "weft/gpu/kernel/convert_text.h"

namespace weft::internal::raster {

std::string JoinedWords(int width, int chunk) {
  std::array<std::string, 4> words = {"0u", "0u", "0u", "0u"};
  for (int k = 0; k < chunk; ++k) {
    const int bit = k * width;
    absl::SubstituteAndAppend(&words.at(bit / 32), " | values[$0].x << $1u", k, bit % 32);
    if (width == 64) words.at(bit / 32 + 1) = absl::Substitute("values[$0].y", k);
  }
  return absl::StrCat(words[0], ", ", words[1], ", ", words[2], ", ", words[3]);
}

std::string Repeat(const std::string& text, const char* mark, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += absl::StrReplaceAll(text, {{mark, absl::StrCat(i)}});
  return repeated;
}

std::string OutputMacros(int width, int chunk_width, bool is_texture) {
  const std::string chunk =
      absl::Substitute("\n#define WRITE_CHUNK(i, four) dst_write$0(i, (four)$1)\n", chunk_width,
                       chunk_width == 128 ? "" : (chunk_width == 64 ? ".xy" : ".x"));
  if (is_texture) return chunk + "#define WRITE(i, value)\n";  // No texel is written in part.
  if (width == 64) {
    return chunk + R"(#define WRITE(i, value) dst_write64(i, value)
#define PUT(slot, value) group_memory[slot] = value.x; group_memory[slot + TILE_SIZE] = value.y
#define GET(slot) make_uint2(group_memory[slot], group_memory[slot + TILE_SIZE])
)";
  }
  return chunk + absl::Substitute(R"(#define WRITE(i, value) dst_write$0(i, value.x)
#define PUT(slot, value) group_memory[slot] = value.x
#define GET(slot) make_uint2(group_memory[slot], 0u)
)",
                                  width);
}

void AddSources(const std::set<int>& widths, int count, const std::optional<TextureFormat>& texture,
                Kernel& kernel) {
  for (int i = 0; i < count; ++i)
    kernel.objects.push_back({absl::StrCat("src", i), Access::kRead, widths, texture});
  for (const int width : widths) {
    absl::SubstituteAndAppend(&kernel.functions, "#define src_read$0(i) (", width);
    for (int i = 1; i < count; ++i) {
      absl::SubstituteAndAppend(&kernel.functions, "source == $0u ? src$0_read$1(i) : ", i, width);
    }
    absl::SubstituteAndAppend(&kernel.functions, "src0_read$0(i))\n", width);
  }
}

void AddConversion(const Pass& pass, Kernel& kernel) {
  std::string converted = "value";
  if (pass.conversion) kernel.functions += ConversionLibrary();
  if (IsScaled(pass)) {
    kernel.objects.push_back({"scales", Access::kRead, {64}});
    kernel.functions += ScaledConversionText(pass.source_type, pass.type, *pass.conversion);
    if (!HasManyScales(pass)) kernel.body.insert(0, "uint2 only_scale = scales_read64(0u);\n");
    converted =
        absl::StrCat("convert(value, ", HasManyScales(pass) ? "scales_read64(entry)" : "only_scale",
                     ", opaque_zero)");
  } else if (pass.conversion) {
    kernel.functions += PlainConversionText("convert", pass.source_type, pass.type);
    converted = "convert(value)";
  }
  absl::StrAppend(&kernel.functions, "#define CONVERT(value, entry) ", converted, "\n");
}

}  // namespace weft::internal::raster
