// A media file or a device, as the packets of its tracks.

#ifndef WEFT_MEDIA_VIDEO_CONTAINER_H_
#define WEFT_MEDIA_VIDEO_CONTAINER_H_

#include <memory>
#include <optional>
#include <string>

#include "weft/media/video/continuous_clock.h"
#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// Reads one file and no other. A file that is cut or damaged gives DATA_LOSS.
class Container {
 public:
  enum class Kind { kVideo, kSound };

  // Goes by the file's contents, whatever its name.
  static absl::StatusOr<Container> Open(const std::string& path, Kind kind);

  // `options` are the driver's, as in "name=value name=value".
  static absl::StatusOr<Container> OpenDevice(const char* driver, const std::string& path,
                                              const char* options);

  Container(Container&&) noexcept;
  ~Container();

  // The next packet of any track, or null at the end. Times run on where the file's clock jumps.
  absl::StatusOr<AvPtr<AVPacket>> Next();

  // The main video track, or null. Cover art is none.
  AVStream* video() const { return video_; }
  AVFormatContext& format() const { return *format_; }
  // Whether it can be read only once.
  bool is_pipe() const;
  // Whether time 0 means nothing in this kind of file, as in a broadcast.
  bool starts_anywhere() const;

 private:
  class Source;

  Container();

  void ChooseVideo();
  absl::Status CheckWhole(const AVPacket& packet);
  absl::Status CheckEnd() const;

  std::unique_ptr<Source> source_;  // Null for a device.
  AvPtr<AVFormatContext> format_;
  AVStream* video_ = nullptr;
  ContinuousClock clock_;
  std::optional<double> marked_time_;  // In seconds, of a packet that may be incomplete.
  int64_t last_position_ = 0;          // In bytes, of the latest packet.
};

// The result of a call that reads or decodes, together with what the call logged.
absl::Status ReadStatus(int result);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_CONTAINER_H_
