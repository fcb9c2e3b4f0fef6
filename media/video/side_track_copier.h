// Carries sound and subtitles from one file into another, beside new frames.

#ifndef WEFT_MEDIA_VIDEO_SIDE_TRACK_COPIER_H_
#define WEFT_MEDIA_VIDEO_SIDE_TRACK_COPIER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/media/video/track_writer.h"

namespace weft::internal {

// A track is copied as it is if the output can hold its codec, and is otherwise converted.
class SideTrackCopier {
 public:
  SideTrackCopier(SideTracks input, bool keeps_coordinates)
      : input_(std::move(input)), keeps_coordinates_(keeps_coordinates) {}

  // Adds the tracks to `file`, whose header is not yet written. Fails if one needs another kind of
  // file. One that no kind can hold gives a warning, or an error if no sound is left.
  absl::Status AddTo(AvOutput& file, std::vector<std::string>& warnings);

  // Starts the tracks that much later, in microseconds. Before anything is copied.
  void Delay(int64_t time) { input_.origin -= time; }

  // Copies what begins before that time of the output.
  absl::Status CopyUntil(int64_t microseconds);
  absl::Status Finish(std::vector<std::string>& warnings);

 private:
  bool Withholds(std::string_view text);

  SideTracks input_;
  const bool keeps_coordinates_;
  bool has_dropped_coordinates_ = false;
  std::map<int, std::unique_ptr<TrackWriter>> writers_;  // By the input's index; null if left out.
  AvPtr<AVPacket> next_;                                 // Read, but not yet due.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_SIDE_TRACK_COPIER_H_
