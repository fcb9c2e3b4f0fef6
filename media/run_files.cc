#include "weft/media/run_files.h"

#include <algorithm>
#include <filesystem>

#include "weft/media/io/names.h"
#include "weft/media/io/overlap.h"

namespace weft::internal {

namespace fs = std::filesystem;

absl::Status RunFiles::NoteInput(const char* role, const std::string& path) {
  return Note({role, path, /*is_written=*/false});
}

absl::Status RunFiles::NoteOutput(const char* role, const std::string& path) {
  return Note({role, path, /*is_written=*/true});
}

absl::Status RunFiles::Note(Use use) {
  const MutexLock lock(mutex_);
  for (const Use& other : uses_) {
    if ((!use.is_written && !other.is_written) || !Overlap(use.path, other.path)) continue;
    const Use& written = use.is_written ? use : other;
    const Use& victim = use.is_written ? other : use;
    const std::string lost = victim.path == kStandardInputFile
                                 ? "the file on standard input"
                                 : std::string("the ") + victim.role + " " + victim.path;
    return InvalidArgument() << "the " << written.role << " " << written.path << " would overwrite "
                             << lost;
  }
  uses_.push_back(std::move(use));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<PacketReader>> RunFiles::OpenInput(const std::string& path,
                                                                  const std::string& stream,
                                                                  const ReadOptions& options) {
  WEFT_RETURN_IF_ERROR(NoteInput("input", FileOfInput(path, options)));
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, OpenReader(path, options));
  if (reader->info().cannot_wait) pending_.SetRecording();
  if (std::shared_ptr<VideoSource> video = reader->video()) {
    const MutexLock lock(mutex_);
    videos_.push_back({stream, std::move(video)});
  }
  return reader;
}

absl::StatusOr<std::unique_ptr<PacketWriter>> RunFiles::OpenOutput(const std::string& path,
                                                                   WriteOptions options) {
  VideoOptions& video = options.video;
  if (omissions_.coordinates) video.keeps_coordinates = false;
  if (omissions_.sound) {
    video.keeps_sound = false;
    video.sound_path.clear();
  }
  if (!video.sound_path.empty()) WEFT_RETURN_IF_ERROR(NoteInput("sound file", video.sound_path));
  WEFT_RETURN_IF_ERROR(NoteOutput("output", path));
  return OpenWriter(path, pending_, std::move(options));
}

absl::StatusOr<std::unique_ptr<TableWriter>> RunFiles::OpenTable(
    const std::string& path, const TableWriter::Contents& contents) {
  WEFT_RETURN_IF_ERROR(NoteOutput("output", path));
  return internal::OpenTable(path, pending_, contents);
}

absl::StatusOr<std::string> RunFiles::Stage(const char* role, const std::string& path) {
  WEFT_RETURN_IF_ERROR(NoteOutput(role, path));
  WEFT_ASSIGN_OR_RETURN(std::string staged, pending_.Stage(path), _ << path);
  return staged;
}

std::vector<RunFiles::Video> RunFiles::videos() const {
  const MutexLock lock(mutex_);
  return videos_;
}

void RunFiles::SetHeaderRate(const std::string& stream, double rate) {
  const MutexLock lock(mutex_);
  for (Video& video : videos_) {
    if (video.stream == stream) video.header_rate = rate;
  }
}

void RunFiles::NoteStop(PacketReader& reader, bool holds_a_packet) {
  if (reader.info().live) return;
  if (holds_a_packet || reader.Next().value_or(StreamEvent()).has_value()) is_cut_short_ = true;
}

absl::Status RunFiles::CommitPartial() {
  return pending_.CommitAside([this](const fs::path& place) { return PartialName(place); });
}

std::string RunFiles::PartialName(const std::string& path) const {
  std::error_code error;
  if (IsStandardOutput(path) || fs::is_other(path, error)) return path;
  fs::path name = fs::is_symlink(path, error) ? FollowLinks(path) : fs::path(path);
  const std::string extension = ".partial" + name.extension().string();
  const MutexLock lock(mutex_);
  do {
    name.replace_extension(extension);
  } while (std::ranges::any_of(uses_, [&](const Use& use) { return Overlap(name, use.path); }));
  return name;
}

std::shared_ptr<RunFiles> RunFilesService::Join() {
  if (given_ != nullptr) return given_;
  const MutexLock lock(mutex_);
  std::shared_ptr<RunFiles> files = current_.lock();
  if (files == nullptr) current_ = files = std::make_shared<RunFiles>();
  return files;
}

}  // namespace weft::internal
