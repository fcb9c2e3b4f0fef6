// One function object from several, for std::visit.

#ifndef WEFT_COMPAT_ABSL_FUNCTIONAL_OVERLOAD_H_
#define WEFT_COMPAT_ABSL_FUNCTIONAL_OVERLOAD_H_

#if __has_include_next("absl/functional/overload.h")
#pragma GCC system_header
#include_next "absl/functional/overload.h"
#else

namespace absl {

template <typename... Functions>
struct Overload : Functions... {
  constexpr explicit Overload(Functions... functions) : Functions(functions)... {}
  using Functions::operator()...;
};

}  // namespace absl

#endif
#endif  // WEFT_COMPAT_ABSL_FUNCTIONAL_OVERLOAD_H_
