#include "weft/media/files.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "weft/media/io/items.h"
#include "weft/media/io/names.h"
#include "weft/media/io/pipes.h"
#include "weft/media/io/sequence.h"
#include "weft/media/pictures/pictures.h"
#include "weft/media/tables/jsonl.h"
#include "weft/media/tables/npy.h"
#include "weft/media/video/video_reader.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

enum class Kind { kTensor, kEvents, kRows, kPicture, kAnimation, kVideo };

struct Format {
  const char* extension;
  Kind kind;
  bool writable = false;
  WriteItem write_item = nullptr;
};

constexpr Format kFormats[] = {
    {".npy", Kind::kTensor, true, WriteNpy},
    {".jsonl", Kind::kEvents, true},
    {".csv", Kind::kRows, true},
    {".png", Kind::kPicture, true, WritePng},
    {".jpg", Kind::kPicture, true, WriteJpeg},
    {".jpeg", Kind::kPicture, true, WriteJpeg},
    {".avif", Kind::kPicture},
    {".bmp", Kind::kPicture},
    {".heic", Kind::kPicture},
    {".heif", Kind::kPicture},
    {".hif", Kind::kPicture},
    {".jfif", Kind::kPicture},
    {".mpo", Kind::kPicture},
    {".tif", Kind::kPicture},
    {".tiff", Kind::kPicture},
    {".gif", Kind::kAnimation},
    {".webp", Kind::kAnimation},
    {".mp4", Kind::kVideo, true},
    {".m4v", Kind::kVideo, true},
    {".mov", Kind::kVideo, true},
    {".mkv", Kind::kVideo, true},
    {".webm", Kind::kVideo, true},
    {".avi", Kind::kVideo, true},
    {".3g2", Kind::kVideo},
    {".3gp", Kind::kVideo},
    {".asf", Kind::kVideo},
    {".dv", Kind::kVideo},
    {".f4v", Kind::kVideo},
    {".flv", Kind::kVideo},
    {".m2ts", Kind::kVideo},
    {".mpeg", Kind::kVideo},
    {".mpg", Kind::kVideo},
    {".mts", Kind::kVideo},
    {".mxf", Kind::kVideo},
    {".ogg", Kind::kVideo},
    {".ogv", Kind::kVideo},
    {".ts", Kind::kVideo},
    {".vob", Kind::kVideo},
    {".wmv", Kind::kVideo},
    {".y4m", Kind::kVideo},
};

absl::StatusOr<Format> FindFormat(const std::string& path, bool writing) {
  if (writing && path == kStandardStream) return Format{"", Kind::kEvents};
  const std::string extension = absl::AsciiStrToLower(fs::path(path).extension().string());
  std::string known;
  for (const Format& format : kFormats) {
    if (writing ? !format.writable : format.kind == Kind::kRows) continue;
    if (extension == format.extension) return format;
    absl::StrAppend(&known, " ", format.extension);
  }
  return InvalidArgument() << "the name of an " << (writing ? "output" : "input")
                           << " must end in one of" << known;
}

// No video starts as a line of JSON does.
absl::StatusOr<std::unique_ptr<PacketReader>> ReadStandardInput(const ReadOptions& options) {
  const std::optional<char> first = PeekAtStandardInput();
  if (!first) return InvalidArgument() << "nothing is piped into it";
  const bool is_text = *first == '{' || *first == '\xef' || absl::ascii_isspace(*first);
  if (is_text && !options.only_images) return OpenJsonlReader(kStandardInputFile);
  return VideoReader::Open(kStandardInputFile, options.pixels, options.from_zero);
}

absl::StatusOr<std::unique_ptr<PacketReader>> NewReader(const std::string& path,
                                                        const ReadOptions& options) {
  if (options.is_from_user) {
    if (path == kStandardStream) return ReadStandardInput(options);
    if (IsUrl(path)) return OpenUrl(path, options.pixels);
    if (IsCamera(path)) return OpenCamera(path, options.pixels, options.camera);
  }
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/false);
  if (!options.only_images) {
    WEFT_RETURN_IF_ERROR(format.status());
    if (format->kind == Kind::kEvents) return OpenJsonlReader(path);
    if (format->kind == Kind::kTensor) return OpenItemReader(path, ReadNpy, /*pictures=*/false);
  }
  const Kind kind = format.ok() ? format->kind : Kind::kVideo;
  const Pixels pixels = options.pixels;
  if (std::error_code error;
      kind == Kind::kAnimation && !options.one_picture && fs::exists(path, error)) {
    return OpenAnimationReader(path, pixels);
  }
  if (kind == Kind::kPicture || kind == Kind::kAnimation) {
    const auto read = [pixels](const std::string& item) { return ReadPicture(item, pixels); };
    return OpenItemReader(path, read, /*pictures=*/true);
  }
  return VideoReader::Open(path, pixels, options.from_zero);
}

absl::StatusOr<std::unique_ptr<PacketWriter>> NewMediaWriter(const std::string& path,
                                                             PendingOutputs& pending,
                                                             WriteOptions options) {
  WEFT_ASSIGN_OR_RETURN(const Format format, FindFormat(path, /*writing=*/true));
  if (format.kind == Kind::kVideo) return OpenVideoWriter(path, pending, std::move(options.video));
  return OpenItemWriter(path, format.write_item, pending, options.is_one_file);
}

bool HasKind(const std::string& path, bool writing, std::initializer_list<Kind> kinds) {
  const absl::StatusOr<Format> format = FindFormat(path, writing);
  return format.ok() && std::ranges::count(kinds, format->kind) > 0;
}

}  // namespace

std::string FileOfInput(const std::string& path, const ReadOptions& options) {
  return options.is_from_user && path == kStandardStream ? kStandardInputFile : path;
}

absl::StatusOr<std::unique_ptr<PacketReader>> OpenReader(const std::string& path,
                                                         const ReadOptions& options) {
  const std::string file = FileOfInput(path, options);
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, NewReader(path, options),
                        _ << (IsCamera(path) ? "cannot open the camera " : "") << ShownName(file));
  if (std::error_code error; fs::is_other(file, error)) reader->SetLive();
  return reader;
}

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWriter(const std::string& path,
                                                         PendingOutputs& pending,
                                                         WriteOptions options) {
  if (IsTableOutput(path)) return OpenTable(path, pending, options.table);
  WEFT_ASSIGN_OR_RETURN(auto writer, NewMediaWriter(path, pending, std::move(options)), _ << path);
  return writer;
}

absl::StatusOr<std::unique_ptr<TableWriter>> OpenTable(const std::string& path,
                                                       PendingOutputs& pending,
                                                       const TableWriter::Contents& contents) {
  const auto kind = HasKind(path, /*writing=*/true, {Kind::kRows}) ? TableWriter::Kind::kCsv
                                                                   : TableWriter::Kind::kJsonl;
  WEFT_ASSIGN_OR_RETURN(auto table, TableWriter::Open(path, kind, pending, contents), _ << path);
  return table;
}

bool IsTableOutput(const std::string& path) {
  return HasKind(path, /*writing=*/true, {Kind::kEvents, Kind::kRows});
}

bool IsPictureOrVideo(const std::string& path) {
  return HasKind(path, /*writing=*/false, {Kind::kPicture, Kind::kAnimation, Kind::kVideo});
}

bool IsPictureInput(const std::string& path) {
  return !IsUrl(path) &&
         HasKind(path, /*writing=*/false, {Kind::kPicture, Kind::kAnimation, Kind::kTensor});
}

bool IsPictureOutput(const std::string& path) {
  return HasKind(path, /*writing=*/true, {Kind::kPicture});
}

bool IsVideoOutput(const std::string& path) {
  return HasKind(path, /*writing=*/true, {Kind::kVideo});
}

bool TakesOnePacket(const std::string& path) {
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/true);
  return format.ok() && format->write_item != nullptr && !Sequence::Parse(path);
}

}  // namespace weft::internal
