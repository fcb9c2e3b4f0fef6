#include "weft/media/video/container.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <thread>

extern "C" {
#include <libavutil/opt.h>
}

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "weft/media/io/file.h"
#include "weft/media/io/pipes.h"

namespace weft::internal {
namespace {

struct Readable {
  const char* noun;
  const char* demuxers;  // None is for playlists, which name other files.
};

// By Container::Kind.
constexpr Readable kReadable[] = {
    {"video", "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,yuv4mpegpipe"},
    {"sound file", "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,aac,mp3,wav,flac"},
};

constexpr int64_t kMostMissingAtEnd = 2 * AV_TIME_BASE;  // Servers round a duration.
constexpr char kIncomplete[] = "a packet is incomplete";

int RefuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EPERM);
}

bool Is(const AVFormatContext& file, const char* kind) {
  return file.iformat == av_find_input_format(kind);
}

// Finds a cut at once, from the container's list of its packets or from the size that it states.
absl::Status CheckIndex(AVFormatContext& format, int64_t file_size) {
  const AVDictionaryEntry* stated = av_dict_get(format.metadata, "filesize", nullptr, 0);
  if (double size = 0; Is(format, "flv") && stated != nullptr &&
                       absl::SimpleAtod(stated->value, &size) && size > file_size) {
    return Damaged(absl::StrCat("it has ", file_size, " of its ", stated->value, " bytes"));
  }
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    const AVIndexEntry* last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    if (last == nullptr && stream->nb_frames > 0 && Is(format, "avi")) {
      return Damaged("the index at its end is missing");
    }
    if (last != nullptr && last->pos > file_size - last->size) {
      return Damaged(absl::StrCat("its index points past its ", file_size, " bytes"));
    }
  }
  return absl::OkStatus();
}

// A recorder writes an MP4 file's index last, so a reader has to go back for the frames.
absl::Status CheckIndexComesFirst(AVFormatContext& format, const char* remedy) {
  if (!Is(format, "mov") || format.pb->seekable != 0) return absl::OkStatus();
  const int64_t oldest_at_hand = avio_tell(format.pb) - (format.pb->buf_ptr - format.pb->buffer);
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    const AVIndexEntry* first = avformat_index_get_entry(stream, 0);
    if (first != nullptr && first->pos < oldest_at_hand) {
      return FailedPrecondition() << "its index comes after its frames, and " << remedy;
    }
  }
  return absl::OkStatus();
}

// A header that can be read is good enough, whatever was reported.
absl::Status HeaderStatus(int opened, const std::string& report, const char* noun) {
  if (opened >= 0) return absl::OkStatus();
  if (!report.empty() && opened != AVERROR(EINVAL)) return Damaged(report);
  return InvalidArgument() << "not a " << noun << " that Weft can read";
}

absl::Status DemuxStatus(const Demuxed& call) {
  return call.damage.empty() ? ReadStatus(call.result) : Damaged(call.damage);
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
  // The size, or of a pipe what has been read.
  int64_t end() const { return size_ < 0 ? bytes_read_ : size_; }
  // Whether StopWaitingForPipes ended the bytes, perhaps within a packet.
  bool stopped() const { return stopped_; }

 private:
  static int Read(void* opaque, uint8_t* data, int size) {
    Source& self = *static_cast<Source*>(opaque);
    self.stopped_ = self.stopped_ || !WaitForInput(self.file_.descriptor());
    const ssize_t count = self.stopped_ ? 0 : read(self.file_.descriptor(), data, size);
    if (count < 0) return AVERROR(errno);
    self.bytes_read_ += count;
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
  int64_t bytes_read_ = 0;
  bool stopped_ = false;
};

absl::Status ReadStatus(int result) {
  if (result >= 0 || result == AVERROR(ENOMEM)) return AvStatus(result);
  return DataLoss() << "the file is cut short or damaged, or is of a kind that cannot be decoded ("
                    << AvStatus(result).message() << ")";
}

Container::Container() = default;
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

  // CheckIndex needs an FLV's size.
  const auto [opened, report, was_last_chunk] =
      container.OpenFormat(unopened.release(), "", nullptr, "flv_full_metadata=1");
  if (opened == AVERROR(EISDIR)) return AvStatus(opened);
  if (source.stopped()) return absl::CancelledError("stopped while waiting for it to begin");
  WEFT_RETURN_IF_ERROR(HeaderStatus(opened, report, readable.noun));

  WEFT_RETURN_IF_ERROR(CheckIndexComesFirst(*container.format_,
                                            "a pipe cannot go back; give the file's name instead"));
  WEFT_RETURN_IF_ERROR(container.Probe());
  return container;
}

absl::StatusOr<Container> Container::OpenUrl(const std::string& url) {
  const bool is_rtsp = url.starts_with("rtsp://");
  if (!is_rtsp && !url.starts_with("http://") && !url.starts_with("https://")) {
    return InvalidArgument() << "a URL must start with rtsp://, http:// or https://";
  }
  Container container;
  Remote& remote = *(container.remote_ = std::make_unique<Remote>());
  AvPtr<AVFormatContext> unopened = remote.NewFormat();
  unopened->io_open = RefuseToOpen;
  std::string options =
      "format_whitelist=rtsp protocol_whitelist=rtp,tcp,udp rtsp_flags=prefer_tcp";
  if (!is_rtsp) {
    WEFT_ASSIGN_OR_RETURN(unopened->pb, remote.Connect(url));
    options = absl::StrCat("format_whitelist=mpjpeg,", kReadable[0].demuxers);
  }
  const auto [opened, report, was_last_chunk] = container.OpenFormat(
      unopened.release(), is_rtsp ? url.c_str() : "", nullptr, options.c_str());
  WEFT_RETURN_IF_ERROR(remote.StatusOf(is_rtsp ? opened : 0));
  WEFT_RETURN_IF_ERROR(HeaderStatus(opened, report, "video"));

  AVFormatContext& format = *container.format_;
  WEFT_RETURN_IF_ERROR(
      CheckIndexComesFirst(format, "its server cannot send a range of bytes; download it first"));
  const auto has_length = [](const AVStream* track) { return track->duration > 0; };
  const bool has_end =
      (format.pb != nullptr && avio_size(format.pb) > 0) || format.duration > 0 ||
      std::ranges::any_of(std::span(format.streams, format.nb_streams), has_length);
  if (has_end && container.has_clock()) {
    remote.SetFinite();
  } else {
    format.max_analyze_duration = AV_TIME_BASE / 2;  // The frames that it reads are late.
  }
  remote.Renew();
  const absl::Status probed = container.Probe();
  WEFT_RETURN_IF_ERROR(remote.StatusOf(0));
  WEFT_RETURN_IF_ERROR(probed);
  return container;
}

absl::Status Container::Probe() {
  Demuxed probed = Call([this] { return avformat_find_stream_info(format_.get(), nullptr); });
  if (is_live()) probed.damage.clear();
  if (!is_pipe()) WEFT_RETURN_IF_ERROR(CheckIndex(*format_, source_->size()));
  WEFT_RETURN_IF_ERROR(DemuxStatus(probed));
  clock_ = ContinuousClock(/*closes_gaps=*/starts_anywhere() || is_live());
  ChooseVideo();
  return absl::OkStatus();
}

absl::StatusOr<Container> Container::OpenDevice(const char* driver, const std::string& path,
                                                const char* options) {
  const AVInputFormat* input = av_find_input_format(driver);
  if (input == nullptr) return Unimplemented() << "this FFmpeg lacks " << driver;
  Container container;
  container.remote_ = std::make_unique<Remote>();
  AvPtr<AVFormatContext> unopened = container.remote_->NewFormat();
  unopened->flags |= AVFMT_FLAG_NONBLOCK;  // Nothing could end the driver's wait.
  const int opened = container.OpenFormat(unopened.release(), path.c_str(), input, options).result;
  WEFT_RETURN_IF_ERROR(AvStatus(opened));
  container.ChooseVideo();
  return container;
}

Demuxed Container::Call(absl::FunctionRef<int()> demux) {
  Demuxed call = Demux(demux);
  if (call.was_last_chunk) owes_chunks_ = !*call.was_last_chunk;
  return call;
}

// Takes over `unopened`.
Demuxed Container::OpenFormat(AVFormatContext* unopened, const char* path,
                              const AVInputFormat* kind, const char* options) {
  AVDictionary* dictionary = nullptr;
  av_dict_parse_string(&dictionary, options, "=", " ", 0);
  Demuxed opened = Call([&] { return avformat_open_input(&unopened, path, kind, &dictionary); });
  av_dict_free(&dictionary);
  format_.reset(unopened);
  return opened;
}

bool Container::may_add_tracks() const { return starts_anywhere() || Is(*format_, "flv"); }

bool Container::GoesWithVideo(const AVStream& track) const {
  const AVProgram* program =
      video_ != nullptr ? av_find_program_from_stream(format_.get(), nullptr, video_->index)
                        : nullptr;
  return program == nullptr ||
         std::ranges::count(std::span(program->stream_index, program->nb_stream_indexes),
                            static_cast<unsigned>(track.index)) > 0;
}

bool Container::is_pipe() const { return source_ == nullptr || source_->size() < 0; }

bool Container::has_clock() const { return !Is(*format_, "mpjpeg"); }

bool Container::starts_anywhere() const {
  return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0;
}

absl::StatusOr<AvPtr<AVPacket>> Container::Next() {
  // Sound alone does not show that a stream is alive.
  if (remote_ != nullptr && std::exchange(has_given_frame_, false)) remote_->Renew();
  while (true) {
    AvPtr<AVPacket> packet = Own(av_packet_alloc());
    WEFT_ASSIGN_OR_RETURN(const bool has_packet, Read(*packet));
    if (!has_packet) return nullptr;
    if (packet->size == 0) continue;
    last_position_ = std::max(last_position_, packet->pos);
    const AVStream& track = *format_->streams[packet->stream_index];
    if (track.codecpar->codec_type == AVMEDIA_TYPE_VIDEO) NoteVideoPacket(*packet);
    if (!GoesWithVideo(track)) continue;
    clock_.Mend(*packet, track, /*leads=*/video_ == nullptr || &track == video_);
    has_given_frame_ = &track == video_;
    latest_time_ = std::max(latest_time_, Microseconds(packet->pts, track.time_base).value_or(0));
    return packet;
  }
}

absl::StatusOr<bool> Container::Read(AVPacket& packet) {
  const auto read_frame = [&] { return av_read_frame(format_.get(), &packet); };
  Demuxed read = Call(read_frame);
  if (remote_ != nullptr) {
    while (!remote_->GivesUp() && read.result == AVERROR(EAGAIN)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      read = Call(read_frame);
    }
    if (remote_->stopped()) return false;
    WEFT_RETURN_IF_ERROR(remote_->StatusOf(0));
    if (const AVIOContext* io = format_->pb; read.result < 0 && io != nullptr && io->error < 0) {
      return Unavailable() << "the connection was lost (" << AvStatus(io->error).message() << ")";
    }
  } else if (source_->stopped()) {
    return false;
  }
  const bool is_end = read.result == AVERROR_EOF;
  if (is_live()) {
    if (read.result < 0) WEFT_RETURN_IF_ERROR(CheckLiveEnd(read));
  } else {
    WEFT_RETURN_IF_ERROR(DemuxStatus({is_end ? 0 : read.result, read.damage}));
    WEFT_RETURN_IF_ERROR(is_end ? CheckEnd() : CheckWhole(packet));
  }
  return !is_end;
}

// Only over HTTP can a stream with no length end well.
absl::Status Container::CheckLiveEnd(const Demuxed& end) const {
  if (end.result != AVERROR_EOF) {
    return Unavailable() << AvStatus(end.result).message() << "; its frames have stopped";
  }
  if (format_->pb != nullptr && !owes_chunks_ && end.damage.empty() && CheckEnd().ok())
    return absl::OkStatus();
  return Unavailable() << "the connection was lost";
}

void Container::ChooseVideo() {
  const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  const bool is_film =
      index >= 0 && (format_->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
  if (is_film) video_ = format_->streams[index];
}

void Container::NoteVideoPacket(const AVPacket& packet) {
  if (packet.pos < 0) return;
  Extent& extent = videos_.try_emplace(packet.stream_index, Extent{packet.pos}).first->second;
  extent.last = packet.pos;
  ++extent.packets;
}

// Tracks that play side by side are interleaved.
bool Container::HasVideoBeforeOrAfter() const {
  constexpr int kStrayPackets = 4;
  const auto main = video_ != nullptr ? videos_.find(video_->index) : videos_.end();
  if (!may_add_tracks() || main == videos_.end()) return false;
  return std::ranges::any_of(videos_, [&own = main->second](const auto& entry) {
    const Extent& other = entry.second;
    return other.packets > kStrayPackets && (other.first > own.last || other.last < own.first);
  });
}

// MPEG-TS marks the end of a file that another was joined to, as it does a packet that lost a part.
// Only what follows tells them apart: after a seam, the clock soon jumps.
absl::Status Container::CheckWhole(const AVPacket& packet) {
  const bool is_marked = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  // In any track, since a cut may fall in the audio.
  if (is_marked && !Is(*format_, "mpegts")) return Damaged(kIncomplete);
  if (video_ == nullptr || packet.stream_index != video_->index) return absl::OkStatus();
  if (packet.dts != AV_NOPTS_VALUE) {
    const double time = packet.dts * av_q2d(video_->time_base);
    const double since = time - marked_time_.value_or(time);
    if (since < 0 || since > ContinuousClock::kLongestGap / 1e6) marked_time_.reset();
    if (marked_time_ && since > 1) return Damaged(kIncomplete);
    if (is_marked && !marked_time_) marked_time_ = time;
  }
  return absl::OkStatus();
}

// MPEG-TS states no length, but is made of cells of one size.
absl::Status Container::CheckEnd() const {
  if (HasVideoBeforeOrAfter()) {
    return Unimplemented() << "it joins recordings whose tracks differ; run each by itself";
  }
  if (marked_time_) return Damaged(kIncomplete);
  // To RTSP, a connection that closes is an end like any other.
  if (Is(*format_, "rtsp") && latest_time_ < format_->duration - kMostMissingAtEnd) {
    return Unavailable() << "the connection was lost after " << latest_time_ / AV_TIME_BASE
                         << " of " << format_->duration / AV_TIME_BASE << " s";
  }
  int64_t cell = 0;
  if (format_->pb == nullptr ||
      av_opt_get_int(format_.get(), "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &cell) < 0) {
    return absl::OkStatus();
  }
  const int64_t end = source_ != nullptr ? source_->end() : avio_tell(format_->pb);
  const bool is_whole = cell <= 0 || (end - last_position_) % cell == 0;
  return is_whole ? absl::OkStatus() : Damaged("it ends within a packet");
}

}  // namespace weft::internal
