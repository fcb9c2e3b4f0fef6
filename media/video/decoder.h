// The video track of a file, a camera or a stream, as whole frames.

#ifndef WEFT_MEDIA_VIDEO_DECODER_H_
#define WEFT_MEDIA_VIDEO_DECODER_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "weft/media/video/container.h"
#include "weft/media/video/filter_graph.h"

namespace weft::internal {

// A file that is cut or damaged gives DATA_LOSS. The damaged frames of a live source are skipped.
class Decoder {
 public:
  static absl::StatusOr<Decoder> Open(Container container);

  // Null at the end. The two fields of an interlaced frame become one progressive frame.
  absl::StatusOr<AvPtr<AVFrame>> Next();

  // From now on, Next hands `observer` the packets of the other tracks that it comes across.
  void ObserveOtherTracks(std::function<void(const AVPacket&)> observer) {
    other_tracks_ = std::move(observer);
  }

  // How many frames at the start needed earlier ones that the file lacks.
  int64_t skipped_frames() const { return skipped_frames_; }
  const Container& container() const { return container_; }
  AVStream& track() const { return *container_.video(); }

 private:
  explicit Decoder(Container container) : container_(std::move(container)) {}

  absl::Status OpenCodec(const AVPacket& first);
  absl::StatusOr<AvPtr<AVFrame>> DecodeGoodFrame();
  absl::StatusOr<AvPtr<AVFrame>> Decode();
  absl::StatusOr<AvPtr<AVPacket>> FirstKeyframe();
  absl::StatusOr<AvPtr<AVPacket>> NextPacket();

  Container container_;
  AvPtr<AVCodecContext> codec_;  // Opened at the first keyframe.
  std::function<void(const AVPacket&)> other_tracks_;
  int64_t skipped_frames_ = 0;
  std::optional<FilterGraph> deinterlacer_;  // From the first interlaced frame on.
  bool is_draining_ = false;
  AvPtr<AVFrame> held_;  // Until the deinterlacer has drained, since it is of another kind.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_DECODER_H_
