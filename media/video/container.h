// A media file, a camera or a network stream, as the packets of its tracks.

#ifndef WEFT_MEDIA_VIDEO_CONTAINER_H_
#define WEFT_MEDIA_VIDEO_CONTAINER_H_

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "weft/media/video/continuous_clock.h"
#include "weft/media/video/ffmpeg.h"
#include "weft/media/video/remote.h"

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
  // For rtsp://, http:// and https://. The server may redirect the request, but nothing else that
  // it sends causes another connection.
  static absl::StatusOr<Container> OpenUrl(const std::string& url);

  Container(Container&&) noexcept;
  ~Container();

  // The next packet of any track that goes with the video, or null at the end. Times run on where
  // the file's clock jumps.
  absl::StatusOr<AvPtr<AVPacket>> Next();

  // The main video track, or null. Cover art is none.
  AVStream* video() const { return video_; }
  AVFormatContext& format() const { return *format_; }
  // Whether it can be read only once.
  bool is_pipe() const;
  // Whether it is a camera, or a stream with no known end. Damage to it is not reported.
  bool is_live() const { return remote_ != nullptr && !remote_->is_finite(); }
  // False for a series of JPEG pictures, whose times are made up.
  bool has_clock() const;
  // Whether time 0 means nothing in this kind of file, as in a broadcast.
  bool starts_anywhere() const;
  // Whether a track may begin that the start of the file does not tell of.
  bool may_add_tracks() const;
  // False for a track of another programme of a broadcast.
  bool GoesWithVideo(const AVStream& track) const;

 private:
  class Source;

  // Where a track's packets lie in the file.
  struct Extent {
    int64_t first = 0;
    int64_t last = 0;
    int64_t packets = 0;
  };

  Container();

  Demuxed Call(absl::FunctionRef<int()> demux);
  Demuxed OpenFormat(AVFormatContext* unopened, const char* path, const AVInputFormat* kind,
                     const char* options);
  absl::Status Probe();
  void ChooseVideo();
  // False at the end.
  absl::StatusOr<bool> Read(AVPacket& packet);
  absl::Status CheckLiveEnd(const Demuxed& end) const;
  void NoteVideoPacket(const AVPacket& packet);
  bool HasVideoBeforeOrAfter() const;
  absl::Status CheckWhole(const AVPacket& packet);
  absl::Status CheckEnd() const;

  std::unique_ptr<Source> source_;  // For a file or a pipe, and otherwise null.
  std::unique_ptr<Remote> remote_;  // For a camera or a URL, and otherwise null.
  int64_t latest_time_ = 0;         // Of any packet, in microseconds.
  bool has_given_frame_ = true;     // At the last call of Next.
  bool owes_chunks_ = false;        // An HTTP response has begun in chunks, and has not ended.
  AvPtr<AVFormatContext> format_;
  AVStream* video_ = nullptr;
  ContinuousClock clock_;
  std::optional<double> marked_time_;  // In seconds, of a packet that may be incomplete.
  int64_t last_position_ = 0;          // In bytes, of the latest packet.
  std::map<int, Extent> videos_;       // By track.
};

// The result of a call that reads or decodes.
absl::Status ReadStatus(int result);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_CONTAINER_H_
