// Calculators that choose the parts of a picture for a detector to search.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tiles/tile_options.pb.h"

namespace weft::internal {
namespace {

constexpr float kGrowth = 2.5f;  // Of the tiles, from one level to the next.

struct Level {
  float side;         // Of its tiles.
  float overlap = 0;  // The least that neighbours have.
  float margin = 0;   // How far the outer tiles reach beyond the picture.
  bool is_turned = false;
};

// The tiles' centres along one side of a picture, evenly spaced.
std::vector<float> CentersAlong(float length, const Level& level) {
  const float first = level.side / 2 - level.margin, way = length - 2 * first;
  if (way <= 0) return {length / 2};
  const int steps = static_cast<int>(std::ceil(way / (level.side - level.overlap)));
  std::vector<float> centers(steps + 1);
  for (int i = 0; i <= steps; ++i) centers[i] = first + way * i / steps;
  return centers;
}

void AddLevel(Vec2 picture, const Level& level, std::vector<NormalizedRect>& tiles) {
  for (const float y : CentersAlong(picture.y, level)) {
    for (const float x : CentersAlong(picture.x, level)) {
      for (int quarters = 0; quarters < (level.is_turned ? 4 : 1); ++quarters) {
        NormalizedRect& tile = tiles.emplace_back();
        Place(tile, Vec2{x, y} / picture, Vec2{level.side, level.side} / picture);
        tile.set_rotation(Radians(90.0f * quarters));
      }
    }
  }
}

void AddSides(Vec2 picture, const Level& level, std::vector<NormalizedRect>& tiles) {
  for (const float y : CentersAlong(picture.y, level)) {
    for (const float x : {0.0f, picture.x}) {
      Place(tiles.emplace_back(), Vec2{x, y} / picture, Vec2{level.side, level.side} / picture);
    }
  }
}

class TileRegionsCalculator : public Node {
 public:
  using Options = TileRegionsCalculatorOptions;

  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr Output<std::vector<NormalizedRect>> kTiles{
      "NORM_RECTS",
      "The tiles, smallest first, in fractions of the picture. Each is square in pixels. The outer "
      "ones reach outside the picture."};
  static constexpr Output<std::vector<NormalizedRect>>::Optional kSideTiles{
      "SIDE_RECTS",
      "Upright tiles of the same sizes, whose centres are on the picture's left and right sides."};
  WEFT_NODE_CONTRACT(
      Summary("Covers a picture with tiles for a detector to search. The tiles come in levels, "
              "each 2.5 times as large as the one before, and the last level is one tile around "
              "the whole picture. A level's tiles overlap so far that any subject which is too "
              "small for the next level lies wholly within one of them."),
      kSize, kTiles, kSideTiles, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(),
                       {{{8, Limit::kLargest, "finite and at least 8"}, {"smallest"}},
                        {{4, 100, "from 4 to 100"}, {"reach"}},
                        {kNotNegative, {"smallest_turned"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    const Vec2 picture = Vec2::Sides(size);
    const float scale =
        std::clamp(std::sqrt(picture.x * picture.y / (1920 * 1080)), 1.0f / 3, 1.0f);
    // A detector misses a subject that fills its input, so the last tile leaves room around one.
    const float whole = std::max({picture.x, picture.y, 2 * std::min(picture.x, picture.y)});
    const bool turns = options.smallest_turned() > 0;
    std::vector<Level> levels;
    float subject = options.smallest();
    while (subject * scale * options.reach() < whole) {
      constexpr float kRoom = 1.2f;  // Around a subject, as a multiple of its size.
      const float pixels = subject * scale;
      // A detector is unsure of a subject at the very edge of its input.
      levels.push_back({.side = pixels * options.reach(),
                        .overlap = pixels * kGrowth * kRoom,
                        .margin = pixels,
                        .is_turned = turns && subject >= options.smallest_turned()});
      subject *= kGrowth;
    }
    levels.push_back({.side = whole, .is_turned = turns});
    std::vector<NormalizedRect> tiles, side_tiles;
    for (const Level& level : levels) {
      AddLevel(picture, level, tiles);
      AddSides(picture, level, side_tiles);
    }
    kTiles(cc).Send(std::move(tiles));
    kSideTiles(cc).Send(std::move(side_tiles));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(TileRegionsCalculator);

class GroupRegionsCalculator : public Node {
 public:
  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr SideInput<int> kCount{"COUNT", "How many subjects are sought."};
  static constexpr Output<std::vector<NormalizedRect>> kRegions{
      "NORM_RECTS", "The regions, in fractions of the picture. The first is the whole picture."};
  WEFT_NODE_CONTRACT(
      Summary("Gives the regions in which a detector should look for a few large subjects. For one "
              "subject, that is the whole picture. The members of a group are smaller, so for more "
              "it adds three to nine overlapping squares, each 9/16 of the picture's longer side."),
      kSize, kCount, kRegions);

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    std::vector<NormalizedRect> regions(1);
    Place(regions[0], {0.5f, 0.5f}, {1, 1});
    if (*kCount(cc) > 1) {
      const float side = std::max(size.first, size.second) * 9.0f / 16;
      AddLevel(Vec2::Sides(size), {.side = side, .overlap = side / 2}, regions);
    }
    kRegions(cc).Send(std::move(regions));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(GroupRegionsCalculator);

}  // namespace
}  // namespace weft::internal
