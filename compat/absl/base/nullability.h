// Notes on whether a pointer may be null. They change nothing.

#ifndef WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
#define WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_

#if __has_include_next("absl/base/nullability.h")
#pragma GCC system_header
#include_next "absl/base/nullability.h"
#endif

// Abseil had these templates only for some years, and then the macros.
#if !__has_include("absl/base/internal/nullability_impl.h") && \
                   !__has_include("absl/base/internal/nullability_deprecated.h")

namespace absl {

template <typename T>
using Nonnull = T;
template <typename T>
using Nullable = T;
template <typename T>
using NullabilityUnknown = T;

}  // namespace absl

#endif

#ifndef absl_nonnull
#define absl_nonnull
#define absl_nullable
#define absl_nullability_unknown
#endif

#endif  // WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
