#include "weft/calculators/image/model_region.h"

#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "weft/calculators/image/region.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/region/solve.h"

namespace weft::internal::image {
namespace {

using Corners = std::array<Vec2, 4>;  // Clockwise from the bottom left.

Corners CornersOf(const ModelRegion& region) {
  using std::numbers::pi;
  const auto degrees = static_cast<float>(region.angle * 180 / pi);
  const Vec2 half = Vec2{static_cast<float>(std::cos(degrees * pi / 180)),
                         static_cast<float>(std::sin(degrees * pi / 180))} /
                    2;
  const Vec2 across = half * region.size.x, down = Vec2{-half.y, half.x} * region.size.y;
  const Vec2 bottom_left = region.center + down - across, top_left = region.center - down - across;
  return {bottom_left, top_left, region.center * 2 - bottom_left, region.center * 2 - top_left};
}

std::optional<Perspective> PerspectiveBetween(const Corners& from, const Corners& to) {
  std::array<std::array<double, 9>, 8> rows;
  for (int i = 0; i < 4; ++i) {
    const auto [x, y] = from[i];
    const auto [u, v] = to[i];
    rows[i] = {x, y, 1, 0, 0, 0, -x * u, -y * u, u};
    rows[4 + i] = {0, 0, 0, x, y, 1, -x * v, -y * v, v};
  }
  if (!(Solve(rows) > 0)) return std::nullopt;
  Perspective m = {0, 0, 0, 0, 0, 0, 0, 0, 1};
  for (int i = 0; i < 8; ++i) m[i] = rows[i].back();
  return m;
}

std::optional<Perspective> Inverse(const Perspective& m) {
  const auto cofactor = [&m](int row, int column) {
    const auto at = [&](int down, int right) {
      return m[(row + down) % 3 * 3 + (column + right) % 3];
    };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  const double scale = 1 / (m[0] * cofactor(0, 0) + m[1] * cofactor(0, 1) + m[2] * cofactor(0, 2));
  Perspective inverse;
  for (int i = 0; i < 9; ++i) {
    inverse[i] = cofactor(i % 3, i / 3) * scale;
    if (!std::isfinite(inverse[i])) return std::nullopt;
  }
  return inverse;
}

}  // namespace

absl::StatusOr<ModelRegion> ModelRegion::Of(InputAccess<NormalizedRect> rect, Size picture) {
  const Vec2 sides = Vec2::Sides(picture);
  if (rect.IsEmpty()) return ModelRegion{sides / 2, sides};
  if (!(rect->width() > 0) || !(rect->height() > 0)) {
    return InvalidArgument() << "NORM_RECT cannot be " << rect->width() << " by " << rect->height();
  }
  return ModelRegion{Vec2::CenterOf(*rect) * sides, Vec2::SizeOf(*rect) * sides, rect->rotation()};
}

Padding ModelRegion::KeepAspectRatio(Size input) {
  const auto [width, height] = Vec2::Sides(input);
  const float wanted = height / width, actual = size.y / size.x;
  if (wanted > actual) {
    size.y = size.x * wanted;
    const float pad = (1 - actual / wanted) / 2;
    return {0, pad, 0, pad};
  }
  size.x = size.y / wanted;
  const float pad = (1 - wanted / actual) / 2;
  return {pad, 0, pad, 0};
}

Matrix ModelRegion::MatrixInto(Size picture) const {
  return MatrixOfRegion(center, size, Turn(angle), Vec2::Sides(picture));
}

// The region's corners are rounded one by one, so the map from them is not quite affine.
void ModelRegion::Aim(Warp& warp) const {
  const auto [width, height] = Vec2::Sides(warp.size);
  const Region exact = {center.x, center.y, size.x, size.y, angle};
  warp.matrix = exact.Matrix(exact.width / width, exact.height / height);
  const std::optional<Perspective> onto =
      PerspectiveBetween(CornersOf(*this), {{{0, height}, {0, 0}, {width, 0}, {width, height}}});
  warp.perspective = onto ? Inverse(*onto) : std::nullopt;
}

}  // namespace weft::internal::image
