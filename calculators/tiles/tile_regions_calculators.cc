// Calculators that choose the parts of a picture for a detector to search.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tiles/tile_calculators.pb.h"

namespace weft::internal {
namespace {

constexpr float kGrowth = 2.5f;  // Of the tiles, from one level to the next.

// The tiles' centres along one side of a picture. They are evenly spaced, and the outer tiles end
// at the picture's edges.
std::vector<float> CentersAlong(float length, float side, float least_overlap) {
  if (side >= length) return {length / 2};
  const int steps = static_cast<int>(std::ceil((length - side) / (side - least_overlap)));
  std::vector<float> centers(steps + 1);
  for (int i = 0; i <= steps; ++i) centers[i] = side / 2 + (length - side) * i / steps;
  return centers;
}

void AddLevel(Vec2 picture, float side, float overlap, bool is_turned,
              std::vector<NormalizedRect>& tiles) {
  for (const float y : CentersAlong(picture.y, side, overlap)) {
    for (const float x : CentersAlong(picture.x, side, overlap)) {
      for (int quarters = 0; quarters < (is_turned ? 4 : 1); ++quarters) {
        NormalizedRect& tile = tiles.emplace_back();
        Place(tile, Vec2{x, y} / picture, Vec2{side, side} / picture);
        tile.set_rotation(Radians(90.0f * quarters));
      }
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
      "The tiles, smallest first, in fractions of the picture. Each is square in pixels. Those "
      "that are larger than the picture reach outside it."};
  WEFT_NODE_CONTRACT(
      Summary("Covers a picture with tiles for a detector to search. The tiles come in levels, "
              "each 2.5 times as large as the one before, and the last level is one tile around "
              "the whole picture. A level's tiles overlap so far that any subject which is too "
              "small for the next level lies wholly within one of them."),
      kSize, kTiles, ReadsOptions<Options>());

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
    std::vector<NormalizedRect> tiles;
    for (float subject = options.smallest(); subject * scale * options.reach() < whole;
         subject *= kGrowth) {
      constexpr float kRoom = 1.2f;  // Around a subject, as a multiple of its size.
      AddLevel(picture, subject * scale * options.reach(), subject * scale * kGrowth * kRoom,
               turns && subject >= options.smallest_turned(), tiles);
    }
    AddLevel(picture, whole, 0, turns, tiles);
    kTiles(cc).Send(std::move(tiles));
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
      AddLevel(Vec2::Sides(size), side, side / 2, /*is_turned=*/false, regions);
    }
    kRegions(cc).Send(std::move(regions));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(GroupRegionsCalculator);

}  // namespace
}  // namespace weft::internal
