#include "weft/calculators/tracking/look.h"

#include <algorithm>
#include <cmath>

namespace weft::internal {
namespace {

// Counts one more frame, and gives its weight in a mean of the recent ones.
float WeightOfNext(float& frames) {
  constexpr float kRememberedFrames = 6;
  frames = std::min(frames + 1, kRememberedFrames);
  return 1 / frames;
}

}  // namespace

Look::Look(std::span<const std::optional<Color>> colors, float rightness)
    : spots_(colors.size()), rightness_(rightness), frames_(1) {
  constexpr float kGlare = 64;  // Added to each level, or noise in the dark would count most.
  for (size_t i = 0; i < colors.size(); ++i) {
    if (!colors[i]) continue;
    spots_[i].frames = 1;
    for (int c = 0; c < 3; ++c) spots_[i].logarithm[c] = std::log((*colors[i])[c] + kGlare);
  }
}

void Look::Learn(const Look& later) {
  rightness_ = std::lerp(rightness_, later.rightness_, WeightOfNext(frames_));
  spots_.resize(later.spots_.size());
  for (size_t i = 0; i < spots_.size(); ++i) {
    if (later.spots_[i].frames == 0) continue;
    const float weight = WeightOfNext(spots_[i].frames);
    Color& mean = spots_[i].logarithm;
    for (int c = 0; c < 3; ++c) mean[c] = std::lerp(mean[c], later.spots_[i].logarithm[c], weight);
  }
}

float Look::ChangeTo(const Look& other) const {
  constexpr float kWeightOfLight = 0.3f;
  std::vector<float> gains;  // In brightness.
  float change = 0;
  for (size_t i = 0; i < std::min(spots_.size(), other.spots_.size()); ++i) {
    if (spots_[i].frames == 0 || other.spots_[i].frames == 0) continue;
    Color gain;
    for (int c = 0; c < 3; ++c) gain[c] = other.spots_[i].logarithm[c] - spots_[i].logarithm[c];
    gains.push_back((gain[0] + gain[1] + gain[2]) / 3);
    for (const float of_channel : gain) change += std::abs(of_channel - gains.back());
  }
  if (gains.empty()) return 0;
  const auto median = gains.begin() + std::ssize(gains) / 2;
  std::ranges::nth_element(gains, median);
  for (const float gain : gains) change += std::abs(gain - *median);
  return change / static_cast<float>(gains.size()) + kWeightOfLight * std::abs(*median);
}

bool Look::IsOppositeHand(const Look& other) const {
  constexpr float kClear = 0.5f;
  return rightness_ * other.rightness_ < -kClear;
}

}  // namespace weft::internal
