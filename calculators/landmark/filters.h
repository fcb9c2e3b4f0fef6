// Filters that smooth one value over time. Each passes its first sample unchanged.

#ifndef WEFT_CALCULATORS_LANDMARK_FILTERS_H_
#define WEFT_CALCULATORS_LANDMARK_FILTERS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "mediapipe/calculators/util/landmarks_smoothing_calculator.pb.h"

namespace weft::internal {

class LowPassFilter {
 public:
  // `share` is the new value's, from 0 to 1.
  float Apply(float value, float share);

 private:
  std::optional<float> result_;
};

struct Sample {
  float value;
  float scale;     // From its units to those in which speeds are judged.
  int64_t micros;  // Later than the sample before.
};

// The faster a value has moved over the last few samples, the less it is smoothed.
class VelocityFilter {
 public:
  using Options = mediapipe::LandmarksSmoothingCalculatorOptions::VelocityFilter;

  float Apply(const Options& options, Sample sample);

 private:
  struct Step {
    float distance;
    int64_t micros;
  };

  std::optional<Sample> last_;
  std::vector<Step> steps_;  // The newest is first.
  LowPassFilter value_;
};

// The 1 euro filter of Casiez, Roussel and Vogel: a low pass whose cutoff rises with speed.
class OneEuroFilter {
 public:
  using Options = mediapipe::LandmarksSmoothingCalculatorOptions::OneEuroFilter;

  float Apply(const Options& options, Sample sample);

 private:
  std::optional<Sample> last_;
  LowPassFilter value_;
  LowPassFilter speed_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_LANDMARK_FILTERS_H_
