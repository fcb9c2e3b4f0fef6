// What the calculators of one run have to tell the user.

#ifndef WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_
#define WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_

#include <cstdio>
#include <set>
#include <string>

#include "weft/framework/graph_options.h"
#include "weft/framework/mutex.h"

namespace weft::internal {

// Passes each text on once. Thread-safe.
class Warnings {
 public:
  void Add(const std::string& text, const GraphOptions& options) {
    const MutexLock lock(mutex_);
    if (given_.size() == kMost || !given_.insert(text).second) return;
    if (options.on_warning) return options.on_warning(text);
    std::fprintf(stderr, "weft: warning: %s\n", text.c_str());
  }

 private:
  static constexpr size_t kMost = 100;

  Mutex mutex_;
  std::set<std::string> given_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_
