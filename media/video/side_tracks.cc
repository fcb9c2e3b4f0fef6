#include "weft/media/video/side_tracks.h"

#include <algorithm>
#include <span>

namespace weft::internal {
namespace {

bool GoesWithVideo(const Container& file, const AVStream& stream) {
  if (file.video() == nullptr) return true;
  const AVProgram* program =
      av_find_program_from_stream(&file.format(), nullptr, file.video()->index);
  return program == nullptr ||
         std::ranges::count(std::span(program->stream_index, program->nb_stream_indexes),
                            static_cast<unsigned>(stream.index)) > 0;
}

SideTrack Describe(const AVStream& stream) {
  AvPtr<AVCodecParameters> codec = Own(avcodec_parameters_alloc());
  if (avcodec_parameters_copy(codec.get(), stream.codecpar) < 0) throw std::bad_alloc();
  SideTrack track = {.index = stream.index,
                     .codec = std::move(codec),
                     .time_base = stream.time_base,
                     .start = Microseconds(stream.start_time, stream.time_base),
                     .disposition = stream.disposition};
  for (const char* key : {"language", "title"}) {
    if (const auto* tag = av_dict_get(stream.metadata, key, nullptr, 0)) {
      track.names[key] = tag->value;
    }
  }
  return track;
}

int64_t OriginOf(const Container& file) {
  if (const AVStream* video = file.video()) {
    return Microseconds(video->start_time, video->time_base).value_or(0);
  }
  if (!file.starts_anywhere()) return 0;
  return Microseconds(file.format().start_time, kMicroseconds).value_or(0);
}

}  // namespace

std::vector<SideTrack> ListSideTracks(const Container& file) {
  std::vector<SideTrack> tracks;
  for (const AVStream* stream : std::span(file.format().streams, file.format().nb_streams)) {
    const AVMediaType type = stream->codecpar->codec_type;
    if (type != AVMEDIA_TYPE_AUDIO && type != AVMEDIA_TYPE_SUBTITLE) continue;
    if (GoesWithVideo(file, *stream)) tracks.push_back(Describe(*stream));
  }
  return tracks;
}

absl::StatusOr<SideTracks> SideTracks::Open(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(Container opened, Container::Open(path, Container::Kind::kSound),
                        _ << path);
  const auto file = std::make_shared<Container>(std::move(opened));
  SideTracks side = {.path = path,
                     .tracks = ListSideTracks(*file),
                     .next = [file] { return file->Next(); },
                     .origin = OriginOf(*file)};
  if (side.tracks.empty()) return InvalidArgument() << path << ": the file has no audio track";
  return side;
}

}  // namespace weft::internal
