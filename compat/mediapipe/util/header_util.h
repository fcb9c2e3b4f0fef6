// Passing stream headers on.

#ifndef WEFT_COMPAT_MEDIAPIPE_UTIL_HEADER_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_UTIL_HEADER_UTIL_H_

#include "mediapipe/framework/calculator_base.h"

namespace mediapipe {

// To the outputs with the same tags and indexes.
inline absl::Status CopyInputHeadersToOutputs(const InputStreamSet& inputs,
                                              OutputStreamSet* outputs) {
  for (CollectionItemId id = inputs.BeginId(); id < inputs.EndId(); ++id) {
    const auto [tag, index] = inputs.TagAndIndexFromId(id);
    if (!outputs->GetId(tag, index).IsValid() || inputs.Get(id).Header().IsEmpty()) continue;
    outputs->Get(tag, index).SetHeader(inputs.Get(id).Header());
  }
  return absl::OkStatus();
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_UTIL_HEADER_UTIL_H_
