#include "weft/media/video/track_writer.h"

#include <algorithm>

#include "weft/media/video/ffmpeg_versions.h"

namespace weft::internal {

absl::Status TrackWriter::Open() {
  const AVRational samples = {1, input_.codec->sample_rate};
  WEFT_RETURN_IF_ERROR(AddTrack(input_.is_sound() ? samples : input_.time_base));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_copy(output_->codecpar, input_.codec.get())));
  output_->codecpar->codec_tag = 0;  // Each kind of file has its own.
  return absl::OkStatus();
}

absl::StatusOr<AvPtr<AVCodecContext>> TrackWriter::OpenDecoder() const {
  const AVCodecParameters& stored = *input_.codec;
  WEFT_ASSIGN_OR_RETURN(
      AvPtr<AVCodecContext> decoder,
      NewDecoder(avcodec_find_decoder(stored.codec_id), stored, input_.time_base));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_open2(decoder.get(), nullptr, nullptr)));
  return decoder;
}

absl::Status TrackWriter::OpenConverting(AVCodecContext& encoder) {
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_open2(&encoder, nullptr, nullptr)))
      << "cannot encode " << encoder.codec->name;
  WEFT_RETURN_IF_ERROR(AddTrack(encoder.time_base));
  return AvStatus(avcodec_parameters_from_context(output_->codecpar, &encoder));
}

absl::Status TrackWriter::AddTrack(AVRational time_base) {
  WEFT_ASSIGN_OR_RETURN(output_, file_.AddTrack(time_base));
  output_->disposition = input_.disposition;
  for (const auto& [key, value] : input_.tags) {
    av_dict_set(&output_->metadata, key.c_str(), value.c_str(), 0);
  }
  return absl::OkStatus();
}

absl::Status TrackWriter::Store(AVPacket& packet, AVRational time_base) {
  const AVOutputFormat& kind = *file_.format().oformat;
  if (packet.duration == 0 && input_.is_sound()) {  // As for a track that began late.
    AVCodecParameters& codec = *output_->codecpar;
    packet.duration = av_rescale_q(av_get_audio_frame_duration2(&codec, packet.size),
                                   {1, codec.sample_rate}, time_base);
  }
  av_packet_rescale_ts(&packet, time_base, output_->time_base);
  if (packet.pts == AV_NOPTS_VALUE) packet.pts = last_time_.value_or(0) + last_duration_;
  // MP4 can hide the sound before 0, which primes the decoder. Others would delay every frame.
  const bool hides_start = input_.is_sound() && (kind.flags & AVFMT_TS_NEGATIVE) != 0;
  if (const int64_t earliest = EarliestTimeIn(*output_); packet.pts < earliest && !hides_start) {
    packet.duration -= earliest - packet.pts;
    packet.pts = earliest;
    if (packet.duration <= 0) return absl::OkStatus();
  }
  const int least_step = (kind.flags & AVFMT_TS_NONSTRICT) != 0 ? 0 : 1;
  if (last_time_) packet.pts = std::max(packet.pts, *last_time_ + least_step);
  last_time_ = packet.dts = packet.pts;
  last_duration_ = packet.duration;
  packet.stream_index = output_->index;
  return AvStatus(av_interleaved_write_frame(&file_.format(), &packet));
}

}  // namespace weft::internal
