// A task's file, or a file inside it.

#ifndef WEFT_TASKS_PLANNING_TASK_FILE_H_
#define WEFT_TASKS_PLANNING_TASK_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weft/models/bundle/archive.h"

namespace weft::internal::task {

// Cheap to copy, and for one thread. Every error starts with the file's name.
class File {
 public:
  static absl::StatusOr<File> Load(const std::string& path);
  // `name` stands for the file in errors.
  static absl::StatusOr<File> Hold(std::string bytes, std::string name);

  // For an entry, it is such as "hand_landmarker.task/hand_detector.tflite".
  const std::string& name() const { return name_; }
  const ModelFile& contents() const { return contents_; }

  bool is_bundle() const { return archive_.has_value(); }
  bool Has(std::string_view entry) const { return is_bundle() && archive_->Has(entry); }
  // An entry whose name ends in .task is a bundle too. All that is read from a bundle, and from
  // those inside it, shares one limit.
  absl::StatusOr<File> Entry(std::string_view entry) const;

 private:
  File(ModelFile contents, std::string name)
      : contents_(std::move(contents)), name_(std::move(name)) {}

  absl::Status OpenAsBundle();

  ModelFile contents_;
  std::string name_;
  std::optional<Archive> archive_;
  std::shared_ptr<uint64_t> bytes_left_ = std::make_shared<uint64_t>(Archive::kMostBytes);
};

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_PLANNING_TASK_FILE_H_
