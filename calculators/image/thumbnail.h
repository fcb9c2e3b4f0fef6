// A picture's coarse layout, by which to tell the next frame of a video from another scene.

#ifndef WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_
#define WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/formats/image.h"
#include "weft/formats/shapes/geometry.h"

namespace weft::internal::image {

// How unlike two series of colours are: 0 if equal, and near 1 if unrelated. Unlike a correlation,
// it counts a change of hue or of brightness.
class Unlikeness {
 public:
  void Add(int color, float a, float b);
  double value() const;

 private:
  double change_ = 0, squares_ = 0, count_ = 0;
  std::array<double, 3> sums_ = {};
};

// A grid of samples, and their mean colours in cells. Pictures are of 8 bits, and are read on the
// host.
class Thumbnail {
 public:
  static constexpr int kCellsPerSide = 12;  // So coarse that ordinary motion stays within a cell.
  static constexpr int kSamplesPerCellSide = 4;
  static constexpr int kSamplesPerSide = kCellsPerSide * kSamplesPerCellSide;

  // Along one side of a picture, sample i is at the pixel nearest to (i + 0.5) * step.
  static double StepOf(int side) { return 1.0 * side / kSamplesPerSide; }

  static absl::StatusOr<Thumbnail> Of(const Image& picture);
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

  // The mean colour of a box, in fractions of the picture. A small box is widened to two samples a
  // side. Nothing if its centre is outside the picture.
  using Color = std::array<float, 3>;
  std::optional<Color> MeanAround(Vec2 center, Vec2 size) const;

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
  // The Unlikeness of `earlier` there, and of this picture at an offset in samples.
  double ChangeIn(const mediapipe::NormalizedRect& region, const Thumbnail& earlier, int right,
                  int lower) const;
  // The mean of the four samples from (x, y) on. Those outside the picture repeat its edge.
  float BlurredAt(int x, int y, int color) const;

  uint8_t samples_[kSamplesPerSide][kSamplesPerSide][3] = {};
  std::array<Cells, 3> colors_ = {};
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_THUMBNAIL_H_
