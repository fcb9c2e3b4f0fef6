#include "weft/media/video/filter_graph.h"

#include <cerrno>

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "weft/media/video/ffmpeg_versions.h"

namespace weft::internal {
namespace {

bool IsSound(const AVFrame& frame) { return frame.nb_samples > 0; }

std::string SourceText(const AVFrame& frame) {
  if (!IsSound(frame)) {
    return absl::StrFormat("buffer@source=video_size=%dx%d:pix_fmt=%d:time_base=1/1000000%s",
                           frame.width, frame.height, frame.format, ColorOptionsOf(frame));
  }
  return absl::StrFormat(
      "abuffer@source=sample_rate=%1$d:time_base=1/%1$d:sample_fmt=%2$d:channel_layout=%3$s",
      frame.sample_rate, frame.format, LayoutName(frame.ch_layout));
}

}  // namespace

absl::StatusOr<FilterGraph> FilterGraph::Create(const AVFrame& sample, const std::string& chain) {
  FilterGraph filter;
  filter.source_text_ = SourceText(sample);
  filter.graph_ = Own(avfilter_graph_alloc());
  AVFilterGraph* const graph = filter.graph_.get();
  const std::string prefix = IsSound(sample) ? "a" : "";
  const std::string sink = prefix + "buffersink@sink";
  const std::string text = absl::StrCat(filter.source_text_, ",", chain, ",", sink);
  WEFT_RETURN_IF_ERROR(
      AvStatus(avfilter_graph_parse_ptr(graph, text.c_str(), nullptr, nullptr, nullptr)))
      << chain;
  filter.source_ = avfilter_graph_get_filter(graph, (prefix + "buffer@source").c_str());
  filter.sink_ = avfilter_graph_get_filter(graph, sink.c_str());
  WEFT_RET_CHECK(filter.source_ != nullptr && filter.sink_ != nullptr);
  WEFT_RETURN_IF_ERROR(AvStatus(avfilter_graph_config(graph, nullptr))) << chain;
  return filter;
}

bool FilterGraph::Takes(const AVFrame& frame) const { return SourceText(frame) == source_text_; }

absl::Status FilterGraph::Send(const AVFrame* frame) {
  return AvStatus(av_buffersrc_write_frame(source_, frame));
}

absl::StatusOr<AvPtr<AVFrame>> FilterGraph::Receive() {
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  const int received = av_buffersink_get_frame(sink_, frame.get());
  if (received == AVERROR(EAGAIN) || received == AVERROR_EOF) return nullptr;
  WEFT_RETURN_IF_ERROR(AvStatus(received));
  return frame;
}

absl::StatusOr<AvPtr<AVFrame>> FrameFilter::Apply(const std::string& chain, const AVFrame& frame) {
  if (!graph_ || chain != chain_ || !graph_->Takes(frame)) {
    WEFT_ASSIGN_OR_RETURN(graph_, FilterGraph::Create(frame, chain),
                          _ << "cannot convert the pixels");
    chain_ = chain;
  }
  WEFT_RETURN_IF_ERROR(graph_->Send(&frame));
  WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> result, graph_->Receive());
  WEFT_RET_CHECK(result != nullptr);
  return result;
}

}  // namespace weft::internal
