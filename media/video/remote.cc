#include "weft/media/video/remote.h"

#include <cstdlib>

#include "weft/media/io/pipes.h"

namespace weft::internal {

AvPtr<AVFormatContext> Remote::NewFormat() {
  AvPtr<AVFormatContext> format = Own(avformat_alloc_context());
  format->interrupt_callback = Interruption();
  return format;
}

absl::StatusOr<AVIOContext*> Remote::Connect(const std::string& url) {
  CaptureAvLog();
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "http,https,httpproxy,tcp,tls", 0);
  av_dict_set(&options, "tls_verify", "1", 0);  // FFmpeg would trust any certificate.
  av_dict_set(&options, "ca_file", std::getenv("SSL_CERT_FILE"), 0);
  const AVIOInterruptCB interruption = Interruption();
  AVIOContext* connection = nullptr;
  const int opened = avio_open2(&connection, url.c_str(), AVIO_FLAG_READ, &interruption, &options);
  av_dict_free(&options);
  connection_.reset(connection);
  if (opened == AVERROR(EIO) && url.starts_with("https:") && !GivesUp()) {
    return Unavailable() << "the host is unknown, or its certificate is not trusted";
  }
  WEFT_RETURN_IF_ERROR(StatusOf(opened));
  return connection;
}

bool Remote::GivesUp() {
  stopped_ = stopped_ || (!is_finite_ && HasWaitingStopped());
  timed_out_ = timed_out_ || Clock::now() > end_;
  return stopped_ || timed_out_;
}

absl::Status Remote::StatusOf(int result) const {
  if (stopped_) return absl::CancelledError("stopped while waiting for it");
  if (timed_out_) {
    return Unavailable() << "it has stalled: no frame came for " << kPatience.count() << " s";
  }
  if (result == AVERROR_HTTP_UNAUTHORIZED || result == AVERROR_HTTP_FORBIDDEN) {
    return absl::PermissionDeniedError(AvStatus(result).message());
  }
  return AvStatus(result);
}

AVIOInterruptCB Remote::Interruption() {
  return {[](void* self) -> int { return static_cast<Remote*>(self)->GivesUp(); }, this};
}

}  // namespace weft::internal
