// Finding what a misspelt name was meant to be.

#ifndef WEFT_FRAMEWORK_SUPPORT_SUGGESTION_H_
#define WEFT_FRAMEWORK_SUPPORT_SUGGESTION_H_

#include <string>
#include <string_view>

namespace weft::internal {

// Keeps the nearest of the candidates that it is shown.
class Suggestion {
 public:
  explicit Suggestion(std::string_view name);

  void Consider(std::string_view candidate);
  // `; did you mean "x"?`, or nothing if no candidate was near.
  std::string Text() const;
  const std::string& nearest() const { return nearest_; }

 private:
  std::string_view name_;
  size_t distance_to_beat_;
  std::string nearest_;
};

// `; did you mean "x"?`, or nothing if `nearest` is empty.
std::string Suggest(const std::string& nearest);

// Empty if no candidate is near.
template <typename Names>
std::string Nearest(std::string_view name, const Names& candidates) {
  Suggestion suggestion(name);
  for (const auto& candidate : candidates) suggestion.Consider(candidate);
  return suggestion.nearest();
}

template <typename Names>
std::string DidYouMean(std::string_view name, const Names& candidates) {
  return Suggest(Nearest(name, candidates));
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_SUGGESTION_H_
