// From a decoded frame to what a player would show.

#ifndef WEFT_MEDIA_VIDEO_FRAME_CONVERTER_H_
#define WEFT_MEDIA_VIDEO_FRAME_CONVERTER_H_

#include <string>

#include "weft/formats/image.h"
#include "weft/media/io/pixels.h"
#include "weft/media/video/filter_graph.h"

namespace weft::internal {

// Gives upright images in sRGB, with square pixels.
// With Pixels::kAsStored, an ordinary frame stays in YUV.
class FrameConverter {
 public:
  enum Mirroring { kAsItIs, kMirrored };

  FrameConverter(const AVStream& track, Pixels pixels, Mirroring mirroring = kAsItIs);

  // Fills in the colour tags that `frame` lacks. `destination` is as for Tensor::CreateFor.
  absl::StatusOr<Image> Convert(AVFrame& frame, const Placement& destination);

 private:
  double ShownWidth(const AVFrame& frame) const;
  // The filters that make it upright, each after a comma.
  std::string Turning(const AVFrame& frame) const;
  bool StaysInYuv(const AVFrame& frame) const;
  absl::StatusOr<std::string> ChainToRgb(const AVFrame& frame) const;

  AVRational aspect_;    // The container's, which overrules a frame's own.
  std::string turning_;  // The container's, for frames that have none.
  bool is_raw_;  // Its frames may be a camera's own buffers, which go when the camera is closed.
  Pixels pixels_;
  Mirroring mirroring_;
  FrameFilter filter_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_FRAME_CONVERTER_H_
