#include "weft/media/video/side_tracks.h"

#include <set>
#include <span>

namespace weft::internal {
namespace {

std::span<AVStream*> StreamsOf(const Container& file) {
  return {file.format().streams, file.format().nb_streams};
}

Tags CopyTags(const AVDictionary* all, std::initializer_list<const char*> keys) {
  Tags tags;
  for (const char* key : keys) {
    if (const auto* tag = av_dict_get(all, key, nullptr, 0)) tags[key] = tag->value;
  }
  return tags;
}

bool IsFont(const AVStream& stream) {
  return stream.codecpar->codec_id == AV_CODEC_ID_TTF ||
         stream.codecpar->codec_id == AV_CODEC_ID_OTF;
}

SideTrack Describe(const AVStream& stream) {
  AvPtr<AVCodecParameters> codec = Own(avcodec_parameters_alloc());
  if (avcodec_parameters_copy(codec.get(), stream.codecpar) < 0) throw std::bad_alloc();
  return {.index = stream.index,
          .codec = std::move(codec),
          .time_base = stream.time_base,
          .start = Microseconds(stream.start_time, stream.time_base),
          .disposition = stream.disposition,
          .tags = CopyTags(stream.metadata, {"language", "title", "filename", "mimetype"})};
}

// Null if the packet does not tell.
AvPtr<AVCodecParameters> FormatOfSound(const AVPacket& packet, const AVStream& stream) {
  const auto decoder = NewDecoder(avcodec_find_decoder(stream.codecpar->codec_id), *stream.codecpar,
                                  stream.time_base);
  AvPtr<AVCodecParameters> format = Own(avcodec_parameters_alloc());
  const bool is_known = decoder.ok() && avcodec_open2(decoder->get(), nullptr, nullptr) >= 0 &&
                        avcodec_send_packet(decoder->get(), &packet) >= 0 &&
                        avcodec_parameters_from_context(format.get(), decoder->get()) >= 0;
  return is_known && format->sample_rate > 0 ? std::move(format) : nullptr;
}

// Reads the whole file, to find every track that has a packet, and its format.
absl::StatusOr<std::vector<SideTrack>> SurveyTracks(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(Container file, Container::Open(path, Container::Kind::kSound));
  std::map<int, SideTrack> found;
  std::set<int> settled;
  for (const SideTrack& track : ListSideTracks(file).tracks) {
    if (track.has_format() && track.start) settled.insert(track.index);
  }
  while (true) {
    WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, file.Next());
    if (packet == nullptr) break;
    const AVStream& stream = *StreamsOf(file)[packet->stream_index];
    if (!IsSideTrack(stream)) continue;
    if (!found.contains(stream.index)) found[stream.index] = Describe(stream);
    SideTrack& track = found[stream.index];
    if (!track.is_sound() || settled.contains(stream.index)) continue;
    track.start.reset();  // It is late, and so has no say in where an output begins.
    if (AvPtr<AVCodecParameters> format = FormatOfSound(*packet, stream)) {
      track.codec = std::move(format);
      settled.insert(stream.index);
    }
  }
  std::vector<SideTrack> tracks;
  tracks.reserve(found.size());
  for (auto& [index, track] : found) tracks.push_back(std::move(track));
  return tracks;
}

int64_t OriginOf(const Container& file) {
  if (const AVStream* video = file.video()) {
    return Microseconds(video->start_time, video->time_base).value_or(0);
  }
  if (!file.starts_anywhere()) return 0;
  return Microseconds(file.format().start_time, kMicroseconds).value_or(0);
}

}  // namespace

bool IsSideTrack(const AVStream& stream) {
  const AVMediaType type = stream.codecpar->codec_type;
  return type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE;
}

SideTracks ListSideTracks(const Container& file) {
  SideTracks side = {.origin = OriginOf(file)};
  for (const AVStream* stream : StreamsOf(file)) {
    if (IsFont(*stream)) side.fonts.push_back(Describe(*stream));
    if (IsSideTrack(*stream) && file.GoesWithVideo(*stream))
      side.tracks.push_back(Describe(*stream));
  }
  for (const AVChapter* chapter : std::span(file.format().chapters, file.format().nb_chapters)) {
    const std::optional<int64_t> start = Microseconds(chapter->start, chapter->time_base);
    const std::optional<int64_t> end = Microseconds(chapter->end, chapter->time_base);
    if (start && end)
      side.chapters.push_back({*start, *end, CopyTags(chapter->metadata, {"title"})});
  }
  return side;
}

absl::StatusOr<SideTracks> OpenSideTracks(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(Container opened, Container::Open(path, Container::Kind::kSound),
                        _ << path);
  const auto file = std::make_shared<Container>(std::move(opened));
  SideTracks side = ListSideTracks(*file);
  if (file->may_add_tracks() && !file->is_pipe()) {
    WEFT_ASSIGN_OR_RETURN(side.tracks, SurveyTracks(path), _ << path);
  }
  side.path = path;
  side.next = [file]() -> absl::StatusOr<AvPtr<AVPacket>> {
    while (true) {
      WEFT_ASSIGN_OR_RETURN(AvPtr<AVPacket> packet, file->Next());
      if (packet == nullptr || IsSideTrack(*StreamsOf(*file)[packet->stream_index])) return packet;
    }
  };
  return side;
}

}  // namespace weft::internal
