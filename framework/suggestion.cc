#include "weft/framework/suggestion.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"

namespace weft::internal {
namespace {

constexpr size_t kLongestComparedName = 256;

// Levenshtein's distance, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(from) == absl::ascii_tolower(b[j - 1]);
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

Suggestion::Suggestion(std::string_view name)
    : name_(name), distance_to_beat_(std::min<size_t>((name.size() + 1) / 3, 4) + 1) {}

void Suggestion::Consider(std::string_view candidate) {
  if (candidate.empty() || std::max(candidate.size(), name_.size()) > kLongestComparedName) return;
  size_t distance = EditDistance(name_, candidate);
  // A forgotten suffix or a needless prefix, as in "Gate" and "mediapipe.GateCalculator".
  if (std::min(name_.size(), candidate.size()) >= 4 &&
      (candidate.starts_with(name_) || name_.ends_with(candidate))) {
    distance = std::min<size_t>(distance, 1);
  }
  if (distance >= distance_to_beat_) return;
  distance_to_beat_ = distance;
  nearest_ = candidate;
}

std::string Suggestion::Text() const {
  return nearest_.empty() ? "" : "; did you mean \"" + nearest_ + "\"?";
}

}  // namespace weft::internal
