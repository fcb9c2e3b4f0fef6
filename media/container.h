// A media file or a device, as the packets of its tracks.

#ifndef WEFT_MEDIA_CONTAINER_H_
#define WEFT_MEDIA_CONTAINER_H_

#include <memory>
#include <optional>
#include <string>

#include "weft/media/ffmpeg.h"

namespace weft::internal {

// Reads one file and no other. A file that is cut or damaged gives DATA_LOSS.
class Container {
 public:
  enum class Kind { kPicture, kVideo, kAudio };

  // Goes by the file's contents, whatever its name.
  static absl::StatusOr<Container> Open(const std::string& path, Kind kind);

  // `options` are the driver's, as in "name=value name=value".
  static absl::StatusOr<Container> OpenDevice(const char* driver, const std::string& path,
                                              const char* options);

  Container(Container&&) noexcept;
  ~Container();

  // The next packet of `track`, or null at the end.
  absl::StatusOr<AvPtr<AVPacket>> Next(const AVStream& track);

  // The main track of that type, or null.
  AVStream* FindTrack(AVMediaType type) const;

  AVFormatContext& format() const { return *format_; }

 private:
  class Source;

  Container();

  absl::Status CheckWhole(const AVPacket& packet, const AVStream& track);

  std::unique_ptr<Source> source_;  // Null for a device.
  AvPtr<AVFormatContext> format_;
  std::optional<double> marked_time_;  // In seconds, of a packet that may be incomplete.
};

absl::Status Damaged(std::string_view detail);

// The result of a call that reads or decodes, together with what the call logged.
absl::Status ReadStatus(int result);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_CONTAINER_H_
