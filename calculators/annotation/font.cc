#include "weft/calculators/annotation/font.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <span>
#include <string>

#include "freetype/freetype.h"
#include "freetype/ftoutln.h"

namespace weft::internal::image {
namespace {

constexpr int kUnitsPerPixel = 64;

absl::Status Check(FT_Error error, const char* step) {
  if (error == 0) return absl::OkStatus();
  return InvalidArgument() << "FreeType cannot " << step << " (error " << error << ")";
}

absl::StatusOr<std::u32string> Decode(std::string_view text) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  std::u32string letters(text.size(), 0);
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state = {};
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  std::use_facet<Utf8>(std::locale::classic())
      .in(state, bytes, bytes + text.size(), read, letters.data(), letters.data() + letters.size(),
          written);
  if (read != bytes + text.size()) {
    return InvalidArgument() << "the text to draw is not UTF-8 after \""
                             << text.substr(0, read - bytes) << '"';
  }
  letters.resize(written - letters.data());
  return letters;
}

void AddSpans(int y, int count, const FT_Span* spans, void* user) {
  auto& line = *static_cast<Font::Line*>(user);
  for (const FT_Span& span : std::span(spans, count)) {
    if (span.coverage < 96) continue;  // At a half, the thin strokes of small text would vanish.
    const int begin = static_cast<int>(line.width) + span.x;
    line.runs.push_back({y, begin, begin + span.len});
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Font>> Font::Load(std::unique_ptr<Resource> file) {
  std::unique_ptr<Font> font(new Font);
  font->file_ = std::move(file);
  WEFT_RETURN_IF_ERROR(Check(FT_Init_FreeType(&font->library_), "start"));
  WEFT_RETURN_IF_ERROR(
      Check(FT_New_Memory_Face(font->library_, static_cast<const FT_Byte*>(font->file_->data()),
                               static_cast<FT_Long>(font->file_->length()), 0, &font->face_),
            "read the font"));
  WEFT_RETURN_IF_ERROR(Check(FT_Load_Char(font->face_, 'H', FT_LOAD_NO_SCALE), "measure the font"));
  const FT_Pos capital = font->face_->glyph->metrics.height;
  if (!FT_IS_SCALABLE(font->face_) || capital * 4 < font->face_->units_per_EM) {
    return InvalidArgument() << "the font has no outline for the letter H";
  }
  font->em_per_capital_ = font->face_->units_per_EM / static_cast<double>(capital);
  return font;
}

Font::~Font() { FT_Done_FreeType(library_); }

absl::StatusOr<Font::Line> Font::Render(std::string_view text, int height) {
  const auto em = std::lround(std::clamp(height, 1, kMaxHeight) * em_per_capital_);
  if (face_->size->metrics.y_ppem != em) {
    WEFT_RETURN_IF_ERROR(Check(FT_Set_Pixel_Sizes(face_, 0, em), "scale the font"));
  }
  WEFT_ASSIGN_OR_RETURN(const std::u32string letters, Decode(text));
  Line line;
  FT_Raster_Params raster = {
      .flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT, .gray_spans = AddSpans, .user = &line};
  for (const char32_t letter : letters) {
    if (line.width > 2 * Image::kMaxSide) break;
    WEFT_RETURN_IF_ERROR(Check(FT_Load_Char(face_, letter, FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_MONO),
                               "load a letter"));
    WEFT_RETURN_IF_ERROR(
        Check(FT_Outline_Render(library_, &face_->glyph->outline, &raster), "draw a letter"));
    line.width += (face_->glyph->advance.x + kUnitsPerPixel / 2) / kUnitsPerPixel;
  }
  return line;
}

}  // namespace weft::internal::image
