#include "weft/calculators/image/thumbnail.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::internal::image {
namespace {

constexpr float kNoise = 4;  // In levels. Two blank pictures differ by nothing else.

// The samples that a region covers along one side.
struct Run {
  static Run Around(float center, float extent) {
    constexpr int kShortest = 4;
    const auto at = [](float fraction) {
      const float within = std::fmin(std::fmax(fraction, 0.0f), 1.0f);
      return static_cast<int>(std::lrint(within * Thumbnail::kSamplesPerSide));
    };
    const int first = at(center - extent / 2), end = at(center + extent / 2);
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

std::array<Thumbnail::Axis, 2> Thumbnail::GridOf(const Box& part, Size picture) {
  const auto along = [](double from, double to, int side) {
    const double step = (to - from) * side / kSamplesPerSide;
    return Axis{from * side + step / 2, step};
  };
  return {along(part.left, part.right, picture.width),
          along(part.top, part.bottom, picture.height)};
}

absl::StatusOr<Thumbnail> Thumbnail::Of(const Image& picture, const Box& part) {
  const auto places_along = [](Axis axis, int side) {
    const auto first = static_cast<float>(axis.first), step = static_cast<float>(axis.step);
    Places places;
    for (int i = 0; i < kSamplesPerSide; ++i) {
      places[i] = std::clamp<int>(std::lrint(static_cast<float>(i) * step + first), 0, side - 1);
    }
    return places;
  };
  const auto [across, down] = GridOf(part, SizeOf(picture));
  return At(picture, places_along(across, picture.width()), places_along(down, picture.height()));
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

int Thumbnail::SampleAt(int x, int y, int color) const {
  constexpr int kLast = kSamplesPerSide - 1;
  return samples_[std::clamp(y, 0, kLast)][std::clamp(x, 0, kLast)][color];
}

float Thumbnail::BlurredAt(int x, int y, int color) const {
  const auto at = [&](int right, int lower) { return SampleAt(x + right, y + lower, color); };
  return static_cast<float>(at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1)) / 4;
}

double Thumbnail::ChangeIn(const mediapipe::NormalizedRect& region, const Thumbnail& earlier,
                           int right, int lower) const {
  const Run across = Run::Across(region), down = Run::Down(region);
  const double count = (across.end - across.first) * (down.end - down.first);
  double change = 0, contrast = 3 * count * kNoise * kNoise;
  for (int color = 0; color < 3; ++color) {
    double sum = 0;
    for (int y = down.first; y < down.end; ++y) {
      for (int x = across.first; x < across.end; ++x) {
        const float a = earlier.BlurredAt(x, y, color), b = BlurredAt(x + right, y + lower, color);
        change += (a - b) * (a - b);
        contrast += a * a + b * b;
        sum += a + b;
      }
    }
    contrast -= sum * sum / (2 * count);
  }
  return count > 0 ? change / contrast : 1;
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

bool Thumbnail::IsUnchangedIn(const mediapipe::NormalizedRect& region,
                              const Thumbnail& earlier) const {
  constexpr double kMostAtRest = 0.25;
  constexpr float kWidest = 1.0f / 6;  // The sides of a pose's region are background.
  mediapipe::NormalizedRect middle = region;
  middle.set_width(std::min(region.width() / 2, kWidest));
  middle.set_height(region.height() * 2 / 3);
  return ChangeIn(middle, earlier, 0, 0) < kMostAtRest;
}

std::array<float, 3> Thumbnail::MeanAround(Vec2 place) const {
  const auto x = static_cast<int>(place.x * kSamplesPerSide);
  const auto y = static_cast<int>(place.y * kSamplesPerSide);
  std::array<float, 3> mean;
  for (int color = 0; color < 3; ++color) {
    int sum = 0;
    for (int i = 0; i < 9; ++i) sum += SampleAt(x - 1 + i % 3, y - 1 + i / 3, color);
    mean[color] = static_cast<float>(sum) / 9;
  }
  return mean;
}

bool Thumbnail::IsBlank() const { return ContrastOf(CellsWithinBars(*this)) < kNoise; }

}  // namespace weft::internal::image
