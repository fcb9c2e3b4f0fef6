// The sound and subtitle tracks of a file, as they are read.

#ifndef WEFT_MEDIA_VIDEO_SIDE_TRACKS_H_
#define WEFT_MEDIA_VIDEO_SIDE_TRACKS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/media/video/container.h"

namespace weft::internal {

// It outlives the container that it describes.
struct SideTrack {
  bool is_sound() const { return codec->codec_type == AVMEDIA_TYPE_AUDIO; }

  int index = 0;
  std::shared_ptr<const AVCodecParameters> codec;
  AVRational time_base;
  std::optional<int64_t> start;  // In microseconds.
  int disposition = 0;
  std::map<std::string, std::string> names;  // Its language and its title.
};

// Those that go with the file's video, where a broadcast has several programmes.
std::vector<SideTrack> ListSideTracks(const Container& file);

struct SideTracks {
  // A file of any kind that has sound. Its origin is its first frame, or else its start.
  static absl::StatusOr<SideTracks> Open(const std::string& path);

  std::string path;
  std::vector<SideTrack> tracks;
  // The next packet in the file's order, perhaps of another track. Null if none is left, or if a
  // pipe has not yet brought one.
  std::function<absl::StatusOr<AvPtr<AVPacket>>()> next;
  int64_t origin = 0;  // What the file's clock reads at the output's time 0, in microseconds.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_SIDE_TRACKS_H_
