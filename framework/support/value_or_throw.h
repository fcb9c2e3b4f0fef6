// For the few calls that cannot return a status, and for tests.

#ifndef WEFT_FRAMEWORK_SUPPORT_VALUE_OR_THROW_H_
#define WEFT_FRAMEWORK_SUPPORT_VALUE_OR_THROW_H_

#include <utility>

#include "weft/framework/status.h"

namespace weft::internal {

inline void ThrowIfError(const absl::Status& status) {
  if (!status.ok()) throw StatusError(status);
}

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  if (!result.ok()) throw StatusError(std::move(result).status());
  return *std::move(result);
}

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_VALUE_OR_THROW_H_
