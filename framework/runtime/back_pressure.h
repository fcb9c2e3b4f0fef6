// Keeps queues short by pausing what feeds them.

#ifndef WEFT_FRAMEWORK_RUNTIME_BACK_PRESSURE_H_
#define WEFT_FRAMEWORK_RUNTIME_BACK_PRESSURE_H_

#include <functional>
#include <vector>

#include "weft/framework/runtime/run_state.h"

namespace weft::internal {

// A queue is *full* at its limit, and then throttles the sources and graph inputs upstream. It is
// *over budget* at GraphOptions::queue_budget, and then throttles its producer too, whatever that
// is. Limits can be raised to get out of a deadlock; the budget cannot.
class BackPressure {
 public:
  // `released` is called for each node that is no longer throttled.
  BackPressure(RunState& run_state, std::function<void(RunNode&)> released);

  // Whether a queue that has just grown must be given to OnGrowth.
  bool NeedsAttention(const RunQueue& queue) const {
    return queue.size() >= queue.attention_size || queue.bytes_ >= budget_.bytes;
  }
  // Fails if a poller has overflowed.
  absl::Status OnGrowth(RunQueue& queue);
  // After packets have left a node's queues.
  void OnShrinkage(RunNode& node) {
    if (node.full_queues > 0) [[unlikely]] {
      for (size_t port = 0; port < node.inputs.size(); ++port) Update(InputOf(node, port));
    }
  }

  void SetPollerLimit(RunNode& poller, PollerLimit limit);

  // For an idle graph: raises by one packet each limit that holds back a node which could go on.
  // Fails if the budget or report_deadlock forbids that.
  absl::Status ResolveDeadlock();

  // Whether a node has work to do, and is paused by a queue that is over budget.
  bool HoldsAProducer() const;
  // Fails if a queue that descends from `node`, a source or graph input, is over budget.
  absl::Status CheckBudgetsBelow(const RunNode& node);

  const std::vector<RunQueue*>& full_queues() const { return full_; }

 private:
  bool IsOverBudget(const RunQueue& queue) const;
  void SetLimit(RunQueue& queue, size_t limit);
  void Update(RunQueue& queue);
  void Throttle(RunNode& node, const RunQueue& cause, int change);
  const std::vector<RunNode*>& Origins(Stream& stream);
  bool HoldsBackANode(RunQueue& queue);
  absl::Status BudgetError(const RunQueue& queue) const;

  RunState& run_state_;
  const QueueBudget budget_;
  const std::function<void(RunNode&)> released_;
  std::vector<RunQueue*> full_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_BACK_PRESSURE_H_
