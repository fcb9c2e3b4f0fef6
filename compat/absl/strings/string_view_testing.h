// Makes GoogleTest treat absl::string_view, and so a status's message, as text.

#ifndef WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_TESTING_H_
#define WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_TESTING_H_

#include <ostream>
#include <string>

#include "absl/strings/string_view.h"
#include "gmock/gmock.h"

#ifdef WEFT_INTERNAL_ABSL_HAS_OWN_STRING_VIEW

namespace absl {
ABSL_NAMESPACE_BEGIN

inline void PrintTo(string_view text, std::ostream* out) {
  *out << ::testing::PrintToString(std::string(text));
}

ABSL_NAMESPACE_END
}  // namespace absl

// These three convert what they match to a std::string implicitly, which a view does not allow.
namespace testing::internal {

template <>
template <>
inline bool StartsWithMatcher<std::string>::MatchAndExplain(const absl::string_view& text,
                                                            MatchResultListener* listener) const {
  return MatchAndExplain(std::string(text), listener);
}

template <>
template <>
inline bool EndsWithMatcher<std::string>::MatchAndExplain(const absl::string_view& text,
                                                          MatchResultListener* listener) const {
  return MatchAndExplain(std::string(text), listener);
}

template <>
inline bool MatchesRegexMatcher::MatchAndExplain(const absl::string_view& text,
                                                 MatchResultListener* listener) const {
  return MatchAndExplain(std::string(text), listener);
}

}  // namespace testing::internal

#endif
#endif  // WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_TESTING_H_
