// Colour conversion and rotation of frames, by libavfilter.

#ifndef WEFT_MEDIA_FRAME_FILTER_H_
#define WEFT_MEDIA_FRAME_FILTER_H_

#include <string>

#include "weft/media/ffmpeg.h"

namespace weft::internal {

class FrameFilter {
 public:
  // Runs `frame` through a chain such as "hflip,format=rgb24", in which each filter gives one
  // frame for one. The chain is built again only when it or the kind of frame changes.
  absl::StatusOr<AvPtr<AVFrame>> Apply(const std::string& chain, const AVFrame& frame);

 private:
  absl::Status Build(const std::string& description);

  std::string description_;
  AvPtr<AVFilterGraph> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_FRAME_FILTER_H_
