// The inner loops of the image ops on the CPU, each built for several instruction sets.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_ROWS_H_
#define WEFT_CALCULATORS_IMAGE_OPS_ROWS_H_

#include <array>
#include <cstdint>
#include <vector>

namespace weft::internal::image {

// A scratch row is one that may be read and written this many elements past its end.
inline constexpr int kRowSlack = 16;

template <typename T>
std::vector<T> ScratchRow(int64_t count, T value = {}) {
  return std::vector<T>(count + kRowSlack, value);
}

// One scratch row for each channel.
using Planes = std::array<uint8_t*, 4>;

void SplitRow(const uint8_t* pixels, int channels, int width, const Planes& planes);
void JoinRow(const Planes& planes, int channels, int width, uint8_t* pixels);

// How little a mask's value n can be trusted is 1 - min(1, p(x)), where x = (n - 0.5)^2 and p has
// these coefficients, from that of x upwards.
inline constexpr std::array<float, 5> kCertainty = {5.68842f, -0.748699f, -57.8051f, 291.309f,
                                                    -624.717f};
// Moves each value towards the previous one, by `ratio` times that. None is a scratch row.
void SteadyRow(const float* mask, const float* previous, float ratio, int count, float* out);

// The rest work on scratch rows, unless they say otherwise.

void LumaRow(const Planes& rgb, const std::array<float, 3>& weights, int width, uint8_t* luma);
// Rounds each of the two products before adding them.
void BlendRow(const uint8_t* from, const uint8_t* to, const float* weight, int width, uint8_t* out);
// Multiplies each weight by the pixel's luma, as a fraction.
void DimRow(const Planes& rgb, const std::array<float, 3>& weights, int width, float* weight);
// The three rows start one pixel to the left of `out`, and end one to its right.
void SobelRow(const uint8_t* above, const uint8_t* row, const uint8_t* below, int width,
              uint8_t* out);

// Each element of a row as a weighted sum of another row's. For each term of that sum, `index` and
// `weight` have a scratch row, whose slack repeats its last index.
struct RowTaps {
  std::vector<int32_t> index;
  std::vector<float> weight;
  bool is_stretch = false;  // There are two terms, and their indices rise by 0 or 1 at a time.
};
void GatherRow(const float* in, const RowTaps& taps, int count, float* out);
// out = a * a_weight + b * b_weight, on rows of any kind. `out` may be `a`.
void SumRows(const float* a, float a_weight, const float* b, float b_weight, int count, float* out);
void SigmoidRow(float* row, int count);

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_ROWS_H_
