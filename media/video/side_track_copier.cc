#include "weft/media/video/side_track_copier.h"

#include <algorithm>
#include <string_view>
#include <utility>

extern "C" {
#include <libavutil/avstring.h>
}

#include "absl/strings/ascii.h"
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
  if (!track.has_format()) return {};
  // The MP4 standard lacks the lowest rates of MP3.
  const bool is_odd_mp3 = codec.codec_id == AV_CODEC_ID_MP3 && codec.sample_rate < 16'000;
  if (av_match_name(avcodec_get_name(codec.codec_id), kind.copied) && !is_odd_mp3) {
    return std::make_unique<TrackWriter>(track, file);
  }
  const AVCodec* encoder =
      avcodec_find_encoder_by_name(track.is_sound() ? kind.sound_encoder : kind.text_encoder);
  if (encoder == nullptr || avcodec_find_decoder(codec.codec_id) == nullptr) return {};
  if (track.is_sound()) {
    const bool fits = codec.ch_layout.nb_channels <= kMostConvertedChannels;
    return fits ? NewSoundConverter(track, file, *encoder) : nullptr;
  }
  const bool is_text =
      (avcodec_descriptor_get(codec.codec_id)->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  return is_text ? NewSubtitleConverter(track, file, *encoder) : nullptr;
}

std::string NameOf(const SideTrack& track, const std::string& path) {
  return absl::StrFormat("track %d of %s (%s, %s)", track.index, path,
                         track.is_sound() ? "sound" : "subtitles",
                         avcodec_get_name(track.codec->codec_id));
}

// Drones and dashboard cameras record their position as subtitles, each maker in its own words. All
// give two numbers, either with many decimals or with a degree sign.
bool MayHoldCoordinates(std::string_view text) {
  int count = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    const std::string_view next = rest.substr(1, 4);
    const size_t digits = std::ranges::find_if_not(next, absl::ascii_isdigit) - next.begin();
    const bool has_decimals = (rest[0] == '.' && digits >= 3) || (rest[0] == ',' && digits >= 4);
    if (absl::ascii_isdigit(text[i - 1]) && (has_decimals || rest.starts_with("°"))) ++count;
  }
  return count >= 2;
}

void AddChapter(const Chapter& chapter, int64_t origin, AVFormatContext& file) {
  if (chapter.end <= origin) return;
  auto* const added = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
  int count = static_cast<int>(file.nb_chapters);
  if (added == nullptr ||
      av_dynarray_add_nofree(static_cast<void*>(&file.chapters), &count, added) < 0) {
    av_free(added);
    throw std::bad_alloc();
  }
  file.nb_chapters = count;
  *added = {.id = count,
            .time_base = kMicroseconds,
            .start = std::max<int64_t>(chapter.start - origin, 0),
            .end = chapter.end - origin};
  for (const auto& [key, value] : chapter.tags) {
    av_dict_set(&added->metadata, key.c_str(), value.c_str(), 0);
  }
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
    } else if (track.has_format() || avcodec_find_decoder(track.codec->codec_id) == nullptr) {
      warnings.push_back(name + " can be neither decoded nor copied, and is left out");
      writers_[track.index] = nullptr;
    }
  }
  const auto is_sound_kept = [](const auto& entry) {
    return entry.second != nullptr && entry.second->input().is_sound();
  };
  for (const SideTrack& track : input_.tracks) {
    if (track.is_sound() && writers_.contains(track.index) &&
        std::ranges::none_of(writers_, is_sound_kept)) {
      return Unimplemented()
             << NameOf(track, input_.path)
             << " can be neither decoded nor copied; give --no-audio to do without sound";
    }
  }
  if (kind->muxer == kMatroska.muxer) {
    for (const SideTrack& font : input_.fonts) WEFT_RETURN_IF_ERROR(TrackWriter(font, file).Open());
  }
  for (Chapter& chapter : input_.chapters) {
    std::erase_if(chapter.tags, [this](const auto& tag) { return Withholds(tag.second); });
    AddChapter(chapter, input_.origin, file.format());
  }
  return absl::OkStatus();
}

bool SideTrackCopier::Withholds(std::string_view text) {
  const bool withholds = !keeps_coordinates_ && MayHoldCoordinates(text);
  has_dropped_coordinates_ |= withholds;
  return withholds;
}

absl::Status SideTrackCopier::CopyUntil(int64_t microseconds) {
  while (true) {
    if (next_ == nullptr) {
      WEFT_ASSIGN_OR_RETURN(next_, input_.next(), _ << input_.path);
    }
    if (next_ == nullptr) return absl::OkStatus();
    const auto found = writers_.find(next_->stream_index);
    if (found == writers_.end()) {
      return Unimplemented() << "track " << next_->stream_index << " of " << input_.path
                             << " begins too late to be kept from a pipe; save it as a file first, "
                                "or give --no-audio";
    }
    if (found->second == nullptr) {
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
    const std::string_view text(reinterpret_cast<const char*>(packet->data), packet->size);
    if (!writer.input().is_sound() && Withholds(text)) continue;
    WEFT_RETURN_IF_ERROR(writer.Write(*packet)) << NameOf(writer.input(), input_.path);
  }
}

absl::Status SideTrackCopier::Finish(std::vector<std::string>& warnings) {
  if (has_dropped_coordinates_)
    warnings.emplace_back("subtitles or chapter titles that may give a location are left out");
  for (const auto& [index, writer] : writers_) {
    if (writer == nullptr) continue;
    WEFT_RETURN_IF_ERROR(writer->Finish()) << NameOf(writer->input(), input_.path);
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
