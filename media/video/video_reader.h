// A video file as a stream of Images.

#ifndef WEFT_MEDIA_VIDEO_VIDEO_READER_H_
#define WEFT_MEDIA_VIDEO_VIDEO_READER_H_

#include <memory>
#include <optional>
#include <string>

#include "weft/media/io/names.h"
#include "weft/media/io/packet_io.h"
#include "weft/media/video/decoder.h"
#include "weft/media/video/frame_converter.h"
#include "weft/media/video/video_source.h"

namespace weft::internal {

// Frames keep the file's timestamps, less the first one's if `from_zero`. A frame that is not later
// than the one before comes 1 us after it.
class VideoReader final : public PacketReader {
 public:
  static absl::StatusOr<std::unique_ptr<VideoReader>> Open(const std::string& path, Pixels pixels,
                                                           bool from_zero);
  // `path` only names a container that can be read just once.
  static absl::StatusOr<std::unique_ptr<VideoReader>> Open(const std::string& path, Container file,
                                                           Pixels pixels, bool from_zero);
  VideoReader(const std::string& path, Decoder decoder, Pixels pixels);

  std::string where() const override { return ShownName(source_->path()); }
  std::shared_ptr<VideoSource> video() const override { return source_; }

 private:
  absl::Status ReadFirstFrame(bool from_zero);
  absl::StatusOr<std::optional<StreamEvent>> Read() override;
  void Advance(const AVFrame& frame);
  void End();
  std::optional<int64_t> TimeOf(int64_t ticks) const;

  Decoder decoder_;
  FrameConverter converter_;
  const std::shared_ptr<VideoSource> source_;
  AvPtr<AVFrame> first_;  // Read ahead, since writers need its time.
  int64_t zero_ = 0;      // The file's time at timestamp 0.
  VideoSource::Frame latest_;
  bool has_moved_a_frame_ = false;
};

// The steady rate at which the file's frames would last as long as they do. What a file states is
// often not that, so this reads it through, without decoding. `nominal` if that cannot be done.
double MeanFrameRate(const std::string& path, double nominal);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_VIDEO_READER_H_
