#include "weft/media/io/pending_outputs.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <set>

#include "weft/media/io/file.h"
#include "weft/media/io/names.h"
#include "weft/media/io/overlap.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

struct Census {
  Mutex mutex;
  std::set<PendingOutputs*> members ABSL_GUARDED_BY(mutex);
};

Census& AllPending() {
  static auto& census = *new Census;
  return census;
}

bool HasOnlyEmptyFiles(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, error)) {
    if (file.file_size(error) != 0) return false;
  }
  return true;
}

}  // namespace

PendingOutputs::PendingOutputs() {
  Census& census = AllPending();
  const MutexLock lock(census.mutex);
  census.members.insert(this);
}

PendingOutputs::~PendingOutputs() {
  Discard();
  Census& census = AllPending();
  const MutexLock lock(census.mutex);
  census.members.erase(this);
}

absl::StatusOr<std::string> PendingOutputs::Stage(const std::string& destination) {
  std::error_code error;
  const fs::file_status existing = fs::status(destination, error);
  if (fs::is_directory(existing)) return SystemError(EISDIR);
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) return SystemError(errno);
  if (fs::is_other(existing)) return destination;
  if (IsStandardOutput(destination)) {
    return FailedPrecondition() << "standard output goes to this file too";
  }

  const fs::path target = FollowLinks(destination);
  const fs::path folder = target.parent_path();
  const MutexLock lock(mutex_);
  WEFT_RET_CHECK(!discarded_);
  if (!hidden_by_folder_.contains(folder)) {
    std::string hidden = folder / (is_recording_ ? "weft-recording-XXXXXX" : ".weft-XXXXXX");
    if (mkdtemp(hidden.data()) == nullptr) {
      return StatusBuilder(SystemError(errno)) << "cannot write in " << folder.string();
    }
    hidden_by_folder_.emplace(folder, hidden);
  }
  return hidden_by_folder_.at(folder) / target.filename();
}

absl::Status PendingOutputs::Commit() {
  return MoveFiles([](const fs::path& place) { return place; }, /*even_empty=*/true);
}

absl::Status PendingOutputs::CommitAside(Rename rename) {
  return MoveFiles(rename, /*even_empty=*/false);
}

absl::Status PendingOutputs::MoveFiles(Rename rename, bool even_empty) {
  const MutexLock lock(mutex_);
  for (const auto& [folder, hidden] : hidden_by_folder_) {
    std::error_code error;
    for (const fs::directory_entry& staged : fs::directory_iterator(hidden, error)) {
      if (!even_empty && staged.file_size(error) == 0) continue;
      const fs::path place = folder / staged.path().filename();
      const fs::file_status older = fs::status(place, error);
      if (fs::exists(older)) fs::permissions(staged, older.permissions(), error);
      const fs::path destination = rename(place);
      fs::rename(staged, destination, error);
      if (error) return StatusBuilder(SystemError(error.value())) << destination.string();
    }
    if (error) return StatusBuilder(SystemError(error.value())) << hidden.string();
  }
  return absl::OkStatus();
}

void PendingOutputs::Discard() {
  const MutexLock lock(mutex_);
  std::error_code ignored;
  for (const auto& [folder, hidden] : hidden_by_folder_) {
    if (!is_recording_ || HasOnlyEmptyFiles(hidden)) fs::remove_all(hidden, ignored);
  }
  hidden_by_folder_.clear();
  discarded_ = true;
}

void PendingOutputs::DiscardAll() {
  Census& census = AllPending();
  const MutexLock lock(census.mutex);
  for (PendingOutputs* pending : census.members) pending->Discard();
}

}  // namespace weft::internal
