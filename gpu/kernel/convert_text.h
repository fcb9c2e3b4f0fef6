// Raster's conversions between element types, as kernel text.

#ifndef WEFT_GPU_KERNEL_CONVERT_TEXT_H_
#define WEFT_GPU_KERNEL_CONVERT_TEXT_H_

#include <string>

#include "weft/formats/element_type.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal {

// An element is held in the low bits of a uint2, with the rest zero.

// What the other two need before them, once.
std::string ConversionLibrary();

// Defines `uint2 NAME(uint2 x)`.
std::string PlainConversionText(const std::string& name, ElementType from, ElementType to);

// Defines `uint2 convert(uint2 x, uint2 scale_and_bias, uint zero)`. `zero` must be a 0 that the
// compiler cannot see: GLSL ES 3.1 has no other way to forbid a fused multiply-add.
std::string ScaledConversionText(ElementType from, ElementType to,
                                 const raster::Conversion& conversion);

}  // namespace weft::internal

#endif  // WEFT_GPU_KERNEL_CONVERT_TEXT_H_
