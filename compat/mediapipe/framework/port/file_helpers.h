// Whole files and folders.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_FILE_HELPERS_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_FILE_HELPERS_H_

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "mediapipe/framework/deps/file_path.h"
#include "mediapipe/framework/port/status.h"

namespace weft::internal {

inline absl::Status WriteFile(absl::string_view path, absl::string_view bytes,
                              std::ios::openmode mode) {
  std::ofstream file(std::string(path), mode);
  file.write(bytes.data(), std::ssize(bytes));
  if (file) file.close();
  return absl::ErrnoToStatus(file ? 0 : errno, path);
}

}  // namespace weft::internal

namespace mediapipe::file {

inline absl::Status GetContents(absl::string_view path, std::string* contents,
                                bool /*read_as_binary*/ = true) {
  std::ifstream file{std::string(path)};
  contents->clear();
  for (char block[16384]; file;) contents->append(block, file.read(block, sizeof(block)).gcount());
  return absl::ErrnoToStatus(file.eof() ? 0 : errno, path);
}

inline absl::Status SetContents(absl::string_view path, absl::string_view contents) {
  return weft::internal::WriteFile(path, contents, std::ios::trunc);
}

inline absl::Status AppendStringToFile(absl::string_view path, absl::string_view contents) {
  return weft::internal::WriteFile(path, contents, std::ios::app);
}

inline absl::Status Exists(absl::string_view path) {
  std::error_code error;
  const bool exists = std::filesystem::exists(std::filesystem::status(std::string(path), error));
  return absl::ErrnoToStatus(exists ? 0 : error.value(), path);
}

inline absl::Status IsDirectory(absl::string_view path) {
  MP_RETURN_IF_ERROR(Exists(path));
  return absl::ErrnoToStatus(std::filesystem::is_directory(std::string(path)) ? 0 : ENOTDIR, path);
}

inline absl::Status RecursivelyCreateDir(absl::string_view path) {
  std::error_code error;
  if (!path.empty()) std::filesystem::create_directories(std::string(path), error);
  return absl::ErrnoToStatus(error.value(), path);
}

// Adds the paths in `folder` that end in `suffix`.
inline absl::Status MatchFileTypeInDirectory(const std::string& folder, const std::string& suffix,
                                             std::vector<std::string>* paths) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().native().ends_with(suffix)) paths->push_back(entry.path());
  }
  return absl::ErrnoToStatus(error.value(), folder);
}

}  // namespace mediapipe::file

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_FILE_HELPERS_H_
