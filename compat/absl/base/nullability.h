// Notes on whether a pointer may be null. They change nothing.

#ifndef WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
#define WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_

#if __has_include_next("absl/base/nullability.h")
#include_next "absl/base/nullability.h"
#else

namespace absl {

template <typename T>
using Nonnull = T;
template <typename T>
using Nullable = T;
template <typename T>
using NullabilityUnknown = T;

}  // namespace absl

#endif

// Abseil gained these after the templates.
#ifndef absl_nonnull
#define absl_nonnull
#define absl_nullable
#define absl_nullability_unknown
#endif

#endif  // WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
