#include "weft/calculators/image/thumbnail.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {
namespace {

constexpr float kNoise = 4;  // In levels. Two blank pictures differ by nothing else.

}  // namespace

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
  for (int color = 0; Cells & cells : thumbnail.colors_) {
    const int channel = color++ % channels;
    std::array<int, kCells> sums = {};
    for (int y = 0; y < kSamplesPerSide; ++y) {
      const uint8_t* const row = rows[down[y]] + channel;
      for (int x = 0; x < kSamplesPerSide; ++x) {
        sums[y / kSamplesPerCellSide * kCellsPerSide + x / kSamplesPerCellSide] +=
            row[across[x] * channels];
      }
    }
    for (int cell = 0; cell < kCells; ++cell) {
      cells[cell] = static_cast<float>(sums[cell]) / (kSamplesPerCellSide * kSamplesPerCellSide);
    }
  }
  return thumbnail;
}

std::vector<int> Thumbnail::CellsWithinBars(const Thumbnail& other) const {
  // The lines of cells from `first` on are `step` apart, and their own cells are `along` apart.
  const auto count_bars = [&](int first, int step, int along) {
    constexpr float kBlack = 6;
    constexpr int kWidest = kCellsPerSide / 2 - 2;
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
  const int top = rows + (rows > 0 && rows < 4), left = columns + (columns > 0 && columns < 4);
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
    for (const int cell : cells)
      sum += (colors_[color][cell] - mean) * (colors_[color][cell] - mean);
  }
  return std::sqrt(sum / static_cast<float>(3 * cells.size()));
}

float Thumbnail::DifferenceFrom(const Thumbnail& other) const {
  const std::vector<int> cells = CellsWithinBars(other);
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

float Thumbnail::ShareChangedFrom(const Thumbnail& other) const {
  const std::vector<int> cells = CellsWithinBars(other);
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

bool Thumbnail::IsBlank() const { return ContrastOf(CellsWithinBars(*this)) < kNoise; }

}  // namespace weft::internal::image
