#include "weft/framework/support/suggestion.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace weft::internal {
namespace {

constexpr size_t kLongestComparedName = 256;

// What each kind of slip adds to a distance. An affix ranks between one edit and two.
constexpr size_t kEdit = 2;
constexpr size_t kAffix = 3;

// How many letters must be added, dropped, changed or swapped with the next, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<size_t> row(b.size() + 1), above(row), two_above(row);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// Words that most names share do not count, or "FooCalculator" would be near "MuxCalculator".
size_t MostEdits(std::string_view name) {
  const size_t letters =
      absl::StrReplaceAll(std::string(name),
                          {{"Calculator", ""}, {"Module", ""}, {"Options", ""}, {".ext", ""}})
          .size();
  return std::min<size_t>((letters + 1) / 3, 4);
}

}  // namespace

Suggestion::Suggestion(std::string_view name)
    : name_(name), distance_to_beat_(kEdit * (MostEdits(name) + 1)) {}

void Suggestion::Consider(std::string_view candidate) {
  if (candidate.empty() || std::max(candidate.size(), name_.size()) > kLongestComparedName) return;
  size_t distance = kEdit * EditDistance(name_, candidate);
  // A forgotten suffix or a needless prefix, as in "Gate" and "mediapipe.GateCalculator".
  if (std::min(name_.size(), candidate.size()) >= 4 &&
      (absl::StartsWithIgnoreCase(std::string(candidate), std::string(name_)) ||
       name_.ends_with(candidate))) {
    distance = std::min(distance, kAffix);
  }
  if (distance >= distance_to_beat_) return;
  distance_to_beat_ = distance;
  nearest_ = candidate;
}

std::string Suggestion::Text() const { return Suggest(nearest_); }

std::string Suggest(const std::string& nearest) {
  return nearest.empty() ? "" : "; did you mean \"" + nearest + "\"?";
}

}  // namespace weft::internal
