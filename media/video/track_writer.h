// One sound or subtitle track of a file that is being written.

#ifndef WEFT_MEDIA_VIDEO_TRACK_WRITER_H_
#define WEFT_MEDIA_VIDEO_TRACK_WRITER_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "weft/media/video/side_tracks.h"

namespace weft::internal {

// As it is, it copies packets. Its subclasses convert them to another codec first.
class TrackWriter {
 public:
  // `file` outlives the writer, and its header is not yet written.
  TrackWriter(SideTrack input, AvOutput& file) : input_(std::move(input)), file_(file) {}
  virtual ~TrackWriter() = default;

  // Adds the track to the file.
  virtual absl::Status Open();
  // Times are in the input's time base, and count from the output's 0.
  virtual absl::Status Write(AVPacket& packet) { return Store(packet, input_.time_base); }
  virtual absl::Status Finish() { return absl::OkStatus(); }

  const SideTrack& input() const { return input_; }

 protected:
  absl::StatusOr<AvPtr<AVCodecContext>> OpenDecoder() const;
  // Instead of TrackWriter::Open. It opens the encoder too.
  absl::Status OpenConverting(AVCodecContext& encoder);
  absl::Status Store(AVPacket& packet, AVRational time_base);

  const SideTrack input_;
  AvOutput& file_;

 private:
  absl::Status AddTrack(AVRational time_base);

  AVStream* output_ = nullptr;
  std::optional<int64_t> last_time_;  // In the output's time base.
  int64_t last_duration_ = 0;
};

inline constexpr int kMostConvertedChannels = 8;

// Converts sound of any codec that FFmpeg decodes.
std::unique_ptr<TrackWriter> NewSoundConverter(SideTrack input, AvOutput& file,
                                               const AVCodec& codec);

// Converts subtitles that are text.
std::unique_ptr<TrackWriter> NewSubtitleConverter(SideTrack input, AvOutput& file,
                                                  const AVCodec& codec);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_TRACK_WRITER_H_
