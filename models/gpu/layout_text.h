// The operations that only move elements. They become arithmetic on their reader's indices.

#ifndef WEFT_MODELS_GPU_LAYOUT_TEXT_H_
#define WEFT_MODELS_GPU_LAYOUT_TEXT_H_

#include <concepts>
#include <string>

#include "weft/models/gpu/kernel_writer.h"

namespace weft::internal::network {

template <typename Kind>
concept Layout =
    std::same_as<Kind, Reshape> || std::same_as<Kind, Transpose> || std::same_as<Kind, Gather> ||
    std::same_as<Kind, Pad> || std::same_as<Kind, Concat>;

bool IsLayout(const Value& value);

// Whether each slice of the result is one slice of an input. Otherwise it is put together by lanes.
bool KeepsSlices(const KernelPlan& plan, const Value& layout);

// Statements that return the slice, or the element, at the indices i0, i1 and so on.
std::string SliceText(KernelWriter& writer, ValueId layout);
std::string LaneText(KernelWriter& writer, ValueId layout);

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_LAYOUT_TEXT_H_
