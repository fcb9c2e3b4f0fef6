// Plans as a trace shows them.

#ifndef WEFT_FORMATS_RASTER_PLAN_TEXT_H_
#define WEFT_FORMATS_RASTER_PLAN_TEXT_H_

#include <string>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// "uint8 to float32 [3, 4]: 2 fill, 1 shuffle", with "; then " between passes.
std::string Describe(const Plan& plan);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_PLAN_TEXT_H_
