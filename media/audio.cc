#include "weft/media/audio.h"

namespace weft::internal {
namespace {

// What the file's clock reads as it begins to play, in the ticks of `audio`.
int64_t StartOf(const Container& file, const AVStream& audio) {
  const AVStream* video = file.FindTrack(AVMEDIA_TYPE_VIDEO);
  if (video != nullptr && video->start_time != AV_NOPTS_VALUE) {
    return av_rescale_q(video->start_time, video->time_base, audio.time_base);
  }
  const bool starts_anywhere = (file.format().iformat->flags & AVFMT_TS_DISCONT) != 0;
  return starts_anywhere && audio.start_time != AV_NOPTS_VALUE ? audio.start_time : 0;
}

}  // namespace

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
  const int64_t start = StartOf(container_, *input_);
  while (copied_until_ < microseconds) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, container_.Next(*input_), _ << path_);
    if (packet == nullptr) {
      copied_until_ = kEnd;
      break;
    }
    if (packet->pts != AV_NOPTS_VALUE) {
      packet->pts = packet->dts = av_sat_sub64(packet->pts, start);
      if (packet->pts < -packet->duration) continue;  // What trimming left in the file, unheard.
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
  WEFT_RETURN_IF_ERROR(AvStatus(avformat_write_header(&output.format(), nullptr)))
      << "its codec is " << audio.codec_name();
  WEFT_RETURN_IF_ERROR(audio.CopyUntil(AudioTrack::kEnd));
  return output.Finish();
}

}  // namespace weft::internal
