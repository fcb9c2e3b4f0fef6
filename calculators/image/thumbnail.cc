#include "weft/calculators/image/thumbnail.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "weft/calculators/image/ops/op.h"

namespace weft::internal::image {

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

float Thumbnail::DifferenceFrom(const Thumbnail& other) const {
  constexpr float kNoise = 4;  // In levels. Two blank pictures differ by nothing else.
  const auto mean_of = [](const Cells& all) {
    return std::reduce(all.begin(), all.end()) / kCells;
  };
  float change = 0, contrast = 3 * kCells * kNoise * kNoise;
  for (int color = 0; color < 3; ++color) {
    const float mean = mean_of(colors_[color]), other_mean = mean_of(other.colors_[color]);
    for (int cell = 0; cell < kCells; ++cell) {
      const float a = colors_[color][cell] - mean, b = other.colors_[color][cell] - other_mean;
      change += (a - b) * (a - b);
      contrast += a * a + b * b;
    }
  }
  return change / contrast;
}

float Thumbnail::ShareChangedFrom(const Thumbnail& other) const {
  constexpr float kClearChange = 16;  // In levels.
  int changed = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    const auto differs = [&](int color) {
      return std::abs(colors_[color][cell] - other.colors_[color][cell]) > kClearChange;
    };
    changed += differs(0) || differs(1) || differs(2);
  }
  return static_cast<float>(changed) / kCells;
}

}  // namespace weft::internal::image
