#include "weft/media/files.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "weft/media/io/items.h"
#include "weft/media/io/sequence.h"
#include "weft/media/pictures/pictures.h"
#include "weft/media/tables/jsonl.h"
#include "weft/media/tables/npy.h"
#include "weft/media/video/video_reader.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

enum class Kind { kTensor, kEvents, kPicture, kAnimation, kVideo };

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

absl::StatusOr<std::unique_ptr<PacketReader>> NewReader(const std::string& path,
                                                        const ReadOptions& options) {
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

absl::StatusOr<std::unique_ptr<PacketWriter>> NewWriter(const std::string& path,
                                                        PendingOutputs& pending,
                                                        VideoOptions video) {
  WEFT_ASSIGN_OR_RETURN(const Format format, FindFormat(path, /*writing=*/true));
  if (format.kind == Kind::kEvents) return OpenJsonlWriter(path, pending);
  if (format.kind == Kind::kVideo) return OpenVideoWriter(path, pending, std::move(video));
  return OpenItemWriter(path, format.write_item, pending);
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenReader(const std::string& path,
                                                         const ReadOptions& options) {
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<PacketReader> reader, NewReader(path, options), _ << path);
  std::error_code error;
  reader->SetLive(fs::is_other(path, error));
  return reader;
}

absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWriter(const std::string& path,
                                                         PendingOutputs& pending,
                                                         VideoOptions video) {
  WEFT_ASSIGN_OR_RETURN(auto writer, NewWriter(path, pending, std::move(video)), _ << path);
  return writer;
}

bool IsPictureInput(const std::string& path) {
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/false);
  return format.ok() && format->kind != Kind::kVideo && format->kind != Kind::kEvents;
}

bool IsVideoOutput(const std::string& path) {
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/true);
  return format.ok() && format->kind == Kind::kVideo;
}

bool TakesOnePacket(const std::string& path) {
  const absl::StatusOr<Format> format = FindFormat(path, /*writing=*/true);
  return format.ok() && format->write_item != nullptr && !Sequence::Parse(path);
}

}  // namespace weft::internal
