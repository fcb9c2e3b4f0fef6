// Takes thumbnails of a picture that may be on a GPU or held as YUV, without converting all of it.

#ifndef WEFT_CALCULATORS_IMAGE_THUMBNAILER_H_
#define WEFT_CALCULATORS_IMAGE_THUMBNAILER_H_

#include <functional>
#include <span>

#include "weft/calculators/common/readback.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/thumbnail.h"

namespace weft::internal::image {

// A calculator keeps one.
class Thumbnailer {
 public:
  using Rest = std::function<absl::Status(std::span<const Thumbnail>)>;

  // Ends a Process call with `rest`, which gets a thumbnail of each part. The call is deferred
  // while samples come from a GPU.
  absl::Status Finish(CalculatorContext* cc, Image picture, std::span<const Box> parts, Rest rest);

 private:
  Warper warper_;
  Readback readback_;
};

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_THUMBNAILER_H_
