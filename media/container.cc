#include "weft/media/container.h"

#include <unistd.h>

#include <cerrno>
#include <span>

extern "C" {
#include <libavutil/opt.h>
}

#include "absl/strings/str_cat.h"
#include "weft/media/file.h"
#include "weft/media/pipes.h"

namespace weft::internal {
namespace {

struct Readable {
  const char* noun;
  const char* demuxers;  // None is for playlists, which name other files.
};

// By Container::Kind.
constexpr Readable kReadable[] = {
    {"picture", "png_pipe,apng,jpeg_pipe,mjpeg,bmp_pipe,tiff_pipe,webp_pipe"},
    {"video", "mov,matroska,avi,mpegts,mpeg"},
    {"sound file", "mov,matroska,avi,mpegts,mpeg,aac,mp3,wav,ogg,flac"},
};

constexpr char kIncomplete[] = "a packet is incomplete";

int RefuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EPERM);
}

// Finds a cut at once, from the container's list of its packets.
absl::Status CheckIndex(AVFormatContext& format, int64_t file_size) {
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    const AVIndexEntry* last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    if (last == nullptr && stream->nb_frames > 0 && format.iformat == av_find_input_format("avi")) {
      return Damaged("the index at its end is missing");
    }
    if (last != nullptr && last->pos > file_size - last->size) {
      return Damaged(absl::StrCat("its index points past its ", file_size, " bytes"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

// Gives FFmpeg a file's bytes. It never sees the path, so it cannot take that for a URL.
class Container::Source {
 public:
  explicit Source(File file) : file_(std::move(file)), size_(file_.Size().value_or(-1)) {
    constexpr int kBufferSize = 1 << 15;
    auto* buffer = static_cast<uint8_t*>(av_malloc(kBufferSize));
    if (buffer == nullptr) throw std::bad_alloc();
    io_ =
        avio_alloc_context(buffer, kBufferSize, 0, this, Read, nullptr, size_ < 0 ? nullptr : Seek);
    if (io_ == nullptr) throw std::bad_alloc();
  }
  Source(const Source&) = delete;
  ~Source() {
    av_free(io_->buffer);
    avio_context_free(&io_);
  }

  AVIOContext* io() const { return io_; }
  // Negative for a pipe.
  int64_t size() const { return size_; }
  // Whether StopWaitingForPipes ended the bytes, perhaps within a packet.
  bool stopped() const { return stopped_; }

 private:
  static int Read(void* opaque, uint8_t* data, int size) {
    Source& self = *static_cast<Source*>(opaque);
    self.stopped_ = self.stopped_ || !WaitForInput(self.file_.descriptor());
    const ssize_t count = self.stopped_ ? 0 : read(self.file_.descriptor(), data, size);
    if (count < 0) return AVERROR(errno);
    return count == 0 ? AVERROR_EOF : static_cast<int>(count);
  }

  static int64_t Seek(void* opaque, int64_t offset, int whence) {
    const Source& self = *static_cast<Source*>(opaque);
    if (whence == AVSEEK_SIZE) return self.size_;
    const off_t position = lseek(self.file_.descriptor(), offset, whence);
    return position < 0 ? AVERROR(errno) : position;
  }

  const File file_;
  const int64_t size_;
  AVIOContext* io_;
  bool stopped_ = false;
};

absl::Status Damaged(std::string_view detail) {
  return DataLoss() << "the file is cut short or damaged (" << detail << ")";
}

absl::Status ReadStatus(int result) {
  const std::string report = TakeDamageReport();
  if (report == kJpegInTiff)
    return Unimplemented() << "a TIFF with JPEG compression cannot be read";
  if (!report.empty()) return Damaged(report);
  if (result >= 0 || result == AVERROR(ENOMEM)) return AvStatus(result);
  return DataLoss() << "the file is cut short or damaged, or is of a kind that cannot be decoded ("
                    << AvStatus(result).message() << ")";
}

Container::Container() {
  CaptureAvLog();
  TakeDamageReport();
}
Container::Container(Container&&) noexcept = default;
Container::~Container() = default;

absl::StatusOr<Container> Container::Open(const std::string& path, Kind kind) {
  const Readable& readable = kReadable[static_cast<int>(kind)];
  WEFT_ASSIGN_OR_RETURN(File file, File::Open(path));
  Container container;
  const Source& source = *(container.source_ = std::make_unique<Source>(std::move(file)));
  AvPtr<AVFormatContext> unopened = Own(avformat_alloc_context());
  unopened->pb = source.io();
  unopened->io_open = RefuseToOpen;
  WEFT_RETURN_IF_ERROR(
      AvStatus(av_opt_set(unopened.get(), "format_whitelist", readable.demuxers, 0)));

  AVFormatContext* format = unopened.release();  // The call frees it on failure.
  const int opened = avformat_open_input(&format, "", nullptr, nullptr);
  container.format_.reset(format);
  const std::string report = TakeDamageReport();  // A header that can be read is good enough.
  if (opened == AVERROR(EISDIR)) return AvStatus(opened);
  if (source.stopped()) return absl::CancelledError("stopped while waiting for it to begin");
  if (opened < 0 && !report.empty() && opened != AVERROR(EINVAL)) return Damaged(report);
  if (opened < 0) return InvalidArgument() << "not a " << readable.noun << " that Weft can read";
  // A picture is read whole, unless a pipe hides its size.
  if (kind == Kind::kPicture && source.size() >= 0) return container;

  if (source.size() >= 0) WEFT_RETURN_IF_ERROR(CheckIndex(*format, source.size()));
  WEFT_RETURN_IF_ERROR(ReadStatus(avformat_find_stream_info(format, nullptr)));
  return container;
}

absl::StatusOr<Container> Container::OpenDevice(const char* driver, const std::string& path,
                                                const char* options) {
  const AVInputFormat* input = av_find_input_format(driver);
  if (input == nullptr) return Unimplemented() << "this FFmpeg lacks " << driver;
  Container container;
  AVDictionary* dictionary = nullptr;
  av_dict_parse_string(&dictionary, options, "=", " ", 0);
  AVFormatContext* format = nullptr;
  const int opened = avformat_open_input(&format, path.c_str(), input, &dictionary);
  container.format_.reset(format);
  av_dict_free(&dictionary);
  TakeDamageReport();
  WEFT_RETURN_IF_ERROR(AvStatus(opened));
  return container;
}

absl::StatusOr<AvPtr<AVPacket>> Container::Next(const AVStream& track) {
  while (true) {
    AvPtr<AVPacket> packet = Own(av_packet_alloc());
    const int read = av_read_frame(format_.get(), packet.get());
    const absl::Status status = ReadStatus(read == AVERROR_EOF ? 0 : read);
    if (source_ != nullptr && source_->stopped()) return nullptr;
    if (source_ == nullptr && read < 0) return AvStatus(read);
    WEFT_RETURN_IF_ERROR(status);
    if (read == AVERROR_EOF && marked_time_) return Damaged(kIncomplete);
    if (read == AVERROR_EOF) return nullptr;
    WEFT_RETURN_IF_ERROR(CheckWhole(*packet, track));
    if (packet->stream_index == track.index && packet->size > 0) return packet;
  }
}

// MPEG-TS marks the end of a file that another was joined to, as it does a packet that lost a part.
// Only what follows tells them apart: after a seam, the clock soon goes back.
absl::Status Container::CheckWhole(const AVPacket& packet, const AVStream& track) {
  const bool is_marked = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  // In any track, since a cut may fall in the audio.
  if (is_marked && format_->iformat != av_find_input_format("mpegts")) return Damaged(kIncomplete);
  if (packet.stream_index != track.index) return absl::OkStatus();
  const double time = packet.dts * av_q2d(track.time_base);
  if (marked_time_ && time > *marked_time_ + 1) return Damaged(kIncomplete);
  if (marked_time_ && time < *marked_time_ && packet.dts != AV_NOPTS_VALUE) marked_time_.reset();
  if (is_marked && !marked_time_) marked_time_ = time;
  return absl::OkStatus();
}

AVStream* Container::FindTrack(AVMediaType type) const {
  const int index = av_find_best_stream(format_.get(), type, -1, -1, nullptr, 0);
  return index < 0 ? nullptr : format_->streams[index];
}

}  // namespace weft::internal
