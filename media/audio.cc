#include "weft/media/audio.h"

namespace weft::internal {

absl::StatusOr<AudioTrack> AudioTrack::Open(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(Container container, Container::Open(path, Container::Kind::kAudio),
                        _ << path);
  const AVStream* input = container.FindTrack(AVMEDIA_TYPE_AUDIO);
  if (input == nullptr) return InvalidArgument() << path << ": the file has no audio track";
  return AudioTrack(path, std::move(container), input);
}

absl::Status AudioTrack::AddTo(AVFormatContext& file) {
  file_ = &file;
  output_ = avformat_new_stream(file_, nullptr);
  if (output_ == nullptr) return AvStatus(AVERROR(ENOMEM));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_copy(output_->codecpar, input_->codecpar)));
  output_->codecpar->codec_tag = 0;  // Each kind of file has its own.
  output_->time_base = input_->time_base;
  return absl::OkStatus();
}

absl::Status AudioTrack::CopyUntil(int64_t microseconds) {
  const int64_t start = input_->start_time == AV_NOPTS_VALUE ? 0 : input_->start_time;
  while (copied_until_ < microseconds) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, container_.Next(*input_), _ << path_);
    if (packet == nullptr) {
      copied_until_ = kEnd;
      break;
    }
    if (packet->pts != AV_NOPTS_VALUE) {
      packet->pts = packet->dts = av_sat_sub64(packet->pts, start);
      copied_until_ = av_rescale_q(packet->pts, input_->time_base, kMicroseconds);
    }
    packet->stream_index = output_->index;
    av_packet_rescale_ts(packet.get(), input_->time_base, output_->time_base);
    WEFT_RETURN_IF_ERROR(AvStatus(av_interleaved_write_frame(file_, packet.get())));
  }
  return absl::OkStatus();
}

absl::Status SaveAudio(const std::string& video, const std::string& destination) {
  WEFT_ASSIGN_OR_RETURN(AudioTrack audio, AudioTrack::Open(video));
  WEFT_ASSIGN_OR_RETURN(AvOutput output, AvOutput::Create(destination, ".mka"));
  WEFT_RETURN_IF_ERROR(audio.AddTo(output.format()));
  WEFT_RETURN_IF_ERROR(AvStatus(avformat_write_header(&output.format(), nullptr)));
  WEFT_RETURN_IF_ERROR(audio.CopyUntil(AudioTrack::kEnd));
  return output.Finish();
}

}  // namespace weft::internal
