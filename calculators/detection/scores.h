// From the numbers that a model gives for its classes to their scores.

#ifndef WEFT_CALCULATORS_DETECTION_SCORES_H_
#define WEFT_CALCULATORS_DETECTION_SCORES_H_

#include <algorithm>
#include <cmath>
#include <span>

#include "weft/calculators/common/model_output.h"
#include "weft/models/metadata/metadata.h"

namespace weft::internal {

// The two spans may be the same. A NaN logit gives NaN, and does not affect the other results.
inline void Softmax(std::span<const float> logits, std::span<float> probabilities) {
  float largest = -INFINITY;
  for (const float logit : logits) largest = std::fmax(largest, logit);
  double sum = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    probabilities[i] = logits[i] == largest ? 1 : std::exp(logits[i] - largest);
    if (!std::isnan(probabilities[i])) sum += probabilities[i];
  }
  for (float& probability : probabilities) probability = static_cast<float>(probability / sum);
}

inline float Calibrated(const ScoreCalibration& calibration, int id, float score) {
  if (id < 0 || id >= std::ssize(calibration.sigmoids)) return calibration.default_score;
  const auto& sigmoid = calibration.sigmoids[id];
  if (!sigmoid || score < sigmoid->min_score.value_or(-INFINITY)) return calibration.default_score;
  const auto log = [](float x) { return std::log(std::max(x, 1e-16f)); };
  using enum ScoreCalibration::Transformation;
  if (calibration.transformation == kLog) score = log(score);
  if (calibration.transformation == kInverseLogistic) score = log(score) - log(1 - score);
  return sigmoid->scale * Sigmoid(sigmoid->slope * score + sigmoid->offset);
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_SCORES_H_
