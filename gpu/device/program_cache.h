// A device's compiled programs, in memory and on disk.

#ifndef WEFT_GPU_DEVICE_PROGRAM_CACHE_H_
#define WEFT_GPU_DEVICE_PROGRAM_CACHE_H_

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "weft/framework/mutex.h"
#include "weft/gpu/driver/driver.h"

namespace weft::internal {

// Both caches are bounded. A file that is damaged, or that the driver refuses, is made anew; one
// that cannot be written is done without. Thread-safe, and processes may share a directory.
class ProgramCache {
 public:
  // An empty `directory` keeps nothing on disk.
  ProgramCache(Driver& driver, Queue& queue, std::filesystem::path directory)
      : driver_(driver), queue_(queue), directory_(std::move(directory)) {}

  absl::StatusOr<std::shared_ptr<const Program>> Get(const std::string& source, int group_size);

  int64_t compiled() const { return compiled_; }

 private:
  absl::StatusOr<std::unique_ptr<Program>> LoadOrCompile(const std::string& source, int group_size);

  Driver& driver_;
  Queue& queue_;
  const std::filesystem::path directory_;
  Mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Program>> programs_ ABSL_GUARDED_BY(mutex_);
  std::atomic<int64_t> compiled_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_DEVICE_PROGRAM_CACHE_H_
