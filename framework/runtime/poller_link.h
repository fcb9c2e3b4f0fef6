// Ties an OutputStreamPoller to whichever run is current.

#ifndef WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_
#define WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_

#include <condition_variable>
#include <memory>
#include <mutex>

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

  const int tap_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Run> run_;
  PollerLimit limit_;
  bool orphaned_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_POLLER_LINK_H_
