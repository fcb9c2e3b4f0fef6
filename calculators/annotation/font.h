// Text as runs of pixels, by FreeType.

#ifndef WEFT_CALCULATORS_ANNOTATION_FONT_H_
#define WEFT_CALCULATORS_ANNOTATION_FONT_H_

#include <memory>
#include <string_view>
#include <vector>

#include "weft/calculators/image/ops/op.h"
#include "weft/framework/resources.h"

struct FT_FaceRec_;
struct FT_LibraryRec_;

namespace weft::internal::image {

// For one thread at a time.
class Font {
 public:
  // The pixels [begin, end) of the row that is `rise` above the baseline's.
  struct Run {
    int rise;
    int begin;
    int end;
  };
  struct Line {
    std::vector<Run> runs;
    int64_t width = 0;
  };

  // Taller text is drawn this tall.
  static constexpr int kMaxHeight = 4096;

  static absl::StatusOr<std::unique_ptr<Font>> Load(std::unique_ptr<Resource> file);
  ~Font();

  // `height` is that of a capital. Text that is not UTF-8 is an error. The line ends where it is
  // twice as wide as a picture can be.
  absl::StatusOr<Line> Render(std::string_view text, int height);

 private:
  Font() = default;

  std::unique_ptr<Resource> file_;
  FT_LibraryRec_* library_ = nullptr;
  FT_FaceRec_* face_ = nullptr;
  double em_per_capital_ = 1;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_ANNOTATION_FONT_H_
