// Offers Weft's own operators to LiteRT.

#ifndef WEFT_MODELS_LITERT_LITERT_KERNELS_H_
#define WEFT_MODELS_LITERT_LITERT_KERNELS_H_

#include "weft/models/litert/litert_api.h"
#include "weft/models/litert/own_operators.h"

namespace weft::internal::litert {

// Gives LiteRT's status. The operators must outlive the models that are compiled with `options`.
int AddKernels(const Api& api, const Operators& operators, Handle options);

// LiteRT carries on after a kernel fails, so ask this after each run, on the same thread.
absl::Status TakeRefusal(const Operators& operators);

}  // namespace weft::internal::litert

#endif  // WEFT_MODELS_LITERT_LITERT_KERNELS_H_
