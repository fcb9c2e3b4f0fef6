// All-or-nothing output: files are written out of sight, and take their names together.

#ifndef WEFT_MEDIA_IO_PENDING_OUTPUTS_H_
#define WEFT_MEDIA_IO_PENDING_OUTPUTS_H_

#include <atomic>
#include <filesystem>
#include <map>
#include <string>

#include "absl/functional/function_ref.h"
#include "weft/framework/mutex.h"
#include "weft/framework/status.h"

namespace weft::internal {

// Keeps a hidden folder beside the destinations, so that each move is a rename. Thread-safe.
class PendingOutputs {
 public:
  PendingOutputs();
  ~PendingOutputs();

  // Call this before Stage if the files cannot be made again. Their folder is then in plain sight,
  // and stays if they are never committed. Writers keep such files readable as they go.
  void SetRecording() { is_recording_ = true; }
  bool is_recording() const { return is_recording_; }

  // The path at which to write what Commit() will move to `destination`. Fails if `destination`
  // cannot be written. A device or a pipe cannot be replaced, so it is returned as it is.
  absl::StatusOr<std::string> Stage(const std::string& destination);

  // Moves every staged file into place. One that replaces a file inherits its permissions.
  absl::Status Commit();

  // For a run that was cut short: moves each file that is not empty to `rename` of its place.
  using Rename = absl::FunctionRef<std::filesystem::path(const std::filesystem::path&)>;
  absl::Status CommitAside(Rename rename);

  // Removes what any PendingOutputs has staged and not committed, when the process is about to be
  // ended. Recordings stay. None of them can stage a file after it.
  static void DiscardAll();

 private:
  absl::Status MoveFiles(Rename rename, bool even_empty);
  void Discard();

  std::atomic<bool> is_recording_ = false;
  Mutex mutex_;
  bool discarded_ ABSL_GUARDED_BY(mutex_) = false;
  std::map<std::filesystem::path, std::filesystem::path> hidden_by_folder_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_PENDING_OUTPUTS_H_
