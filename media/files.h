// Files as streams of packets. The extension, in any case, chooses the format: see docs/files.md.

#ifndef WEFT_MEDIA_FILES_H_
#define WEFT_MEDIA_FILES_H_

#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"
#include "weft/media/io/pending_outputs.h"
#include "weft/media/io/pixels.h"
#include "weft/media/tables/table_writer.h"
#include "weft/media/video/live.h"
#include "weft/media/video/video_writer.h"

namespace weft::internal {

struct ReadOptions {
  Pixels pixels = Pixels::kAsStored;
  bool only_images = false;  // Any file without a picture's extension is read as a video.
  bool from_zero = false;    // A video's timestamps count from its first frame.
  bool one_picture = false;  // An animated picture gives only its first frame.
  // The path is from the command line, so it may also name a camera, a URL or standard input.
  bool is_from_user = false;
  CameraOptions camera;
};

struct WriteOptions {
  VideoOptions video;
  TableWriter::Contents table;
  bool is_one_file = false;  // A %d in its name is text.
};

// The file that OpenReader reads. It is `path` itself, unless that is the user's kStandardStream.
std::string FileOfInput(const std::string& path, const ReadOptions& options);

absl::StatusOr<std::unique_ptr<PacketReader>> OpenReader(const std::string& path,
                                                         const ReadOptions& options = {});

// Nothing appears at `path` until `pending` is committed, which must outlive the writer.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWriter(const std::string& path,
                                                         PendingOutputs& pending,
                                                         WriteOptions options = {});
// The same, for a path for which IsTableOutput.
absl::StatusOr<std::unique_ptr<TableWriter>> OpenTable(const std::string& path,
                                                       PendingOutputs& pending,
                                                       const TableWriter::Contents& contents);

// Whether it names a .jsonl or .csv file, or standard output.
bool IsTableOutput(const std::string& path);

// Whether it has the extension of a picture or a video that can be read.
bool IsPictureOrVideo(const std::string& path);

// Whether it names an input that is a picture, an animated one, a tensor, or a sequence of those.
bool IsPictureInput(const std::string& path);

// Whether it has the extension of a picture that can be written.
bool IsPictureOutput(const std::string& path);

// Whether it names a video that can be written.
bool IsVideoOutput(const std::string& path);

// Whether it names an output that takes a single packet: a lone picture or tensor.
bool TakesOnePacket(const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_FILES_H_
