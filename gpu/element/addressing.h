// Kernel text that relates a tensor's indices to its places in memory, for any shape of one rank.

#ifndef WEFT_GPU_ELEMENT_ADDRESSING_H_
#define WEFT_GPU_ELEMENT_ADDRESSING_H_

#include <array>
#include <string>
#include <vector>

#include "weft/formats/layout.h"

namespace weft::internal {

// The text is in uints: `weft_pA` is the index on axis A, and `PREFIX_sizeA` its extent.
class Addressing {
 public:
  // The layout has no row stride.
  Addressing(std::string prefix, int rank, const Layout& layout);

  static std::string Position(int axis);
  std::string Size(int axis) const;

  // An expression for the place of the element at the position.
  std::string Offset() const;

  // Statements that declare the position of the first lane of `weft_texel`. Lane k is an element if
  // `weft_first + k < weft_end`.
  std::string FirstLane() const;
  // Statements that move the position to the next lane.
  std::string NextLane() const;

 private:
  // A number in mixed radix, outermost digit first.
  struct Digit {
    std::string value;
    std::string extent;
  };
  using Digits = std::vector<Digit>;

  static std::string Join(const Digits& digits);
  static std::string Volume(const Digits& digits);
  static std::string Split(const std::string& number, const Digits& digits);

  Digits Axes(int count) const;
  Digit Axis(int axis) const;
  // In the order of memory, given the values of n, h, w, texture, tile_y and tile_x.
  Digits TexelDigits(const std::array<std::string, 6>& values) const;

  const std::string prefix_;
  const int rank_;
  const Layout layout_;
  // As a sliced layout sees them. -1 is an axis that the tensor lacks.
  int batch_axes_ = 0;
  int h_ = -1;
  int w_ = -1;
  int c_ = -1;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_ADDRESSING_H_
