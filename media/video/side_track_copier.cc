#include "weft/media/video/side_track_copier.h"

#include <algorithm>
#include <string_view>
#include <utility>

extern "C" {
#include <libavutil/avstring.h>
}

#include "absl/strings/str_format.h"

namespace weft::internal {
namespace {

// Codecs go by FFmpeg's names.
struct FileKind {
  std::string_view muxer;
  const char* copied;  // What players expect to find in it.
  const char* sound_encoder;
  const char* text_encoder;
};

constexpr FileKind kMatroska = {
    "matroska",
    "aac,mp2,mp3,ac3,eac3,dts,truehd,alac,flac,opus,vorbis,pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,"
    "pcm_s24be,pcm_s32le,pcm_f32le,subrip,ass,webvtt,dvd_subtitle,dvb_subtitle,hdmv_pgs_subtitle",
    "aac", "subrip"};

constexpr FileKind kFileKinds[] = {
    kMatroska,
    {"mp4", "aac,mp3,ac3,eac3,alac,opus,mov_text", "aac", "mov_text"},
    {"ipod", "aac,ac3,alac,mov_text", "aac", "mov_text"},
    {"mov",
     "aac,mp3,ac3,eac3,alac,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_f32le,mov_text",
     "aac", "mov_text"},
    {"webm", "opus,vorbis,webvtt", "libopus", "webvtt"},
    {"avi", "", "pcm_s16le", ""},  // Its sound has no times, so gaps must be filled with silence.
};

// Null if this kind of file cannot take the track.
std::unique_ptr<TrackWriter> NewWriter(const SideTrack& track, const FileKind& kind,
                                       AvOutput& file) {
  const AVCodecParameters& codec = *track.codec;
  // A broadcast may announce a track, and then send none of it.
  if (track.is_sound() && (codec.sample_rate <= 0 || codec.ch_layout.nb_channels <= 0)) return {};
  if (av_match_name(avcodec_get_name(codec.codec_id), kind.copied)) {
    return std::make_unique<TrackWriter>(track, file);
  }
  const AVCodec* encoder =
      avcodec_find_encoder_by_name(track.is_sound() ? kind.sound_encoder : kind.text_encoder);
  if (encoder == nullptr || avcodec_find_decoder(codec.codec_id) == nullptr) return {};
  if (track.is_sound()) return NewSoundConverter(track, file, *encoder);
  const bool is_text =
      (avcodec_descriptor_get(codec.codec_id)->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  return is_text ? NewSubtitleConverter(track, file, *encoder) : nullptr;
}

std::string NameOf(const SideTrack& track, const std::string& path) {
  return absl::StrFormat("track %d of %s (%s, %s)", track.index, path,
                         track.is_sound() ? "sound" : "subtitles",
                         avcodec_get_name(track.codec->codec_id));
}

}  // namespace

absl::Status SideTrackCopier::AddTo(AvOutput& file, std::vector<std::string>& warnings) {
  const FileKind* kind =
      std::ranges::find(kFileKinds, file.format().oformat->name, &FileKind::muxer);
  WEFT_RET_CHECK(kind != std::end(kFileKinds));
  for (const SideTrack& track : input_.tracks) {
    const std::string name = NameOf(track, input_.path);
    if (std::unique_ptr<TrackWriter> writer = NewWriter(track, *kind, file)) {
      WEFT_RETURN_IF_ERROR(writer->Open()) << name;
      writers_[track.index] = std::move(writer);
    } else if (NewWriter(track, kMatroska, file) != nullptr) {
      return InvalidArgument() << "this kind of file cannot hold " << name
                               << "; write .mkv, or leave out sound and subtitles with --no-audio";
    } else {
      warnings.push_back(name + " can be neither decoded nor copied, and is left out");
    }
  }
  return absl::OkStatus();
}

absl::Status SideTrackCopier::CopyUntil(int64_t microseconds) {
  while (true) {
    if (next_ == nullptr) {
      WEFT_ASSIGN_OR_RETURN(next_, input_.next(), _ << input_.path);
    }
    if (next_ == nullptr) return absl::OkStatus();
    const auto found = writers_.find(next_->stream_index);
    if (found == writers_.end()) {
      next_.reset();
      continue;
    }
    TrackWriter& writer = *found->second;
    const AVRational time_base = writer.input().time_base;
    const std::optional<int64_t> time = Microseconds(next_->pts, time_base);
    if (time && *time - input_.origin >= microseconds) return absl::OkStatus();

    const AvPtr<AVPacket> packet = std::move(next_);
    const int64_t origin = av_rescale_q(input_.origin, kMicroseconds, time_base);
    packet->pts = packet->dts = time ? packet->pts - origin : AV_NOPTS_VALUE;
    if (time && packet->pts < -packet->duration) continue;  // What trimming left, unheard.
    WEFT_RETURN_IF_ERROR(writer.Write(*packet)) << NameOf(writer.input(), input_.path);
  }
}

absl::Status SideTrackCopier::Finish() {
  for (const auto& [index, writer] : writers_) {
    WEFT_RETURN_IF_ERROR(writer->Finish()) << NameOf(writer->input(), input_.path);
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
