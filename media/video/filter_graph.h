// Chains of libavfilter's filters, for pictures and for sound.

#ifndef WEFT_MEDIA_VIDEO_FILTER_GRAPH_H_
#define WEFT_MEDIA_VIDEO_FILTER_GRAPH_H_

#include <optional>
#include <string>

#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// One chain, such as "hflip,format=rgb24", for one kind of frame.
class FilterGraph {
 public:
  // For frames like `sample`. The times of sound are counted in samples.
  static absl::StatusOr<FilterGraph> Create(const AVFrame& sample, const std::string& chain);

  bool Takes(const AVFrame& frame) const;

  // Null ends the input.
  absl::Status Send(const AVFrame* frame);
  // Null if the chain needs more input, or has ended.
  absl::StatusOr<AvPtr<AVFrame>> Receive();

 private:
  FilterGraph() = default;

  std::string source_text_;
  AvPtr<AVFilterGraph> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

// For chains that give each frame back at once.
class FrameFilter {
 public:
  // The chain is built again only when it or the kind of frame changes.
  absl::StatusOr<AvPtr<AVFrame>> Apply(const std::string& chain, const AVFrame& frame);

 private:
  std::string chain_;
  std::optional<FilterGraph> graph_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_FILTER_GRAPH_H_
