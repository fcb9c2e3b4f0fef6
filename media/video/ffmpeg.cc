#include "weft/media/video/ffmpeg.h"

#include <cstdio>
#include <mutex>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "weft/media/io/file.h"

namespace weft::internal {
namespace {

thread_local Demuxed logged;

void Log(void* source, int level, const char* format, va_list arguments) {
  if (std::string_view(format).starts_with("Chunked encoding data size: %")) {
    logged.was_last_chunk = va_arg(arguments, uint64_t) == 0;
    return;
  }
  if (source == nullptr || !logged.damage.empty()) return;
  if (level > AV_LOG_ERROR || *static_cast<const AVClass**>(source) != avformat_get_class()) return;
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  logged.damage = std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace

void AvDeleter::operator()(AVFormatContext* format) const {
  if (format->iformat != nullptr) {
    avformat_close_input(&format);
  } else {
    avformat_free_context(format);
  }
}

std::optional<int64_t> Microseconds(int64_t ticks, AVRational time_base) {
  if (ticks == AV_NOPTS_VALUE) return std::nullopt;
  const int64_t time = av_rescale_q(ticks, time_base, kMicroseconds);
  if (time < -kMaxMicroseconds || time > kMaxMicroseconds) return std::nullopt;
  return time;
}

absl::Status AvStatus(int result) {
  if (result >= 0) return absl::OkStatus();
  // FFmpeg's own codes are four-letter tags, far beyond any errno.
  constexpr int kMaxErrno = 4095;
  if (result >= -kMaxErrno) return SystemError(AVUNERROR(result));
  char text[AV_ERROR_MAX_STRING_SIZE];
  av_strerror(result, text, sizeof text);
  return Unknown() << text;
}

std::string LayoutName(const AVChannelLayout& layout) {
  char name[256];
  av_channel_layout_describe(&layout, name, sizeof name);
  return name;
}

absl::Status Encode(AVCodecContext& encoder, const AVFrame* frame,
                    absl::FunctionRef<absl::Status(AvPtr<AVPacket>)> take) {
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_send_frame(&encoder, frame)));
  while (true) {
    AvPtr<AVPacket> packet = Own(av_packet_alloc());
    const int received = avcodec_receive_packet(&encoder, packet.get());
    if (received == AVERROR(EAGAIN) || received == AVERROR_EOF) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(AvStatus(received));
    WEFT_RETURN_IF_ERROR(take(std::move(packet)));
  }
}

absl::StatusOr<AvPtr<AVCodecContext>> NewDecoder(const AVCodec* codec,
                                                 const AVCodecParameters& parameters,
                                                 AVRational time_base) {
  if (codec == nullptr) {
    return Unimplemented() << "no decoder for " << avcodec_get_name(parameters.codec_id);
  }
  AvPtr<AVCodecContext> decoder = Own(avcodec_alloc_context3(codec));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_to_context(decoder.get(), &parameters)));
  decoder->pkt_timebase = time_base;
  return decoder;
}

absl::StatusOr<AvOutput> AvOutput::Create(const std::string& path, const std::string& extension) {
  CaptureAvLog();
  AVFormatContext* format = nullptr;
  WEFT_RETURN_IF_ERROR(
      AvStatus(avformat_alloc_output_context2(&format, nullptr, nullptr, extension.c_str())));
  AvOutput output;
  output.format_ = Own(format);
  format->flags |= AVFMT_FLAG_BITEXACT;  // No random identifiers.
  WEFT_RETURN_IF_ERROR(AvStatus(avio_open(&format->pb, ("file:" + path).c_str(), AVIO_FLAG_WRITE)));
  output.file_ = Own(format->pb);
  return output;
}

AvPtr<AVCodecContext> AvOutput::NewEncoder(const AVCodec& codec) const {
  AvPtr<AVCodecContext> encoder = Own(avcodec_alloc_context3(&codec));
  if (format_->oformat->flags & AVFMT_GLOBALHEADER) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return encoder;
}

absl::StatusOr<AVStream*> AvOutput::AddTrack(AVRational time_base) {
  AVStream* const track = avformat_new_stream(format_.get(), nullptr);
  if (track == nullptr) return AvStatus(AVERROR(ENOMEM));
  track->time_base = time_base;
  return track;
}

absl::Status AvOutput::Finish() {
  WEFT_RETURN_IF_ERROR(AvStatus(av_write_trailer(format_.get())));
  AVIOContext* file = file_.release();
  return AvStatus(avio_closep(&file));
}

void CaptureAvLog() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, Log);
}

Demuxed Demux(absl::FunctionRef<int()> call) {
  CaptureAvLog();
  logged = {};
  logged.result = call();
  return std::move(logged);
}

}  // namespace weft::internal
