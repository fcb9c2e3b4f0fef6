#include "weft/media/video/decoder.h"

#include <cerrno>
#include <string_view>
#include <utility>

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include "weft/media/io/file.h"
#include "weft/media/video/ffmpeg_versions.h"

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

// Whether a packet of H.264 begins a closed GOP. Its units follow start codes, or else lengths.
bool HasIdrPicture(const AVPacket& packet, const AVCodecContext& codec) {
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  const auto is_idr = [bytes](size_t at) { return at < bytes.size() && (bytes[at] & 0x1f) == 5; };
  if (codec.extradata_size < 5 || codec.extradata[0] != 1) {
    constexpr std::string_view kStartCode("\0\0\1", 3);
    for (size_t at = 0; (at = bytes.find(kStartCode, at)) != std::string_view::npos;) {
      at += kStartCode.size();
      if (is_idr(at)) return true;
    }
    return false;
  }
  const size_t length_size = (codec.extradata[4] & 3) + 1;
  for (size_t at = 0, length = 0; at < bytes.size(); at += length_size + length) {
    if (is_idr(at + length_size)) return true;
    length = 0;
    for (const unsigned char byte : bytes.substr(at, length_size)) length = length << 8 | byte;
  }
  return false;
}

// The other profiles of Dolby Vision, which phones record, are also plain HLG, PQ or SDR.
bool NeedsDolbyVision(const AVStream& track) {
  const auto* record = reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(
      SideDataOf(track, AV_PKT_DATA_DOVI_CONF));
  return record != nullptr && record->dv_profile == 5;
}

}  // namespace

absl::StatusOr<Decoder> Decoder::Open(Container container) {
  if (container.video() == nullptr) return InvalidArgument() << "the file has no video track";
  if (NeedsDolbyVision(*container.video())) {
    return Unimplemented() << "the colours of Dolby Vision's profile 5 cannot be decoded";
  }
  const AVStream& track = *container.video();
  Decoder decoder(std::move(container));
  WEFT_ASSIGN_OR_RETURN(decoder.codec_,
                        NewDecoder(FindDecoder(track), *track.codecpar, track.time_base));
  // 0 is one for each core. Each thread holds a frame back.
  decoder.codec_->thread_count = decoder.container_.is_live() ? 1 : 0;
  return decoder;
}

// It is told to fail rather than paint over damage. But H.264 would then fail where a file was cut
// within an open GOP, which loses nothing. There it marks damaged frames instead, which it does
// reliably only if it decodes one frame at a time.
absl::Status Decoder::OpenCodec(const AVPacket& first) {
  const bool is_strict = codec_->codec_id != AV_CODEC_ID_H264 || HasIdrPicture(first, *codec_);
  codec_->err_recognition = AV_EF_CRCCHECK | (is_strict ? AV_EF_EXPLODE : 0);
  if (!is_strict) codec_->thread_count = 1;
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
      WEFT_ASSIGN_OR_RETURN(frame, DecodeGoodFrame());
    }
    if (!deinterlacer_) {
      if (frame == nullptr || !IsInterlaced(*frame)) return frame;
      WEFT_ASSIGN_OR_RETURN(deinterlacer_,
                            FilterGraph::Create(*frame, "bwdif=mode=send_frame:deint=interlaced"));
    }
    is_draining_ = frame == nullptr || !deinterlacer_->Takes(*frame);
    WEFT_RETURN_IF_ERROR(deinterlacer_->Send(is_draining_ ? nullptr : frame.get()));
    if (is_draining_) held_ = std::move(frame);
  }
}

// Cameras garble a frame now and then, and a lost packet spoils a stream until its next keyframe.
absl::StatusOr<AvPtr<AVFrame>> Decoder::DecodeGoodFrame() {
  constexpr int kMostBadFramesInARow = 300;
  for (int bad = 0; bad < kMostBadFramesInARow; ++bad) {
    absl::StatusOr<AvPtr<AVFrame>> frame = Decode();
    if (!container_.is_live() || !absl::IsDataLoss(frame.status())) return frame;
  }
  return DataLoss() << "its frames cannot be decoded";
}

absl::StatusOr<AvPtr<AVFrame>> Decoder::Decode() {
  if (!avcodec_is_open(codec_.get())) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> first, FirstKeyframe());
    if (first == nullptr) return nullptr;
    WEFT_RETURN_IF_ERROR(OpenCodec(*first));
    WEFT_RETURN_IF_ERROR(ReadStatus(avcodec_send_packet(codec_.get(), first.get())));
  }
  AvPtr<AVFrame> frame = Own(av_frame_alloc());
  int received = 0;
  while ((received = avcodec_receive_frame(codec_.get(), frame.get())) == AVERROR(EAGAIN)) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, NextPacket());
    WEFT_RETURN_IF_ERROR(ReadStatus(avcodec_send_packet(codec_.get(), packet.get())));
  }
  if (received == AVERROR_EOF) return nullptr;
  WEFT_RETURN_IF_ERROR(ReadStatus(received));
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    return Damaged("a frame is incomplete");
  }
  return frame;
}

// A recording may begin between keyframes. Decoders would fail on those frames, or paint them grey.
absl::StatusOr<AvPtr<AVPacket>> Decoder::FirstKeyframe() {
  for (;; ++skipped_frames_) {
    WEFT_ASSIGN_OR_RETURN(AvPtr<AVPacket> packet, NextPacket());
    if (packet == nullptr || (packet->flags & AV_PKT_FLAG_KEY) != 0) return packet;
  }
}

absl::StatusOr<AvPtr<AVPacket>> Decoder::NextPacket() {
  while (true) {
    WEFT_ASSIGN_OR_RETURN(AvPtr<AVPacket> packet, container_.Next());
    if (packet == nullptr || packet->stream_index == track().index) return packet;
    if (other_tracks_) other_tracks_(*packet);
  }
}

}  // namespace weft::internal
