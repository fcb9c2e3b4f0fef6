#include "weft/media/decoder.h"

#include <cerrno>
#include <cstdlib>
#include <span>

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

#include "absl/strings/str_cat.h"
#include "weft/media/pixels.h"

namespace weft::internal {
namespace {

// FFmpeg goes by a file's contents. These lists keep out playlists, which name other files.
constexpr char kPictureDemuxers[] = "png_pipe,apng,jpeg_pipe,mjpeg,bmp_pipe,tiff_pipe,webp_pipe";
constexpr char kVideoDemuxers[] = "mov,matroska,avi,mpegts,mpeg";

int RefuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
  return AVERROR(EPERM);
}

absl::Status Damaged(std::string_view detail) {
  return DataLoss() << "the file is cut short or damaged (" << detail << ")";
}

// The result of a call that reads or decodes, together with what the call logged.
absl::Status ReadStatus(int result) {
  if (const std::string report = TakeDamageReport(); !report.empty()) return Damaged(report);
  if (result >= 0 || result == AVERROR(ENOMEM)) return AvStatus(result);
  return DataLoss() << "the file is cut short or damaged, or is of a kind that cannot be decoded ("
                    << AvStatus(result).message() << ")";
}

// Finds a cut at once, from the container's list of its packets.
absl::Status CheckIndex(AVFormatContext& format) {
  const int64_t file_size = avio_size(format.pb);
  for (AVStream* stream : std::span(format.streams, format.nb_streams)) {
    const AVIndexEntry* last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    if (last == nullptr && stream->nb_frames > 0 && format.iformat == av_find_input_format("avi")) {
      return Damaged("the index at its end is missing");
    }
    if (last != nullptr && file_size > 0 && last->pos > file_size - last->size) {
      return Damaged(absl::StrCat("its index points past its ", file_size, " bytes"));
    }
  }
  return absl::OkStatus();
}

// The filters that apply a display matrix, to the nearest quarter turn. The matrix takes the pixel
// at (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
std::string UprightFilters(const int32_t* m) {
  if (m == nullptr) return "";
  const bool transposed = std::llabs(m[1]) > std::llabs(m[0]);
  return absl::StrCat(transposed ? ",transpose=cclock_flip" : "",
                      m[transposed ? 3 : 0] < 0 ? ",hflip" : "",
                      m[transposed ? 1 : 4] < 0 ? ",vflip" : "");
}

// A JPEG's EXIF orientation comes with the frame, and a video's rotation with the stream.
const int32_t* DisplayMatrix(const AVFrame& frame, const AVStream& stream) {
  const AVFrameSideData* own = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return reinterpret_cast<const int32_t*>(
      own ? own->data : av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
}

}  // namespace

absl::StatusOr<Decoder> Decoder::Open(const std::string& path, Kind kind) {
  CaptureAvLog();
  Decoder decoder(kind);
  WEFT_RETURN_IF_ERROR(decoder.OpenContainer(path));
  WEFT_RETURN_IF_ERROR(decoder.OpenCodec());
  return decoder;
}

absl::Status Decoder::OpenContainer(const std::string& path) {
  const bool video = kind_ == Kind::kVideo;
  WEFT_ASSIGN_OR_RETURN(file_, OpenAvFile(path, AVIO_FLAG_READ));
  format_ = Own(avformat_alloc_context());
  format_->pb = file_.get();
  format_->io_open = RefuseToOpen;
  WEFT_RETURN_IF_ERROR(AvStatus(
      av_opt_set(format_.get(), "format_whitelist", video ? kVideoDemuxers : kPictureDemuxers, 0)));

  TakeDamageReport();
  AVFormatContext* format = format_.release();  // The call frees it on failure.
  const int opened = avformat_open_input(&format, "", nullptr, nullptr);
  format_.reset(format);
  const std::string report = TakeDamageReport();  // A header that can be read is good enough.
  if (opened == AVERROR(EISDIR)) return AvStatus(opened);
  if (opened < 0 && !report.empty() && opened != AVERROR(EINVAL)) return Damaged(report);
  if (opened < 0) {
    return InvalidArgument() << "not a " << (video ? "video" : "picture") << " that Weft can read";
  }
  if (!video) return absl::OkStatus();
  WEFT_RETURN_IF_ERROR(CheckIndex(*format_));
  return ReadStatus(avformat_find_stream_info(format_.get(), nullptr));
}

absl::Status Decoder::OpenCodec() {
  const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) return InvalidArgument() << "the file has no video track";
  stream_ = format_->streams[index];
  const AVCodecID id = stream_->codecpar->codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr) return Unimplemented() << "no decoder for " << avcodec_get_name(id);
  codec_ = Own(avcodec_alloc_context3(codec));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_to_context(codec_.get(), stream_->codecpar)));
  codec_->pkt_timebase = stream_->time_base;
  // Fail rather than paint over. The TIFF decoder would then fail on any tag it does not know.
  codec_->err_recognition = AV_EF_CRCCHECK | (id == AV_CODEC_ID_TIFF ? 0 : AV_EF_EXPLODE);
  codec_->thread_count = kind_ == Kind::kVideo ? 0 : 1;  // 0 is one for each core.
  return ReadStatus(avcodec_open2(codec_.get(), codec, nullptr));
}

absl::StatusOr<std::optional<Decoder::Frame>> Decoder::Next(const Placement& destination) {
  const AvPtr<AVFrame> frame = Own(av_frame_alloc());
  int received = 0;
  while ((received = avcodec_receive_frame(codec_.get(), frame.get())) == AVERROR(EAGAIN)) {
    WEFT_RETURN_IF_ERROR(SendPacket());
  }
  if (received == AVERROR_EOF) return std::nullopt;
  WEFT_RETURN_IF_ERROR(ReadStatus(received));
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    return Damaged("a frame is incomplete");
  }
  WEFT_ASSIGN_OR_RETURN(Image image, ToImage(*frame, destination));
  return Frame{std::move(image), frame->best_effort_timestamp, frame->pkt_duration};
}

absl::Status Decoder::SendPacket() {
  const AvPtr<AVPacket> packet = Own(av_packet_alloc());
  do {
    av_packet_unref(packet.get());
    const int read = av_read_frame(format_.get(), packet.get());
    if (read == AVERROR_EOF) return ReadStatus(avcodec_send_packet(codec_.get(), nullptr));
    WEFT_RETURN_IF_ERROR(ReadStatus(read));
    // In any track, since the cut may fall in the audio.
    if (packet->flags & AV_PKT_FLAG_CORRUPT) return Damaged("a packet is incomplete");
  } while (packet->stream_index != stream_->index || packet->size == 0);
  return ReadStatus(avcodec_send_packet(codec_.get(), packet.get()));
}

absl::StatusOr<Image> Decoder::ToImage(const AVFrame& frame, const Placement& destination) {
  // A CMYK JPEG is decoded with a fourth plane that means nothing.
  const AVPixelFormat format = ImagePixelFormat(frame, codec_->codec_id != AV_CODEC_ID_MJPEG);
  // `scale` takes the colour matrix and range from the frame. Its exact path is too slow for video.
  const char* exact = kind_ == Kind::kPicture ? "+accurate_rnd+full_chroma_int" : "";
  const std::string chain =
      absl::StrCat("scale=flags=bicubic", exact, ",format=", av_get_pix_fmt_name(format),
                   UprightFilters(DisplayMatrix(frame, *stream_)));
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> upright, filter_.Apply(chain, frame));
  return ImageFromFrame(*upright, destination);
}

}  // namespace weft::internal
