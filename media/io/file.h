// A buffered file whose every failure is a status.

#ifndef WEFT_MEDIA_IO_FILE_H_
#define WEFT_MEDIA_IO_FILE_H_

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "weft/framework/status.h"

namespace weft::internal {

// `error` is a value of errno.
absl::Status SystemError(int error);

// The error for a file that cannot be decoded whole.
absl::Status Damaged(std::string_view detail);

// Errors do not name the file: the caller knows which name the user gave it.
class File {
 public:
  static absl::StatusOr<File> Open(const std::string& path);
  static absl::StatusOr<File> Create(const std::string& path);
  static absl::StatusOr<File> StandardOutput();
  // It has no name, and is gone once it is closed.
  static absl::StatusOr<File> Temporary();

  // Its reads do not block: see pipes.h.
  int descriptor() const { return fileno(file_.get()); }

  // Fails unless it is a regular file.
  absl::StatusOr<int64_t> Size() const;
  // Reads exactly `size` bytes of a regular file.
  absl::Status Read(void* data, size_t size);
  // Reads what is left, of a pipe too.
  absl::StatusOr<std::string> ReadAll(size_t max_size);
  // Reads up to the next line feed, which is dropped. False at the end of the file, and where
  // StopWaitingForPipes leaves a line unfinished.
  absl::StatusOr<bool> ReadLine(std::string& line, size_t max_size);

  absl::Status Write(const void* data, size_t size);
  absl::Status Write(std::string_view text) { return Write(text.data(), text.size()); }
  // Writes all that has been written to a temporary file.
  absl::Status WriteAllOf(File& temporary);
  absl::Status Flush();
  // Flushes the file, and goes back to its start.
  absl::Status Rewind();
  // A full disk may show only here.
  absl::Status Close();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  explicit File(std::FILE* file) : file_(file) {}

  std::unique_ptr<std::FILE, Closer> file_;
  bool is_dry_ = true;  // Nothing is buffered, and a pipe may have nothing yet.
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_FILE_H_
