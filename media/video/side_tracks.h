// What a file holds beside its frames, as it is read: sound, subtitles and chapters.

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

using Tags = std::map<std::string, std::string>;

// These outlive the container that they describe. Times are in microseconds, on the file's clock.

struct SideTrack {
  bool is_sound() const { return codec->codec_type == AVMEDIA_TYPE_AUDIO; }
  // False for sound that a broadcast has announced, but not yet sent.
  bool has_format() const {
    return !is_sound() || (codec->sample_rate > 0 && codec->ch_layout.nb_channels > 0);
  }

  int index = 0;
  std::shared_ptr<const AVCodecParameters> codec;
  AVRational time_base;
  std::optional<int64_t> start;
  int disposition = 0;
  Tags tags;  // Such as its language.
};

struct Chapter {
  int64_t start;
  int64_t end;
  Tags tags;
};

struct SideTracks {
  std::string path;  // Only for messages.
  std::vector<SideTrack> tracks;
  std::vector<SideTrack> fonts;  // Of subtitles. They have no packets.
  std::vector<Chapter> chapters;
  // The next packet of sound or subtitles. Null if none is left, or if a pipe has not yet brought
  // one.
  std::function<absl::StatusOr<AvPtr<AVPacket>>()> next;
  int64_t origin = 0;  // The output's time 0. By default the first frame, or else the file's start.
};

bool IsSideTrack(const AVStream& stream);

// What the start of the file tells of. It lacks `path` and `next`.
SideTracks ListSideTracks(const Container& file);

// A video or a sound file. If its kind allows a track to begin anywhere, it is first read through.
absl::StatusOr<SideTracks> OpenSideTracks(const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_SIDE_TRACKS_H_
