// Small tools for writing kernel text, and the layout of values that it assumes.
//
// On a GPU a value's last axis is cut into *slices* of four lanes, each a float4. A *row* is one
// index of all the other axes. Lanes past the end of the last axis hold anything, even NaN, so
// whatever mixes lanes must mask them.

#ifndef WEFT_MODELS_GPU_TEXT_H_
#define WEFT_MODELS_GPU_TEXT_H_

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/formats/shapes/sizes.h"
#include "weft/models/network/operations.h"

namespace weft::internal::network {

inline int64_t SlicesOf(const Extents& extents) { return DivideUp(extents.back(), 4); }
inline int64_t RowsOf(const Extents& extents) { return Product(extents) / extents.back(); }
inline int64_t VectorsOf(const Extents& extents) { return RowsOf(extents) * SlicesOf(extents); }

// Integers become uints.
struct Expression {
  Expression(std::integral auto number)
      : text(std::to_string(static_cast<uint32_t>(number)) + "u") {}
  Expression(float number);
  Expression(std::string text) : text(std::move(text)) {}
  Expression(const char* text) : text(text) {}

  std::string text;
};

// Replaces each name, such as "$count", with its expression.
std::string Fill(std::string_view pattern,
                 std::initializer_list<std::pair<std::string_view, Expression>> terms);

// Runs `body` with the uint `index` from 0 to count - 1, in a loop that holds `copies` of it.
std::string Repeat(std::string_view index, int64_t count, int64_t copies, std::string_view body);

// A place in a value, as a uint expression for each axis. Each is safe to use as an operand.
struct At {
  // "i0", "i1" and so on: the parameters of a value's function.
  static At Parameters(const Extents& extents);
  static At InRow(const std::string& row, std::string last, const Extents& extents);

  const std::string& last() const { return axes.back(); }
  std::string Row(const Extents& extents) const;
  At With(size_t axis, std::string index) const;

  std::vector<std::string> axes;
  std::string row;  // If it is known without the axes.
};

// Runs `body` for each place of a window, with the uints `dy`, `dx` and `tap`. The text holds up to
// `copies` of it.
std::string ForEachTap(const Window& window, int64_t copies, std::string_view body);

// Within ForEachTap, what the window of the result's pixel `at` sees of a picture.
struct Tap {
  Tap(const Window& window, const Extents& picture, const At& at);

  // `read` where the tap is inside the picture, and `padding` elsewhere.
  std::string Or(const std::string& read, float padding) const;

  At at;               // Always inside, so that no load waits for a branch.
  std::string inside;  // A bool. Empty if the window never leaves the picture.
};

// `read`, a slice of a value of those extents, with `filler` in any lanes past the end.
std::string Masked(const std::string& read, const std::string& slice, const Extents& extents,
                   float filler);

// Defines the functions that Tap and Masked call.
extern const char kTextHelpers[];

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_TEXT_H_
