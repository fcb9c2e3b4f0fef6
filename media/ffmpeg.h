// FFmpeg's objects with owners, and its errors as statuses.

#ifndef WEFT_MEDIA_FFMPEG_H_
#define WEFT_MEDIA_FFMPEG_H_

#include <memory>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
}

#include "weft/framework/status.h"

namespace weft::internal {

struct AvDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
  void operator()(AVFormatContext* format) const;
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* io) const { avio_closep(&io); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};

template <typename T>
using AvPtr = std::unique_ptr<T, AvDeleter>;

// Owns the result of one of FFmpeg's allocating functions. Like `new`, throws if that failed.
template <typename T>
AvPtr<T> Own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return AvPtr<T>(allocated);
}

// Weft's timestamps, as a time base.
inline constexpr AVRational kMicroseconds = {1, 1'000'000};

// The result of an FFmpeg call: OK unless it is negative.
absl::Status AvStatus(int result);

// A media file that is being written.
class AvOutput {
 public:
  // A local file, however much `path` looks like a URL. `extension`, with its dot, gives its kind.
  static absl::StatusOr<AvOutput> Create(const std::string& path, const std::string& extension);

  AVFormatContext& format() const { return *format_; }

  // Writes the trailer and closes the file.
  absl::Status Finish();

 private:
  AvPtr<AVIOContext> file_;
  AvPtr<AVFormatContext> format_;
};

// Takes over FFmpeg's log for the whole process, so that it prints nothing.
void CaptureAvLog();

// The first sign of a damaged file that was logged on this thread since the last call, or "". A cut
// Matroska file or progressive JPEG shows in no other way.
std::string TakeDamageReport();

// The report for a kind of file that FFmpeg cannot read, and gives as a black picture.
inline constexpr char kJpegInTiff[] = "compression: 7";

}  // namespace weft::internal

#endif  // WEFT_MEDIA_FFMPEG_H_
