// Reading a stream from a thread of the application's.

#ifndef WEFT_FRAMEWORK_OUTPUT_STREAM_POLLER_H_
#define WEFT_FRAMEWORK_OUTPUT_STREAM_POLLER_H_

#include <memory>

#include "weft/framework/deadline.h"
#include "weft/framework/packet.h"

namespace weft {
namespace internal {
class PollerLink;
}

// Made by CalculatorGraph::AddOutputStreamPoller. Thread-safe. It serves every later run, and what
// a run left in it can be read until the next one starts, even after the graph is destroyed.
class OutputStreamPoller {
 public:
  enum class WhenFull {
    kBlock,       // Pause the sources and graph inputs upstream.
    kDropOldest,  // The profile counts the drops.
    kFail,        // End the run with RESOURCE_EXHAUSTED.
  };

  explicit OutputStreamPoller(std::shared_ptr<internal::PollerLink> link);
  OutputStreamPoller(OutputStreamPoller&&) noexcept;
  OutputStreamPoller& operator=(OutputStreamPoller&&) noexcept;
  ~OutputStreamPoller();

  // Waits for the next packet. Once the queue is empty, fails with OUT_OF_RANGE if the stream has
  // ended, with the run's error if it failed, or with DEADLINE_EXCEEDED.
  absl::StatusOr<Packet> Next(Deadline deadline);
  // The same with no deadline. Returns false instead of an error.
  bool Next(Packet* packet);

  int QueueSize() const;
  // With -1, the default, the queue grows up to GraphOptions::queue_budget and then the run fails.
  void SetMaxQueueSize(int size, WhenFull when_full = WhenFull::kBlock);
  // Discards what is queued.
  void Reset();

 private:
  std::shared_ptr<internal::PollerLink> link_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_OUTPUT_STREAM_POLLER_H_
