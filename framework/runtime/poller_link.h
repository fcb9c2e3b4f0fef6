// Ties an OutputStreamPoller to whichever run is current.

#ifndef WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_
#define WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_

#include <memory>

#include "weft/framework/mutex.h"
#include "weft/framework/runtime/run.h"

namespace weft::internal {

// Thread-safe.
class PollerLink {
 public:
  // `tap` is the poller's index among the graph's taps.
  explicit PollerLink(int tap) : tap_(tap) {}

  // Before the run starts.
  void Attach(std::shared_ptr<Run> run);
  // The graph is gone, so no further run will come.
  void Orphan();

 private:
  friend class weft::OutputStreamPoller;

  std::shared_ptr<Run> run();
  absl::StatusOr<std::shared_ptr<Run>> AwaitRun(Deadline deadline);

  const int tap_;
  Mutex mutex_;
  CondVar changed_;
  std::shared_ptr<Run> run_ ABSL_GUARDED_BY(mutex_);
  PollerLimit limit_ ABSL_GUARDED_BY(mutex_);
  bool orphaned_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_
