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

using Colors = std::vector<Look::Color>;

// Restates the colours as logarithms of their ratios to the mean level, which it returns.
float TakeLogarithms(Colors& colors) {
  constexpr float kNoise = 8;     // In levels.
  constexpr float kGlare = 0.5f;  // Without it, the darkest spots would count most.
  float sum = 0;
  for (const Look::Color& color : colors) sum += color[0] + color[1] + color[2];
  const float level = sum / static_cast<float>(3 * colors.size()) + kNoise;
  for (Look::Color& color : colors) {
    for (float& channel : color) channel = std::log((channel + kNoise) / level + kGlare);
  }
  return level;
}

bool IsGrey(const Colors& colors) {
  constexpr float kMostTint = 4;  // In levels.
  return std::ranges::all_of(colors, [](const Look::Color& color) {
    return std::ranges::max(color) - std::ranges::min(color) < kMostTint;
  });
}

Look::Color MeanOf(const Colors& colors) {
  Look::Color mean = {};
  for (const Look::Color& color : colors) {
    for (int c = 0; c < 3; ++c) mean[c] += color[c] / static_cast<float>(colors.size());
  }
  return mean;
}

// The mean distance from `center`, in brightness and in hue together.
float SpreadAbout(const Look::Color& center, const Colors& colors) {
  float sum = 0;
  for (Look::Color color : colors) {
    for (int c = 0; c < 3; ++c) color[c] -= center[c];
    const float brightness = (color[0] + color[1] + color[2]) / 3;
    sum += std::abs(brightness);
    for (const float channel : color) sum += std::abs(channel - brightness);
  }
  return sum / static_cast<float>(colors.size());
}

float SpreadOf(const Colors& colors) { return SpreadAbout(MeanOf(colors), colors); }

}  // namespace

Look::Look(std::span<const std::optional<Color>> colors, float rightness)
    : spots_(colors.size()), rightness_(rightness), frames_(1) {
  for (size_t i = 0; i < colors.size(); ++i) {
    if (colors[i]) spots_[i] = {*colors[i], 1};
  }
}

void Look::Learn(const Look& later) {
  rightness_ = std::lerp(rightness_, later.rightness_, WeightOfNext(frames_));
  spots_.resize(later.spots_.size());
  for (size_t i = 0; i < spots_.size(); ++i) {
    if (later.spots_[i].frames == 0) continue;
    const float weight = WeightOfNext(spots_[i].frames);
    Color& mean = spots_[i].color;
    for (int c = 0; c < 3; ++c) mean[c] = std::lerp(mean[c], later.spots_[i].color[c], weight);
  }
}

std::optional<Look::Change> Look::ChangeTo(const Look& other) const {
  constexpr size_t kFewestSpots = 4;
  constexpr float kWeightOfLevel = 0.15f;
  Colors before, after;
  for (size_t i = 0; i < std::min(spots_.size(), other.spots_.size()); ++i) {
    if (spots_[i].frames == 0 || other.spots_[i].frames == 0) continue;
    before.push_back(spots_[i].color);
    after.push_back(other.spots_[i].color);
  }
  if (before.size() < kFewestSpots) return std::nullopt;
  // It keeps a plain subject from being judged by its noise, most of which is in the hue.
  const float least_scale = IsGrey(before) && IsGrey(after) ? 0.12f : 0.33f;
  const float of_level = std::abs(std::log(TakeLogarithms(after) / TakeLogarithms(before)));
  const float scale = least_scale + 1.3f * (SpreadOf(before) + SpreadOf(after));
  for (size_t i = 0; i < after.size(); ++i) {
    for (int c = 0; c < 3; ++c) after[i][c] -= before[i][c];
  }
  return Change{(SpreadAbout({}, after) + kWeightOfLevel * of_level) / scale,
                SpreadOf(after) / scale};
}

bool Look::IsOppositeHand(const Look& other) const {
  constexpr float kClear = 0.5f;
  return rightness_ * other.rightness_ < -kClear;
}

}  // namespace weft::internal
