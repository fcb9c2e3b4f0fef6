#include "weft/gpu/element/addressing.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "weft/formats/memory/packing.h"

namespace weft::internal {

Addressing::Addressing(std::string prefix, int rank, const Layout& layout)
    : prefix_(std::move(prefix)), rank_(rank), layout_(layout) {
  if (rank < 3) {
    batch_axes_ = std::min(rank, 1);
    if (rank == 2) c_ = 1;
    return;
  }
  const bool planar = layout.axes == Layout::Axes::kNchw;
  batch_axes_ = rank - 3;
  h_ = planar ? rank - 2 : rank - 3;
  w_ = h_ + 1;
  c_ = planar ? rank - 3 : rank - 1;
}

std::string Addressing::Position(int axis) { return absl::StrCat("weft_p", axis); }

std::string Addressing::Size(int axis) const { return absl::StrCat(prefix_, "_size", axis); }

std::string Addressing::Offset() const {
  if (layout_.kind == Layout::Kind::kDense) return Join(Axes(rank_));
  const std::string channel = Axis(c_).value;
  const int64_t tiles = layout_.tile_x * layout_.tile_y;
  Digits digits =
      TexelDigits({Join(Axes(batch_axes_)), Axis(h_).value, Axis(w_).value,
                   absl::Substitute("$0 / $1u", channel, 4 * tiles),
                   absl::Substitute("$0 / $1u % $2u", channel, 4 * layout_.tile_x, layout_.tile_y),
                   absl::Substitute("$0 / 4u % $1u", channel, layout_.tile_x)});
  digits.push_back({channel + " % 4u", "4u"});
  return Join(digits);
}

std::string Addressing::FirstLane() const {
  if (layout_.kind == Layout::Kind::kDense) {
    return absl::Substitute("$0uint weft_first = weft_texel * 4u;\nuint weft_end = $1;\n",
                            Split("weft_texel * 4u", Axes(rank_)), Volume(Axes(rank_)));
  }
  const Digits digits = TexelDigits({"weft_n", "weft_h", "weft_w", "weft_g", "weft_y", "weft_x"});
  std::string text = Split("weft_texel", digits) + Split("weft_n", Axes(batch_axes_));
  absl::SubstituteAndAppend(&text,
                            R"(uint weft_first = ((weft_g * $0u + weft_y) * $1u + weft_x) * 4u;
uint weft_end = weft_texel < $2 ? $3 : 0u;
)",
                            layout_.tile_y, layout_.tile_x, Volume(digits), Axis(c_).extent);
  for (const auto& [axis, value] : {std::pair(h_, "weft_h"), {w_, "weft_w"}, {c_, "weft_first"}}) {
    if (axis >= 0) absl::SubstituteAndAppend(&text, "uint $0 = $1;\n", Position(axis), value);
  }
  return text;
}

std::string Addressing::NextLane() const {
  if (layout_.kind != Layout::Kind::kDense) return c_ >= 0 ? "++" + Position(c_) + ";\n" : "";
  std::string carry;
  for (int axis = 0; axis < rank_; ++axis) {
    carry =
        absl::Substitute("if (++$0 == $1) { $0 = 0u; $2 }\n", Position(axis), Size(axis), carry);
  }
  return carry;
}

std::string Addressing::Join(const Digits& digits) {
  std::string number = "0u";
  for (const Digit& digit : digits)
    number = absl::Substitute("($0 * $1 + $2)", number, digit.extent, digit.value);
  return number;
}

std::string Addressing::Volume(const Digits& digits) {
  std::string volume = "(1u";
  for (const Digit& digit : digits) absl::StrAppend(&volume, " * ", digit.extent);
  return volume + ")";
}

// Declares each digit's value as a variable.
std::string Addressing::Split(const std::string& number, const Digits& digits) {
  if (digits.empty()) return "";
  const std::string& rest = digits.front().value;
  std::string text = absl::Substitute("uint $0 = $1;\n", rest, number);
  for (size_t i = digits.size() - 1; i > 0; --i) {
    absl::SubstituteAndAppend(&text, "uint $1 = $0 % $2;\n$0 /= $2;\n", rest, digits[i].value,
                              digits[i].extent);
  }
  return text;
}

Addressing::Digits Addressing::Axes(int count) const {
  Digits digits;
  for (int axis = 0; axis < count; ++axis) digits.push_back(Axis(axis));
  return digits;
}

Addressing::Digit Addressing::Axis(int axis) const {
  return axis >= 0 ? Digit{Position(axis), Size(axis)} : Digit{"0u", "1u"};
}

Addressing::Digits Addressing::TexelDigits(const std::array<std::string, 6>& values) const {
  const int64_t channels_per_texture = 4 * layout_.tile_x * layout_.tile_y;
  const std::string extents[] = {
      Volume(Axes(batch_axes_)),
      Axis(h_).extent,
      Axis(w_).extent,
      absl::Substitute("(($0 - 1u) / $1u + 1u)", Axis(c_).extent, channels_per_texture),
      absl::StrCat(layout_.tile_y, "u"),
      absl::StrCat(layout_.tile_x, "u")};
  Digits digits;
  for (const int axis : TexelOrder(layout_.kind)) digits.push_back({values[axis], extents[axis]});
  return digits;
}

}  // namespace weft::internal
