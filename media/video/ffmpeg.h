// FFmpeg's objects with owners, and its errors as statuses.

#ifndef WEFT_MEDIA_VIDEO_FFMPEG_H_
#define WEFT_MEDIA_VIDEO_FFMPEG_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
}

#include "absl/functional/function_ref.h"
#include "weft/framework/status.h"

namespace weft::internal {

struct AvDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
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

// Over a century. It keeps sums of times far from overflow.
inline constexpr int64_t kMaxMicroseconds = int64_t{1} << 52;

// Nothing if the time is not known, or is absurd.
std::optional<int64_t> Microseconds(int64_t ticks, AVRational time_base);

// The result of an FFmpeg call: OK unless it is negative.
absl::Status AvStatus(int result);

// Such as "stereo" or "5.1".
std::string LayoutName(const AVChannelLayout& layout);

// Hands `take` each packet that the frame completes. Null drains the encoder.
absl::Status Encode(AVCodecContext& encoder, const AVFrame* frame,
                    absl::FunctionRef<absl::Status(AvPtr<AVPacket>)> take);

// Not yet open. Fails if `codec` is null.
absl::StatusOr<AvPtr<AVCodecContext>> NewDecoder(const AVCodec* codec,
                                                 const AVCodecParameters& parameters,
                                                 AVRational time_base);

// A media file that is being written.
class AvOutput {
 public:
  // A local file, however much `path` looks like a URL. `extension`, with its dot, gives its kind.
  static absl::StatusOr<AvOutput> Create(const std::string& path, const std::string& extension);

  AVFormatContext& format() const { return *format_; }

  // For one of this file's tracks, and not yet open.
  AvPtr<AVCodecContext> NewEncoder(const AVCodec& codec) const;

  // Before the header is written, which may change the track's time base.
  absl::StatusOr<AVStream*> AddTrack(AVRational time_base);

  // Writes the trailer and closes the file.
  absl::Status Finish();

 private:
  AvPtr<AVIOContext> file_;
  AvPtr<AVFormatContext> format_;
};

// Takes over FFmpeg's log for the whole process, so that it prints nothing.
void CaptureAvLog();

struct Demuxed {
  int result;
  // The first error that was logged meanwhile, or "". A cut Matroska file shows in no other way.
  std::string damage;
  // If a chunk of an HTTP response began meanwhile, whether the latest was the empty one that ends
  // it. A connection that is lost between two chunks shows in no other way.
  std::optional<bool> was_last_chunk;
};

// Makes one call to a demuxer. What other calls log, even on this thread, is not held against it.
Demuxed Demux(absl::FunctionRef<int()> call);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_FFMPEG_H_
