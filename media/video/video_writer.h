// A stream of pictures as a video file.

#ifndef WEFT_MEDIA_VIDEO_VIDEO_WRITER_H_
#define WEFT_MEDIA_VIDEO_VIDEO_WRITER_H_

#include <functional>
#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pending_outputs.h"

namespace weft::internal {

struct VideoOptions {
  // Finds the video that the frames come from. If it gives null at first, it is asked again at the
  // first frame, when the graph's nodes have opened their files.
  std::function<std::shared_ptr<VideoSource>()> source;
  bool keeps_sound = true;  // The source's, and its subtitles.
  std::string sound_path;   // A file whose sound and subtitles are copied instead, or "".
  // If false, subtitles and chapter titles that may say where the video was filmed are left out.
  bool keeps_coordinates = true;

  double frames_per_second = 30;  // What the file states, if there is no source.
  bool is_steady = false;         // Frames come at that rate, whatever their timestamps.
  std::string codec;              // A four-character code, or "" for the container's usual one.
};

// Each packet is one frame. The extension chooses the container.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenVideoWriter(const std::string& path,
                                                              PendingOutputs& pending,
                                                              VideoOptions options);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_VIDEO_WRITER_H_
