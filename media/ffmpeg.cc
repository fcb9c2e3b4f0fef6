#include "weft/media/ffmpeg.h"

#include <cstdio>
#include <mutex>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "weft/media/file.h"

namespace weft::internal {
namespace {

thread_local std::string damage_report;

void Log(void* source, int level, const char* format, va_list arguments) {
  if (source == nullptr || !damage_report.empty()) return;
  const bool demuxer_error =
      level <= AV_LOG_ERROR && *static_cast<const AVClass**>(source) == avformat_get_class();
  // The JPEG and BMP decoders only mention a cut, and carry on.
  const std::string_view message(format);
  const bool is_cut = message.starts_with("EOI missing") || message.starts_with("not enough data");
  const bool is_tiff_compression = message == "compression: %d\n";
  if (!demuxer_error && !is_cut && !is_tiff_compression) return;
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  damage_report = std::string(absl::StripAsciiWhitespace(text));
  if (is_tiff_compression && damage_report != kJpegInTiff) damage_report.clear();
}

}  // namespace

void AvDeleter::operator()(AVFormatContext* format) const {
  if (format->iformat != nullptr) {
    avformat_close_input(&format);
  } else {
    avformat_free_context(format);
  }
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

absl::Status AvOutput::Finish() {
  WEFT_RETURN_IF_ERROR(AvStatus(av_write_trailer(format_.get())));
  AVIOContext* file = file_.release();
  return AvStatus(avio_closep(&file));
}

void CaptureAvLog() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, Log);
}

std::string TakeDamageReport() { return std::exchange(damage_report, {}); }

}  // namespace weft::internal
