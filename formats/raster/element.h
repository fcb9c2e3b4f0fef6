// Conversions between element types, one element at a time, by the rules of Conversion.

#ifndef WEFT_FORMATS_RASTER_ELEMENT_H_
#define WEFT_FORMATS_RASTER_ELEMENT_H_

#include <cstdint>

#include "weft/formats/element_type.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Changes the type of `count` elements.
void ConvertElements(ElementType from, const void* src, ElementType to, void* dst, int64_t count);

// `value` as an element of `type`, in the low bytes.
uint64_t ToBits(double value, ElementType type);

// What `normalized` takes for 1: the largest value of an integer type, and otherwise 1.
double FullScale(ElementType type);

// What the conversion of `pass` makes of one element, at index `table`.
uint64_t ConvertBits(uint64_t bits, const Pass& pass, int64_t table);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_ELEMENT_H_
