// From YUV to RGB on the CPU. GPUs do the same sums in integers, and so get the same levels.

#ifndef WEFT_FORMATS_MEMORY_YUV_ROWS_H_
#define WEFT_FORMATS_MEMORY_YUV_ROWS_H_

#include <array>
#include <cstdint>

namespace weft::internal {

// Each term of a level is found in 32nds, and rounded down.
struct YuvWeights {
  // Half a level, and one more 32nd for what the terms lose.
  static constexpr int kRounding = 17;

  int black;                 // The luma.
  int gain;                  // Of the luma, times 2^14.
  std::array<int, 3> by_cb;  // For red, green and blue, times 2^13.
  std::array<int, 3> by_cr;
};

// The level of one colour, in the text of any kernel that has ints with these names.
inline constexpr char kYuvLevelText[] =
    "clamp((((luma - black) * gain >> 9) + ((cb - 128) * by_cb >> 8) + ((cr - 128) * by_cr >> 8) + "
    "17) >> 5, 0, 255)";

// A picture's planes in host memory.
struct YuvRows {
  struct Plane {
    const uint8_t* operator[](int64_t y) const { return samples + y * stride; }

    const uint8_t* samples;
    int64_t stride;
  };

  Plane luma, cb, cr;
  int chroma_step;  // 2 if Cb and Cr alternate, and otherwise 1.
  YuvWeights weights;
};

// Writes row `y` as dense RGB.
void YuvRowToRgb(const YuvRows& rows, int y, int width, uint8_t* rgb);

// For pixels that each have their own chroma. It gives four bytes for each, of which the last is
// undefined. All four arrays are used up to the next multiple of kYuvPixelsAtOnce.
inline constexpr int kYuvPixelsAtOnce = 32;
void YuvPixelsToRgbx(const uint8_t* luma, const uint8_t* cb, const uint8_t* cr,
                     const YuvWeights& weights, int count, uint8_t* rgbx);

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_YUV_ROWS_H_
