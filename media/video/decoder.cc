#include "weft/media/video/decoder.h"

#include <cerrno>
#include <string_view>
#include <utility>

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include "weft/media/io/file.h"

namespace weft::internal {
namespace {

// WebM stores alpha beside the frames, where only libvpx looks for it.
const AVCodec* FindDecoder(const AVStream& track) {
  const AVCodecID id = track.codecpar->codec_id;
  const AVDictionaryEntry* alpha = av_dict_get(track.metadata, "alpha_mode", nullptr, 0);
  if (alpha != nullptr && std::string_view(alpha->value) == "1") {
    if (id == AV_CODEC_ID_VP8) return avcodec_find_decoder_by_name("libvpx");
    if (id == AV_CODEC_ID_VP9) return avcodec_find_decoder_by_name("libvpx-vp9");
  }
  return avcodec_find_decoder(id);
}

// The other profiles of Dolby Vision, which phones record, are also plain HLG, PQ or SDR.
bool NeedsDolbyVision(const AVStream& track) {
  const auto* record = reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(
      av_stream_get_side_data(&track, AV_PKT_DATA_DOVI_CONF, nullptr));
  return record != nullptr && record->dv_profile == 5;
}

}  // namespace

absl::StatusOr<Decoder> Decoder::Open(Container container, Kind kind) {
  if (container.video() == nullptr) return InvalidArgument() << "the file has no video track";
  if (NeedsDolbyVision(*container.video())) {
    return Unimplemented() << "the colours of Dolby Vision's profile 5 cannot be decoded";
  }
  Decoder decoder(std::move(container));
  WEFT_RETURN_IF_ERROR(decoder.OpenCodec(kind));
  return decoder;
}

absl::Status Decoder::OpenCodec(Kind kind) {
  WEFT_ASSIGN_OR_RETURN(codec_,
                        NewDecoder(FindDecoder(track()), *track().codecpar, track().time_base));
  // Fail rather than paint over damage. H.264 would then fail where a file was cut within an open
  // GOP, which loses nothing. It marks damaged frames instead.
  const bool is_strict = codec_->codec_id != AV_CODEC_ID_H264;
  codec_->err_recognition = AV_EF_CRCCHECK | (is_strict ? AV_EF_EXPLODE : 0);
  codec_->thread_count = kind == Kind::kFile ? 0 : 1;  // 0 is one for each core.
  return ReadStatus(avcodec_open2(codec_.get(), nullptr, nullptr));
}

absl::StatusOr<AvPtr<AVFrame>> Decoder::Next() {
  while (true) {
    if (deinterlacer_) {
      WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> whole, deinterlacer_->Receive());
      if (whole != nullptr) return whole;
      if (std::exchange(is_draining_, false)) deinterlacer_.reset();
    }
    AvPtr<AVFrame> frame = std::move(held_);
    if (frame == nullptr) {
      WEFT_ASSIGN_OR_RETURN(frame, Decode());
    }
    if (!deinterlacer_) {
      if (frame == nullptr || !frame->interlaced_frame) return frame;
      WEFT_ASSIGN_OR_RETURN(deinterlacer_,
                            FilterGraph::Create(*frame, "bwdif=mode=send_frame:deint=interlaced"));
    }
    is_draining_ = frame == nullptr || !deinterlacer_->Takes(*frame);
    WEFT_RETURN_IF_ERROR(deinterlacer_->Send(is_draining_ ? nullptr : frame.get()));
    if (is_draining_) held_ = std::move(frame);
  }
}

absl::StatusOr<AvPtr<AVFrame>> Decoder::Decode() {
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  int received = 0;
  while ((received = avcodec_receive_frame(codec_.get(), frame.get())) == AVERROR(EAGAIN)) {
    WEFT_RETURN_IF_ERROR(SendPacket());
  }
  if (received == AVERROR_EOF) return nullptr;
  WEFT_RETURN_IF_ERROR(ReadStatus(received));
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    return Damaged("a frame is incomplete");
  }
  return frame;
}

absl::Status Decoder::SendPacket() {
  while (true) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, container_.Next());
    if (packet != nullptr && packet->stream_index != track().index) {
      if (other_tracks_) other_tracks_(*packet);
    } else if (packet != nullptr && IsBeforeFirstKeyframe(*packet)) {
      ++skipped_frames_;
    } else {
      return ReadStatus(avcodec_send_packet(codec_.get(), packet.get()));
    }
  }
}

// A recording may begin between keyframes. Decoders would fail on those frames, or paint them grey.
bool Decoder::IsBeforeFirstKeyframe(const AVPacket& packet) {
  has_keyframe_ |= (packet.flags & AV_PKT_FLAG_KEY) != 0;
  return !has_keyframe_;
}

}  // namespace weft::internal
