#include "weft/calculators/landmark/filters.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace weft::internal {

float LowPassFilter::Apply(float value, float share) {
  result_ = result_ ? static_cast<float>(share * value + (1.0 - share) * *result_) : value;
  return *result_;
}

float VelocityFilter::Apply(const Options& options, Sample sample) {
  const std::optional<Sample> last = std::exchange(last_, sample);
  if (!last) return value_.Apply(sample.value, 1);

  // Steps from before a pause do not count: the window spans its frames at 30 a second.
  const double most_micros = (options.window_size() + 1.0) * 33333.333;
  const Step step = {sample.value * sample.scale - last->value * last->scale,
                     sample.micros - last->micros};
  Step total = step;
  for (const Step& earlier : steps_) {
    if (static_cast<double>(total.micros + earlier.micros) > most_micros) break;
    total = {total.distance + earlier.distance, total.micros + earlier.micros};
  }
  steps_.insert(steps_.begin(), step);
  if (std::ssize(steps_) > options.window_size()) steps_.pop_back();

  const auto speed = static_cast<float>(std::abs(total.distance) / (total.micros * 1e-6));
  return value_.Apply(sample.value, 1 - 1 / (1 + options.velocity_scale() * speed));
}

float OneEuroFilter::Apply(const Options& options, Sample sample) {
  const std::optional<Sample> last = std::exchange(last_, sample);
  // MediaPipe takes timestamp 0 for no time at all.
  const double rate = last && last->micros != 0
                          ? 1e6 / static_cast<double>(sample.micros - last->micros)
                          : options.frequency();
  const auto share = [rate](double cutoff) {
    return static_cast<float>(1 / (1 + rate / (2 * std::numbers::pi * cutoff)));
  };
  const double raw_speed = last ? (double{sample.value} - last->value) * sample.scale * rate : 0;
  const double speed =
      speed_.Apply(static_cast<float>(raw_speed), share(options.derivate_cutoff()));
  return value_.Apply(sample.value, share(options.min_cutoff() + options.beta() * std::abs(speed)));
}

}  // namespace weft::internal
