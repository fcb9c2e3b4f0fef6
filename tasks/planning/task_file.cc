#include "weft/tasks/planning/task_file.h"

#include <memory>
#include <utility>

#include "weft/framework/support/read_file.h"

namespace weft::internal::task {

absl::StatusOr<File> File::Load(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, Archive::kMostBytes));
  return Hold(std::move(bytes), path);
}

absl::StatusOr<File> File::Hold(std::string bytes, std::string name) {
  if (bytes.size() > Archive::kMostBytes) {
    return ResourceExhausted() << name << ": a task's file may have at most "
                               << (Archive::kMostBytes >> 20) << " MiB";
  }
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  File file({*owner, owner}, std::move(name));
  if (!file.contents_.IsTflite()) WEFT_RETURN_IF_ERROR(file.OpenAsBundle());
  return file;
}

absl::StatusOr<File> File::Entry(std::string_view entry) const {
  if (!is_bundle()) {
    return InvalidArgument() << name_ << ": it is a single model, but this task needs a .task "
                             << "bundle that holds " << entry;
  }
  const absl::StatusOr<ModelFile> contents = archive_->Read(entry, *bytes_left_);
  if (absl::IsResourceExhausted(contents.status())) {
    return ResourceExhausted() << name_ << ": with the entry \"" << entry
                               << "\", the task's files unpack to more than the limit of "
                               << (Archive::kMostBytes >> 20) << " MiB";
  }
  WEFT_RETURN_IF_ERROR(contents.status()) << name_;
  *bytes_left_ -= contents->bytes.size();
  File file(*contents, name_ + "/" + std::string(entry));
  file.bytes_left_ = bytes_left_;
  if (entry.ends_with(".task")) WEFT_RETURN_IF_ERROR(file.OpenAsBundle());
  return file;
}

absl::Status File::OpenAsBundle() {
  WEFT_ASSIGN_OR_RETURN(archive_, Archive::Open(contents_), _ << name_);
  return absl::OkStatus();
}

}  // namespace weft::internal::task
