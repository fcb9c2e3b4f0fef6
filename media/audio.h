// Copying a sound track from one file to another, without decoding it.

#ifndef WEFT_MEDIA_AUDIO_H_
#define WEFT_MEDIA_AUDIO_H_

#include <cstdint>
#include <limits>
#include <string>

#include "weft/media/container.h"

namespace weft::internal {

class AudioTrack {
 public:
  static constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();

  // The file's main one.
  static absl::StatusOr<AudioTrack> Open(const std::string& path);

  const char* codec_name() const { return avcodec_get_name(input_->codecpar->codec_id); }

  // Gives `file`, whose header is not yet written, a track for the copy. Its time 0 is that of
  // the source's first frame, or of the source itself if that has no video.
  absl::Status AddTo(AVFormatContext& file);

  // Copies on, to just past that time.
  absl::Status CopyUntil(int64_t microseconds);

 private:
  AudioTrack(std::string path, Container container, const AVStream* input)
      : path_(std::move(path)), container_(std::move(container)), input_(input) {}

  std::string path_;
  Container container_;
  const AVStream* input_;
  AVFormatContext* file_ = nullptr;
  AVStream* output_ = nullptr;
  int64_t copied_until_ = 0;
};

// Writes the main sound track of `video` as a Matroska file, which holds nearly any codec.
absl::Status SaveAudio(const std::string& video, const std::string& destination);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_AUDIO_H_
