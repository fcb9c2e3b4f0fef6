// Notes on whether a pointer may be null. They change nothing.

#ifndef WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
#define WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_

#define absl_nonnull
#define absl_nullable
#define absl_nullability_unknown

namespace absl {

template <typename T>
using Nonnull = T;
template <typename T>
using Nullable = T;
template <typename T>
using NullabilityUnknown = T;

}  // namespace absl

#endif  // WEFT_COMPAT_ABSL_BASE_NULLABILITY_H_
