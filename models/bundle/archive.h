// The files in a .task bundle, or those appended to a .tflite model. Both are ZIP archives.

#ifndef WEFT_MODELS_BUNDLE_ARCHIVE_H_
#define WEFT_MODELS_BUNDLE_ARCHIVE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/models/model.h"

namespace weft::internal {

// Cheap to copy, and thread-safe. Any bytes give a result or an error, in bounded time and memory.
// Errors call the archive "it", and read well after the file's name and a colon.
class Archive {
 public:
  static constexpr uint64_t kMostEntries = 1024;
  static constexpr uint64_t kMostBytes = 512 << 20;  // Of all entries together, unpacked.

  // Reads only the list of entries, and keeps `file`.
  static absl::StatusOr<Archive> Open(const ModelFile& file);

  // In the archive's order. Folders and macOS's own files are left out, as is the start of the path
  // if all entries are in one folder.
  const std::vector<std::string>& names() const;
  bool Has(std::string_view name) const;

  // Unpacks an entry and checks its CRC. The result owns its bytes, which are aligned for
  // FlatBuffers, and may be an archive itself. NOT_FOUND lists the entries that there are.
  absl::StatusOr<ModelFile> Read(std::string_view name, uint64_t most_bytes = kMostBytes) const;

 private:
  struct Directory;

  explicit Archive(std::shared_ptr<const Directory> directory) : directory_(std::move(directory)) {}

  std::shared_ptr<const Directory> directory_;
};

// The first 64 bytes are enough to tell.
bool StartsAsBundle(const ModelFile& file);

// Fails for what a download or a checkout may leave in a model's place: an empty file, a web page
// or a Git LFS pointer. The first 256 bytes are enough to tell.
absl::Status CheckIsNoPlaceholder(std::string_view bytes);

}  // namespace weft::internal

#endif  // WEFT_MODELS_BUNDLE_ARCHIVE_H_
