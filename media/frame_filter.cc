#include "weft/media/frame_filter.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "absl/strings/str_format.h"

namespace weft::internal {

absl::StatusOr<AvPtr<AVFrame>> FrameFilter::Apply(const std::string& chain, const AVFrame& frame) {
  const std::string description = absl::StrFormat(
      "buffer@source=video_size=%dx%d:pix_fmt=%d:time_base=1/1000000,%s,buffersink@sink",
      frame.width, frame.height, frame.format, chain);
  if (description != description_) {
    description_.clear();
    WEFT_RETURN_IF_ERROR(Build(description)) << "cannot convert the pixels";
    description_ = description;
  }
  AvPtr<AVFrame> result = Own(av_frame_alloc());
  WEFT_RETURN_IF_ERROR(AvStatus(av_buffersrc_write_frame(source_, &frame)));
  WEFT_RETURN_IF_ERROR(AvStatus(av_buffersink_get_frame(sink_, result.get())));
  return result;
}

absl::Status FrameFilter::Build(const std::string& description) {
  graph_ = Own(avfilter_graph_alloc());
  graph_->nb_threads = 1;  // Or each picture of a sequence would start a pool of threads.
  WEFT_RETURN_IF_ERROR(AvStatus(
      avfilter_graph_parse_ptr(graph_.get(), description.c_str(), nullptr, nullptr, nullptr)));
  source_ = avfilter_graph_get_filter(graph_.get(), "buffer@source");
  sink_ = avfilter_graph_get_filter(graph_.get(), "buffersink@sink");
  WEFT_RET_CHECK(source_ != nullptr && sink_ != nullptr);
  return AvStatus(avfilter_graph_config(graph_.get(), nullptr));
}

}  // namespace weft::internal
