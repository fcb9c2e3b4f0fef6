// Abseil's string_view, made to convert to and from std::string_view.
//
// For MediaPipe the two are one type, and its users mix them freely. Debian's Abseil has a class of
// its own, and a conversion can only be a member. So the members are added where that class says
// `using value_type = char;`. They are inline and hold no data, which leaves the ABI as it is.

#ifndef WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_H_
#define WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_H_

#pragma GCC system_header

#include "absl/base/config.h"

#if !defined(ABSL_OPTION_USE_STD_STRING_VIEW) || defined(ABSL_USES_STD_STRING_VIEW)
#include_next "absl/strings/string_view.h"
#else
#define WEFT_INTERNAL_ABSL_HAS_OWN_STRING_VIEW

// All that Abseil's header includes comes first, out of the macro's reach.
#include <algorithm>
#include <cassert>
#include <concepts>
#include <cstring>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>

#include "absl/base/internal/throw_delegate.h"
#include "absl/base/macros.h"
#include "absl/base/nullability.h"

// The templates take exact types, so that no call with a std::string or a literal turns ambiguous.
#define value_type                                                                         \
  value_type = char;                                                                       \
  template <std::same_as<std::string_view> Standard>                                       \
  constexpr string_view(Standard text) noexcept : string_view(text.data(), text.size()) {} \
  constexpr operator std::string_view() const noexcept { return {data(), size()}; }        \
  template <std::same_as<string_view> Self, std::same_as<std::string_view> Standard>       \
  friend constexpr bool operator==(Self a, Standard b) noexcept {                          \
    return a.compare(b) == 0;                                                              \
  }                                                                                        \
  using WeftEndOfAdditions
#include_next "absl/strings/string_view.h"
#undef value_type

#endif
#endif  // WEFT_COMPAT_ABSL_STRINGS_STRING_VIEW_H_
