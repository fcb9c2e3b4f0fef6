#include "weft/media/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "weft/media/io/pipes.h"

namespace weft::internal {

absl::Status SystemError(int error) {
  return {absl::ErrnoToStatusCode(error), std::generic_category().message(error)};
}

absl::Status Damaged(std::string_view detail) {
  return DataLoss() << "the file is cut short or damaged (" << detail << ")";
}

absl::StatusOr<File> File::Open(const std::string& path) {
  // Without O_NONBLOCK this would wait for a pipe's writer, and nothing could end the wait.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
  if (file == nullptr) return SystemError(errno);
  return File(file);
}

absl::StatusOr<File> File::Create(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return SystemError(errno);
  return File(file);
}

absl::StatusOr<File> File::StandardOutput() {
  const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
  if (file == nullptr) return SystemError(errno);
  return File(file);
}

absl::StatusOr<File> File::Temporary() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) return StatusBuilder(SystemError(errno)) << "cannot make a temporary file";
  return File(file);
}

absl::StatusOr<int64_t> File::Size() const {
  struct stat status;
  if (fstat(descriptor(), &status) != 0) return SystemError(errno);
  if (!S_ISREG(status.st_mode)) return InvalidArgument() << "not a regular file";
  return status.st_size;
}

absl::Status File::Read(void* data, size_t size) {
  if (size == 0 || std::fread(data, size, 1, file_.get()) == 1) return absl::OkStatus();
  if (std::ferror(file_.get())) return SystemError(errno);
  return DataLoss() << "the file is cut short";
}

absl::StatusOr<std::string> File::ReadAll(size_t max_size) {
  constexpr size_t kChunk = 1 << 16;
  const size_t known_size = Size().value_or(0);
  std::string contents;
  while (std::max(known_size, contents.size()) <= max_size) {
    if (!WaitForInput(descriptor())) return absl::CancelledError("stopped while waiting for it");
    const size_t filled = contents.size();
    contents.resize(filled < known_size ? known_size + kChunk : filled + kChunk);
    const size_t count = std::fread(&contents[filled], 1, contents.size() - filled, file_.get());
    contents.resize(filled + count);
    if (std::feof(file_.get())) return contents;
    if (std::ferror(file_.get()) && errno != EAGAIN) return SystemError(errno);
    std::clearerr(file_.get());
  }
  return ResourceExhausted() << "the file is larger than the limit of " << max_size << " bytes";
}

absl::StatusOr<bool> File::ReadLine(std::string& line, size_t max_size) {
  line.clear();
  while (!is_dry_ || WaitForInput(descriptor())) {
    for (int c; (c = getc_unlocked(file_.get())) != EOF; line.push_back(static_cast<char>(c))) {
      is_dry_ = false;
      if (c == '\n') return true;
      if (line.size() == max_size) {
        return ResourceExhausted()
               << "the line is longer than the limit of " << max_size << " bytes";
      }
    }
    if (!std::ferror(file_.get())) return !line.empty();
    if (errno != EAGAIN) return SystemError(errno);
    std::clearerr(file_.get());
    is_dry_ = true;
  }
  return false;
}

absl::Status File::Write(const void* data, size_t size) {
  if (size == 0 || std::fwrite(data, size, 1, file_.get()) == 1) return absl::OkStatus();
  return SystemError(errno);
}

absl::Status File::WriteAllOf(File& temporary) {
  WEFT_RETURN_IF_ERROR(temporary.Rewind());
  std::FILE* const source = temporary.file_.get();
  char chunk[1 << 14];
  while (!std::feof(source)) {
    const size_t count = std::fread(chunk, 1, sizeof chunk, source);
    if (std::ferror(source)) return SystemError(errno);
    WEFT_RETURN_IF_ERROR(Write(chunk, count));
  }
  return absl::OkStatus();
}

absl::Status File::Flush() {
  return std::fflush(file_.get()) == 0 ? absl::OkStatus() : SystemError(errno);
}

absl::Status File::Rewind() {
  return std::fseek(file_.get(), 0, SEEK_SET) == 0 ? absl::OkStatus() : SystemError(errno);
}

absl::Status File::Close() {
  return std::fclose(file_.release()) == 0 ? absl::OkStatus() : SystemError(errno);
}

}  // namespace weft::internal
