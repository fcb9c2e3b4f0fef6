// A coarse copy of a picture or of a part of one, by which to compare the frames of a video.

#ifndef WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_
#define WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_

#include <array>
#include <cstdint>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/image/ops/op.h"
#include "weft/formats/image.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal::image {

// A grid of samples, and their mean colours in cells. Pictures are of 8 bits, and are read on the
// host.
class Thumbnail {
 public:
  static constexpr int kCellsPerSide = 12;  // So coarse that ordinary motion stays within a cell.
  static constexpr int kSamplesPerCellSide = 4;
  static constexpr int kSamplesPerSide = kCellsPerSide * kSamplesPerCellSide;

  static constexpr Box kWhole = {0, 0, 1, 1};

  // Along one side of a picture, sample i is at the pixel nearest to first + i * step.
  struct Axis {
    double first, step;
  };
  // Across and down, for a part that is given in fractions of the picture.
  static std::array<Axis, 2> GridOf(const Box& part, Size picture);

  static absl::StatusOr<Thumbnail> Of(const Image& picture, const Box& part = kWhole);
  // From a square picture of those samples alone.
  static absl::StatusOr<Thumbnail> OfSamples(const Image& samples);

  // Black bars that both pictures have along their edges are left out.
  struct Change {
    // About 1 minus their correlation: 0 for equal pictures, and near 1 for unrelated ones. An even
    // change of brightness makes no difference.
    float of_layout;
    // The share of the cells whose colours are clearly different, for pictures of their contrast.
    float share_of_cells;
  };
  Change ChangeFrom(const Thumbnail& other) const;

  // Whether this picture shows what `earlier` does in `region`, within half the region's size of
  // that place. The region's rotation is ignored.
  bool StillShows(const Thumbnail& earlier, const mediapipe::NormalizedRect& region) const;

  // Whether it shows that at the very same place, in the middle of the region.
  bool IsUnchangedIn(const mediapipe::NormalizedRect& region, const Thumbnail& earlier) const;

  // The mean colour of the nine samples around a place, given in fractions of the thumbnail.
  std::array<float, 3> MeanAround(Vec2 place) const;

  // Whether it is all of one colour.
  bool IsBlank() const;

 private:
  static constexpr int kCells = kCellsPerSide * kCellsPerSide;

  using Places = std::array<int, kSamplesPerSide>;
  using Cells = std::array<float, kCells>;

  static absl::StatusOr<Thumbnail> At(const Image& picture, const Places& across,
                                      const Places& down);
  std::vector<int> CellsWithinBars(const Thumbnail& other) const;
  float MeanOf(int color, const std::vector<int>& cells) const;
  // The root of the mean squared distance from the mean colour, in levels.
  float ContrastOf(const std::vector<int>& cells) const;

  float LayoutChangeFrom(const Thumbnail& other, const std::vector<int>& cells) const;
  float ShareChangedFrom(const Thumbnail& other, const std::vector<int>& cells) const;
  // How unlike `earlier` there this picture is, at an offset in samples: 0 if equal, and near 1 if
  // unrelated. Unlike a correlation, it counts a change of hue or of brightness.
  double ChangeIn(const mediapipe::NormalizedRect& region, const Thumbnail& earlier, int right,
                  int lower) const;
  // Samples outside the picture repeat its edge.
  int SampleAt(int x, int y, int color) const;
  // The mean of the four samples from (x, y) on.
  float BlurredAt(int x, int y, int color) const;

  uint8_t samples_[kSamplesPerSide][kSamplesPerSide][3] = {};
  std::array<Cells, 3> colors_ = {};
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_
