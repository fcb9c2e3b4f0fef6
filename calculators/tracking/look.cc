#include "weft/calculators/tracking/look.h"

#include <algorithm>
#include <optional>

namespace weft::internal {
namespace {

using image::Thumbnail;

// The part of a region that is mostly its subject.
class Core {
 public:
  // A region has a margin around its subject. That of a pose is mostly background at its sides, and
  // how far it reaches beyond the picture is only a guess.
  explicit Core(const mediapipe::NormalizedRect& region)
      : center_(Vec2::CenterOf(region)), size_(Vec2::SizeOf(region) / 2) {
    constexpr float kWidest = 1.0f / 6, kReachOfBody = 0.4f;
    size_.x = std::min(size_.x, kWidest);
    if (region.height() <= 1) return;
    const float top = std::max(center_.y - region.height() * kReachOfBody, 0.0f);
    const float bottom = std::min(center_.y + region.height() * kReachOfBody, 1.0f);
    center_.y = (top + bottom) / 2;
    size_.y = bottom - top;
  }

  // Of a cell, if the grid is moved by `shift` cells.
  std::optional<Thumbnail::Color> ColorIn(const Thumbnail& picture, int cell,
                                          Vec2 shift = {}) const {
    const int row = cell / Look::kSide, column = cell % Look::kSide;
    const Vec2 step = size_ / Look::kSide, first = center_ - (size_ - step) / 2;
    return picture.MeanAround(first + step * (Vec2{1.0f * column, 1.0f * row} + shift), step);
  }

 private:
  Vec2 center_, size_;
};

}  // namespace

void Look::Learn(const Thumbnail& picture, const mediapipe::NormalizedRect& region) {
  constexpr float kRememberedFrames = 6;  // Older ones fade.
  const Core core(region);
  for (int i = 0; Cell & cell : cells_) {
    const std::optional<Thumbnail::Color> seen = core.ColorIn(picture, i++);
    if (!seen) continue;
    cell.frames = std::min(cell.frames + 1, kRememberedFrames);
    for (int c = 0; c < 3; ++c) cell.color[c] += ((*seen)[c] - cell.color[c]) / cell.frames;
  }
}

// Unless the grid fits well at once, it slides by a cell at a time to where it fits better.
double Look::ChangeIn(const Thumbnail& picture, const mediapipe::NormalizedRect& region) const {
  constexpr int kMostSlides = 2;
  constexpr double kGoodFit = 0.05;
  const Core core(region);
  const auto change_at = [&](Vec2 shift) {
    image::Unlikeness unlikeness;
    for (int i = 0; const Cell& cell : cells_) {
      const std::optional<Thumbnail::Color> seen = core.ColorIn(picture, i++, shift);
      if (!seen || cell.frames == 0) continue;
      for (int c = 0; c < 3; ++c) unlikeness.Add(c, cell.color[c], (*seen)[c]);
    }
    return unlikeness.value();
  };
  Vec2 best;
  double least = change_at(best);
  for (int slide = 0; slide < kMostSlides && least > kGoodFit; ++slide) {
    const Vec2 from = best;
    for (const Vec2 way : {Vec2{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const double change = change_at(from + way);
      if (change >= least) continue;
      least = change;
      best = from + way;
    }
  }
  return least;
}

}  // namespace weft::internal
