// What the calculators of one run have to tell the user.

#ifndef WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_
#define WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "weft/framework/graph_options.h"

namespace weft::internal {

// Passes each text on once. Thread-safe.
class Warnings {
 public:
  void Add(const std::string& text, const GraphOptions& options) {
    const std::lock_guard lock(mutex_);
    if (given_.size() == kMost || !given_.insert(text).second) return;
    if (options.on_warning) return options.on_warning(text);
    std::fprintf(stderr, "weft: warning: %s\n", text.c_str());
  }

 private:
  static constexpr size_t kMost = 100;

  std::mutex mutex_;
  std::set<std::string> given_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_WARNINGS_H_
