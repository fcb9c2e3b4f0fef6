#include "weft/tools/run/continuity.h"

#include <filesystem>
#include <optional>

#include "weft/calculators/image/thumbnail.h"
#include "weft/media/files.h"

namespace weft::internal {
namespace {

constexpr int kPicturesToCompare = 9;
// Below a cut's difference, since a photograph that is taken for a frame gets a worse result,
// whereas a frame that is taken for a photograph only goes without smoothing.
constexpr float kMostBetweenFrames = 0.25f;

absl::StatusOr<bool> MostlyContinues(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const auto reader, OpenReader(path));
  if (reader->info().expected_packets == 1) return false;
  int lead = 0;  // Of the pictures that continue the one before, over those that do not.
  Shape last_shape;
  image::Thumbnail last;
  for (int index = 0; index < kPicturesToCompare; ++index) {
    WEFT_ASSIGN_OR_RETURN(const std::optional<StreamEvent> event, reader->Next());
    if (!event) break;
    WEFT_ASSIGN_OR_RETURN(const Image picture, PictureFromPacket(event->packet, Pixels::kOpaque));
    WEFT_ASSIGN_OR_RETURN(const image::Thumbnail thumbnail, image::Thumbnail::Of(picture));
    const Shape& shape = picture.tensor().shape();
    if (index > 0) {
      const bool is_like_last = thumbnail.ChangeFrom(last).of_layout < kMostBetweenFrames;
      lead += shape == last_shape && is_like_last ? 1 : -1;
    }
    last_shape = shape;
    last = thumbnail;
  }
  return lead > 0;
}

}  // namespace

bool HoldsStills(const std::string& path) {
  if (!IsPictureInput(path)) return false;
  if (std::error_code error; std::filesystem::is_other(path, error))
    return true;  // Read only once.
  return !MostlyContinues(path).value_or(true);
}

}  // namespace weft::internal
