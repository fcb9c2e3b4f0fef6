#include "weft/media/files.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "weft/media/items.h"
#include "weft/media/jsonl.h"
#include "weft/media/npy.h"
#include "weft/media/picture.h"
#include "weft/media/sequence.h"
#include "weft/media/video_reader.h"
#include "weft/media/video_writer.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

enum class Kind { kTensor, kEvents, kPicture, kVideo };

struct Format {
  const char* extension;
  Kind kind;
  bool writable = false;
  WriteItem write_item = nullptr;
};

constexpr Format kFormats[] = {
    {".npy", Kind::kTensor, true, WriteNpy},
    {".jsonl", Kind::kEvents, true},
    {".png", Kind::kPicture, true, WritePng},
    {".jpg", Kind::kPicture, true, WriteJpeg},
    {".jpeg", Kind::kPicture, true, WriteJpeg},
    {".bmp", Kind::kPicture},
    {".tif", Kind::kPicture},
    {".tiff", Kind::kPicture},
    {".webp", Kind::kPicture},
    {".mp4", Kind::kVideo, true},
    {".mov", Kind::kVideo, true},
    {".mkv", Kind::kVideo, true},
    {".webm", Kind::kVideo, true},
    {".3gp", Kind::kVideo},
    {".avi", Kind::kVideo},
    {".m2ts", Kind::kVideo},
    {".m4v", Kind::kVideo},
    {".mpeg", Kind::kVideo},
    {".mpg", Kind::kVideo},
    {".mts", Kind::kVideo},
    {".ts", Kind::kVideo},
};

absl::StatusOr<Format> FindFormat(const std::string& path, bool writing) {
  const std::string extension = absl::AsciiStrToLower(fs::path(path).extension().string());
  std::string known;
  for (const Format& format : kFormats) {
    if (writing && !format.writable) continue;
    if (extension == format.extension) return format;
    absl::StrAppend(&known, " ", format.extension);
  }
  return InvalidArgument() << "the name of an " << (writing ? "output" : "input")
                           << " must end in one of" << known;
}

absl::StatusOr<std::unique_ptr<PacketReader>> NewImageReader(const std::string& path,
                                                             Pixels pixels) {
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/false);
  if (!format.ok() || format->kind != Kind::kPicture) return OpenVideoReader(path, pixels);
  const auto read = [pixels](const std::string& item) { return ReadPicture(item, pixels); };
  return OpenItemReader(path, read, /*pictures=*/true);
}

absl::StatusOr<std::unique_ptr<PacketReader>> NewReader(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const Format format, FindFormat(path, /*writing=*/false));
  if (format.kind == Kind::kEvents) return OpenJsonlReader(path);
  if (format.kind == Kind::kTensor) return OpenItemReader(path, ReadNpy, /*pictures=*/false);
  return NewImageReader(path, Pixels::kAsStored);
}

absl::StatusOr<std::unique_ptr<PacketWriter>> NewWriter(const std::string& path,
                                                        OutputStaging& staging,
                                                        const StreamInfo* source) {
  static const StreamInfo kNoSource;
  WEFT_ASSIGN_OR_RETURN(const Format format, FindFormat(path, /*writing=*/true));
  if (format.kind == Kind::kEvents) return OpenJsonlWriter(path, staging);
  if (format.kind == Kind::kVideo) {
    return OpenVideoWriter(path, staging, source != nullptr ? *source : kNoSource);
  }
  return OpenItemWriter(path, format.write_item, staging);
}

// A file that exists is known by its device and inode, and any other by the path it would get.
using Identity = std::variant<std::pair<dev_t, ino_t>, fs::path>;

Identity Identify(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) == 0) return std::pair(status.st_dev, status.st_ino);
  return FollowLinks(path);
}

// The files that `path` names, as far as it takes to tell whether `other` names one of them.
std::set<Identity> FilesNamed(const std::string& path, const std::string& other) {
  std::set<Identity> files = {Identify(path)};
  const std::optional<Sequence> sequence = Sequence::Parse(path);
  if (!sequence) return files;
  const auto add = [&](int64_t number) { files.insert(Identify(sequence->Path(number))); };
  sequence->ForEachExisting(add);
  add(1'000'000'000);  // Here sequences meet whatever their padding.
  if (const auto number = sequence->NumberOf(FollowLinks(other).filename().string())) add(*number);
  return files;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenReader(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, NewReader(path), _ << path);
  return reader;
}

absl::StatusOr<std::unique_ptr<PacketReader>> OpenImageReader(const std::string& path,
                                                              Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(auto reader, NewImageReader(path, pixels), _ << path);
  return reader;
}

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWriter(const std::string& path,
                                                         OutputStaging& staging,
                                                         const StreamInfo* source) {
  WEFT_ASSIGN_OR_RETURN(auto writer, NewWriter(path, staging, source), _ << path);
  return writer;
}

bool Overlap(const std::string& a, const std::string& b) {
  const std::set<Identity> of_a = FilesNamed(a, b);
  return std::ranges::any_of(FilesNamed(b, a),
                             [&](const Identity& file) { return of_a.contains(file); });
}

}  // namespace weft::internal
