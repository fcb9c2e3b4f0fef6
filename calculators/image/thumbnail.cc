#include "weft/calculators/image/thumbnail.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {
namespace {

constexpr float kNoise = 4;  // In levels. Two blank pictures differ by nothing else.

// A place along a side, in whole samples.
int SampleAt(float fraction) {
  const float within = std::fmin(std::fmax(fraction, 0.0f), 1.0f);
  return static_cast<int>(std::lrint(within * Thumbnail::kSamplesPerSide));
}

// The samples that a region covers along one side.
struct Run {
  static Run Around(float center, float extent) {
    constexpr int kShortest = 4;
    const int first = SampleAt(center - extent / 2), end = SampleAt(center + extent / 2);
    const int lacking = std::max(kShortest - (end - first), 0);
    return {first - lacking / 2, end + (lacking + 1) / 2};
  }

  static Run Across(const mediapipe::NormalizedRect& r) { return Around(r.x_center(), r.width()); }
  static Run Down(const mediapipe::NormalizedRect& r) { return Around(r.y_center(), r.height()); }

  // How far its contents may have moved.
  int reach() const { return std::min((end - first) / 2, Thumbnail::kSamplesPerSide / 6); }

  int first, end;
};

}  // namespace

void Unlikeness::Add(int color, float a, float b) {
  change_ += (a - b) * (a - b);
  squares_ += a * a + b * b;
  sums_[color] += a + b;
  ++count_;
}

double Unlikeness::value() const {
  if (count_ == 0) return 1;
  double contrast = squares_ + count_ * kNoise * kNoise;
  for (const double sum : sums_) contrast -= sum * sum / (2.0 * count_ / 3);
  return change_ / contrast;
}

absl::StatusOr<Thumbnail> Thumbnail::Of(const Image& picture) {
  const auto places_along = [](int side) {
    const auto step = static_cast<float>(StepOf(side));
    Places places;
    for (int i = 0; i < kSamplesPerSide; ++i) {
      places[i] = std::min<int>(std::lrint(static_cast<float>(i) * step + step / 2), side - 1);
    }
    return places;
  };
  return At(picture, places_along(picture.width()), places_along(picture.height()));
}

absl::StatusOr<Thumbnail> Thumbnail::OfSamples(const Image& samples) {
  Places places;
  std::iota(places.begin(), places.end(), 0);
  return At(samples, places, places);
}

absl::StatusOr<Thumbnail> Thumbnail::At(const Image& picture, const Places& across,
                                        const Places& down) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  const int channels = picture.channels();
  // Every sample is a miss in the cache, so they are all asked for at once.
  for (const int y : down) {
    for (const int x : across) __builtin_prefetch(rows[y] + x * channels, 0, 2);
  }
  Thumbnail thumbnail;
  for (int color = 0; color < 3; ++color) {
    std::array<int, kCells> sums = {};
    for (int y = 0; y < kSamplesPerSide; ++y) {
      const uint8_t* const row = rows[down[y]] + color % channels;
      for (int x = 0; x < kSamplesPerSide; ++x) {
        const uint8_t sample = thumbnail.samples_[y][x][color] = row[across[x] * channels];
        sums[y / kSamplesPerCellSide * kCellsPerSide + x / kSamplesPerCellSide] += sample;
      }
    }
    for (int cell = 0; cell < kCells; ++cell) {
      thumbnail.colors_[color][cell] =
          static_cast<float>(sums[cell]) / (kSamplesPerCellSide * kSamplesPerCellSide);
    }
  }
  return thumbnail;
}

std::vector<int> Thumbnail::CellsWithinBars(const Thumbnail& other) const {
  constexpr int kWidest = kCellsPerSide / 2 - 2;
  // The lines of cells from `first` on are `step` apart, and their own cells are `along` apart.
  const auto count_bars = [&](int first, int step, int along) {
    constexpr float kBlack = 6;
    for (int line = 0; line < kWidest; ++line) {
      for (int i = 0; i < 3 * kCellsPerSide; ++i) {
        const int color = i % 3, cell = first + line * step + i / 3 * along;
        if (std::max(colors_[color][cell], other.colors_[color][cell]) > kBlack) return line;
      }
    }
    return kWidest;
  };
  // Bars come in pairs.
  const int rows = std::min(count_bars(0, kCellsPerSide, 1),
                            count_bars(kCells - kCellsPerSide, -kCellsPerSide, 1));
  const int columns =
      std::min(count_bars(0, 1, kCellsPerSide), count_bars(kCellsPerSide - 1, -1, kCellsPerSide));
  // The next line may be partly a bar.
  const auto widen = [](int lines) { return lines > 0 && lines < kWidest ? lines + 1 : lines; };
  const int top = widen(rows), left = widen(columns);
  std::vector<int> cells;
  for (int y = top; y < kCellsPerSide - top; ++y) {
    for (int x = left; x < kCellsPerSide - left; ++x) cells.push_back(y * kCellsPerSide + x);
  }
  return cells;
}

float Thumbnail::MeanOf(int color, const std::vector<int>& cells) const {
  float sum = 0;
  for (const int cell : cells) sum += colors_[color][cell];
  return sum / static_cast<float>(cells.size());
}

float Thumbnail::ContrastOf(const std::vector<int>& cells) const {
  float sum = 0;
  for (int color = 0; color < 3; ++color) {
    const float mean = MeanOf(color, cells);
    for (const int cell : cells) {
      sum += (colors_[color][cell] - mean) * (colors_[color][cell] - mean);
    }
  }
  return std::sqrt(sum / static_cast<float>(3 * cells.size()));
}

Thumbnail::Change Thumbnail::ChangeFrom(const Thumbnail& other) const {
  const std::vector<int> cells = CellsWithinBars(other);
  return {LayoutChangeFrom(other, cells), ShareChangedFrom(other, cells)};
}

float Thumbnail::LayoutChangeFrom(const Thumbnail& other, const std::vector<int>& cells) const {
  float change = 0, contrast = 3 * static_cast<float>(cells.size()) * kNoise * kNoise;
  for (int color = 0; color < 3; ++color) {
    const float mean = MeanOf(color, cells), other_mean = other.MeanOf(color, cells);
    for (const int cell : cells) {
      const float a = colors_[color][cell] - mean, b = other.colors_[color][cell] - other_mean;
      change += (a - b) * (a - b);
      contrast += a * a + b * b;
    }
  }
  return change / contrast;
}

float Thumbnail::ShareChangedFrom(const Thumbnail& other, const std::vector<int>& cells) const {
  const float clear_change =
      std::clamp(0.15f * (ContrastOf(cells) + other.ContrastOf(cells)), kNoise, 16.0f);
  const auto has_changed = [&](int cell) {
    const auto differs = [&](int color) {
      return std::abs(colors_[color][cell] - other.colors_[color][cell]) > clear_change;
    };
    return differs(0) || differs(1) || differs(2);
  };
  return static_cast<float>(std::ranges::count_if(cells, has_changed)) /
         static_cast<float>(cells.size());
}

float Thumbnail::BlurredAt(int x, int y, int color) const {
  const auto at = [&](int across, int down) {
    constexpr int kLast = kSamplesPerSide - 1;
    return samples_[std::clamp(down, 0, kLast)][std::clamp(across, 0, kLast)][color];
  };
  return static_cast<float>(at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4;
}

double Thumbnail::ChangeIn(const mediapipe::NormalizedRect& region, const Thumbnail& earlier,
                           int right, int lower) const {
  const Run across = Run::Across(region), down = Run::Down(region);
  Unlikeness unlikeness;
  for (int y = down.first; y < down.end; ++y) {
    for (int x = across.first; x < across.end; ++x) {
      for (int color = 0; color < 3; ++color) {
        unlikeness.Add(color, earlier.BlurredAt(x, y, color),
                       BlurredAt(x + right, y + lower, color));
      }
    }
  }
  return unlikeness.value();
}

bool Thumbnail::StillShows(const Thumbnail& earlier,
                           const mediapipe::NormalizedRect& region) const {
  // In films, one person changes by up to 0.12 over three frames, and two differ by 0.38 or more.
  constexpr double kMostForOneSubject = 0.3;
  const int across = Run::Across(region).reach(), down = Run::Down(region).reach();
  for (int lower = -down; lower <= down; ++lower) {
    for (int right = -across; right <= across; ++right) {
      if (ChangeIn(region, earlier, right, lower) < kMostForOneSubject) return true;
    }
  }
  return false;
}

std::optional<Thumbnail::Color> Thumbnail::MeanAround(Vec2 center, Vec2 size) const {
  const bool is_inside = center.x >= 0 && center.x <= 1 && center.y >= 0 && center.y <= 1;
  if (!is_inside) return std::nullopt;
  const auto span = [](float middle, float extent) {
    const float half = std::fmax(extent * kSamplesPerSide / 2, 1);
    return std::pair(std::fmax(middle * kSamplesPerSide - half, 0.0f),
                     std::fmin(middle * kSamplesPerSide + half, 1.0f * kSamplesPerSide));
  };
  const auto [left, right] = span(center.x, size.x);
  const auto [top, bottom] = span(center.y, size.y);
  Color mean = {};
  for (int y = static_cast<int>(top); y < bottom; ++y) {
    const float of_row = (std::min(y + 1.0f, bottom) - std::max<float>(y, top)) / (bottom - top);
    for (int x = static_cast<int>(left); x < right; ++x) {
      const float share =
          of_row * (std::min(x + 1.0f, right) - std::max<float>(x, left)) / (right - left);
      for (int color = 0; color < 3; ++color) mean[color] += share * samples_[y][x][color];
    }
  }
  return mean;
}

bool Thumbnail::IsBlank() const { return ContrastOf(CellsWithinBars(*this)) < kNoise; }

}  // namespace weft::internal::image
