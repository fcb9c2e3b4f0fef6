// What many built-in calculators ask of their ports, or do with them.

#ifndef WEFT_CALCULATORS_COMMON_PORTS_H_
#define WEFT_CALCULATORS_COMMON_PORTS_H_

#include <array>
#include <initializer_list>
#include <utility>

#include "weft/framework/node.h"

namespace weft::internal {

using ImageSize = std::pair<int, int>;  // Width and height.
using Matrix = std::array<float, 16>;   // 4 by 4, row by row.
using Padding = std::array<float, 4>;   // Left, top, right and bottom, as fractions.

// For UpdateContract. Each fails unless just one of the tags is connected.
absl::Status NeedOneInput(CalculatorContract* cc, std::initializer_list<const char*> tags);
absl::Status NeedOneOutput(CalculatorContract* cc, std::initializer_list<const char*> tags);

// Fails unless the tag has inputs, and as many outputs.
absl::Status NeedOutputForEachInput(CalculatorContract* cc, const char* tag);

// Fails if the port is empty, or a side is not positive.
absl::StatusOr<ImageSize> ImageSizeIn(InputAccess<ImageSize> port);

// Sends the input's payload on, after `edit` has changed it and returned a status. It is copied
// only if another packet holds it too. Does nothing if the input is empty.
template <typename T, typename Edit>
absl::Status SendEdited(InputAccess<T> in, OutputAccess<T> out, Edit edit) {
  if (in.IsEmpty()) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(auto payload, in.Take().template ConsumeOrCopy<T>());
  WEFT_RETURN_IF_ERROR(edit(*payload));
  out.Send(std::move(payload));
  return absl::OkStatus();
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_PORTS_H_
