#include "weft/models/gpu/text.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace weft::internal::network {

const char kTextHelpers[] = R"(
WEFT_INLINE float4 pick(bool wanted, float4 v, float other) { return wanted ? v : splat4(other); }
WEFT_INLINE float4 first_lanes(float4 v, uint count, float other) {
  return make_float4(v.x, count > 1u ? v.y : other, count > 2u ? v.z : other,
                     count > 3u ? v.w : other);
}
)";

Expression::Expression(float number)
    : text(std::isnormal(number) || number == 0
               ? absl::StrFormat("(%.8ef)", number)
               : absl::StrCat("as_float(", std::bit_cast<uint32_t>(number), "u)")) {}

std::string Fill(std::string_view pattern,
                 std::initializer_list<std::pair<std::string_view, Expression>> terms) {
  const auto view = [](std::string_view text) {
    return absl::string_view(text.data(), text.size());
  };
  std::vector<std::pair<absl::string_view, absl::string_view>> replacements;
  for (const auto& [name, term] : terms) replacements.emplace_back(view(name), term.text);
  return absl::StrReplaceAll(view(pattern), replacements);
}

std::string Repeat(std::string_view index, int64_t count, int64_t copies, std::string_view body) {
  // As few turns as `copies` allows, of equal length.
  const int64_t turns = DivideUp(count, std::max<int64_t>(copies, 1));
  const int64_t length = count / turns, looped = turns > 1 ? count / length * length : 0;
  const std::string name(index), start = name + "_start";
  const auto copy_at = [&](const std::string& value) {
    return absl::StrCat("{ uint ", name, " = ", value, ";\n", std::string(body), "}\n");
  };
  std::string text;
  if (looped > 0) {
    text = Fill("rolled_for (uint $start = 0u; $start < $end; $start += $length) {\n",
                {{"$start", start}, {"$end", looped}, {"$length", length}});
    for (int64_t i = 0; i < length; ++i) text += copy_at(start + " + " + Expression(i).text);
    text += "}\n";
  }
  for (int64_t i = looped; i < count; ++i) text += copy_at(Expression(i).text);
  return text;
}

At At::Parameters(const Extents& extents) {
  At at;
  for (size_t axis = 0; axis < extents.size(); ++axis) at.axes.push_back(absl::StrCat("i", axis));
  return at;
}

At At::InRow(const std::string& row, std::string last, const Extents& extents) {
  At at = {.row = row};
  const int64_t rows = RowsOf(extents);
  int64_t within = rows;
  for (const int64_t extent : std::span(extents).first(extents.size() - 1)) {
    std::string index = row;
    const bool is_outermost = within == rows;
    within /= extent;
    if (within > 1) absl::StrAppend(&index, " / ", within, "u");
    if (!is_outermost) absl::StrAppend(&index, " % ", extent, "u");
    at.axes.push_back(extent == 1 ? "0u" : "(" + index + ")");
  }
  at.axes.push_back(std::move(last));
  return at;
}

std::string At::Row(const Extents& extents) const {
  if (!row.empty()) return row;
  std::string flat;
  for (size_t axis = 0; axis + 1 < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    flat = flat.empty() ? axes[axis]
                        : absl::StrCat("(", flat, " * ", extents[axis], "u + ", axes[axis], ")");
  }
  return flat.empty() ? "0u" : flat;
}

At At::With(size_t axis, std::string index) const {
  At changed = {axes, axis + 1 == axes.size() ? row : ""};
  changed.axes[axis] = std::move(index);
  return changed;
}

std::string ForEachTap(const Window& window, int64_t copies, std::string_view body) {
  const int64_t width = window[1].size;
  const std::string numbered =
      absl::StrCat("uint tap = dy * ", width, "u + dx;\n", std::string(body));
  return Repeat("dy", window[0].size, copies / width, Repeat("dx", width, copies, numbered));
}

Tap::Tap(const Window& window, const Extents& picture, const At& at) : at(at) {
  for (size_t axis = 1; const Sweep& sweep : window) {
    // An index before the picture wraps round to one after it.
    std::string index =
        Fill("($i * $stride + $step * $dilation - $before)", {{"$i", at.axes[axis]},
                                                              {"$stride", sweep.stride},
                                                              {"$step", axis == 1 ? "dy" : "dx"},
                                                              {"$dilation", sweep.dilation},
                                                              {"$before", sweep.before}});
    if (sweep.before > 0 || sweep.after > 0) {
      absl::StrAppend(&inside, inside.empty() ? "" : " && ", index, " < ", picture[axis], "u");
      index = absl::StrCat("min(", index, ", ", picture[axis] - 1, "u)");
    }
    if (sweep != Sweep()) this->at = this->at.With(axis, index);
    ++axis;
  }
}

std::string Tap::Or(const std::string& read, float padding) const {
  if (inside.empty()) return read;
  return absl::StrCat("pick(", inside, ", ", read, ", ", Expression(padding).text, ")");
}

std::string Masked(const std::string& read, const std::string& slice, const Extents& extents,
                   float filler) {
  if (extents.back() % 4 == 0) return read;
  return Fill(
      "first_lanes($read, $lanes - 4u * $slice, $filler)",
      {{"$read", read}, {"$lanes", extents.back()}, {"$slice", slice}, {"$filler", filler}});
}

}  // namespace weft::internal::network
