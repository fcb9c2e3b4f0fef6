#include "weft/framework/runtime/back_pressure.h"

#include <unordered_set>

#include "weft/framework/runtime/diagnosis.h"

namespace weft::internal {
namespace {

using Role = RunNode::Role;
using WhenFull = OutputStreamPoller::WhenFull;

bool IsPoller(const RunQueue* queue) { return queue->consumer->role == Role::kPoller; }

bool Blocks(const PollerLimit& limit) {
  return limit.size >= 0 && limit.when_full == WhenFull::kBlock;
}

}  // namespace

BackPressure::BackPressure(RunState& run_state, std::function<void(RunNode&)> released)
    : run_state_(run_state),
      budget_(run_state.plan.options.queue_budget),
      released_(std::move(released)) {
  for (RunQueue& queue : run_state.queues) SetLimit(queue, queue.limit);
}

absl::Status BackPressure::OnGrowth(RunQueue& queue) {
  const PollerLimit& limit = queue.consumer->poller_limit;
  if (!IsPoller(&queue) || Blocks(limit)) {
    Update(queue);
  } else if (limit.size >= 0 && limit.when_full == WhenFull::kDropOldest) {
    while (queue.size() > queue.limit || IsOverBudget(queue)) queue.Drop();
  } else if (IsOverBudget(queue)) {
    return BudgetError(queue);
  } else if (queue.size() > queue.limit) {
    return ResourceExhausted() << queue.Describe() << " is past its limit of " << queue.limit
                               << " packets; the application is not reading it fast enough";
  }
  return absl::OkStatus();
}

void BackPressure::SetPollerLimit(RunNode& poller, PollerLimit limit) {
  poller.poller_limit = limit;
  SetLimit(InputOf(poller, 0), limit.size < 0 ? kNoLimit : limit.size);
}

absl::Status BackPressure::ResolveDeadlock() {
  // Raising a limit takes the queue out of the list, and only ever moves a later one forward.
  for (size_t i = full_.size(); i-- > 0;) {
    RunQueue& queue = *full_[i];
    if (IsPoller(&queue) || !HoldsBackANode(queue)) continue;
    if (run_state_.plan.graph->expanded.config.report_deadlock()) {
      return Unavailable() << "deadlock: " << queue.Describe() << " is full at " << queue.size()
                           << " packets, and report_deadlock forbids it to grow. "
                           << ExplainWait(run_state_, *queue.consumer);
    }
    if (!queue.over_budget) {
      SetLimit(queue, queue.size() + 1);
    } else if (std::ranges::none_of(full_, IsPoller)) {  // Else reading that may yet help.
      return BudgetError(queue);
    }
  }
  return absl::OkStatus();
}

bool BackPressure::HoldsAProducer() const {
  return std::ranges::any_of(full_, [](const RunQueue* queue) {
    return queue->over_budget && queue->stream->producer->held;
  });
}

absl::Status BackPressure::CheckBudgetsBelow(const RunNode& node) {
  for (RunQueue* queue : full_) {
    if (queue->over_budget && std::ranges::count(Origins(*queue->stream), &node) > 0) {
      return BudgetError(*queue);
    }
  }
  return absl::OkStatus();
}

// One packet is always allowed, however large.
bool BackPressure::IsOverBudget(const RunQueue& queue) const {
  return queue.size() > 1 && (queue.size() >= budget_.packets || queue.bytes_ >= budget_.bytes);
}

void BackPressure::SetLimit(RunQueue& queue, size_t limit) {
  queue.limit = std::max<size_t>(limit, 1);
  queue.attention_size = std::min(queue.limit, budget_.packets);
  Update(queue);
}

void BackPressure::Update(RunQueue& queue) {
  const bool throttles = !IsPoller(&queue) || Blocks(queue.consumer->poller_limit);
  const bool over_budget = throttles && IsOverBudget(queue);
  const bool full = over_budget || (throttles && queue.size() >= queue.limit);
  if (over_budget != queue.over_budget) {
    queue.over_budget = over_budget;
    Throttle(*queue.stream->producer, queue, over_budget ? 1 : -1);
  }
  if (full == (queue.full_index >= 0)) return;

  if (full) {
    queue.full_index = static_cast<int>(full_.size());
    full_.push_back(&queue);
  } else {
    full_[queue.full_index] = full_.back();
    full_.back()->full_index = queue.full_index;
    full_.pop_back();
    queue.full_index = -1;
  }
  queue.consumer->full_queues += full ? 1 : -1;
  for (RunNode* origin : Origins(*queue.stream)) Throttle(*origin, queue, full ? 1 : -1);
}

void BackPressure::Throttle(RunNode& node, const RunQueue& cause, int change) {
  if (IsPoller(&cause)) node.poller_throttles += change;
  node.throttles += change;
  if (node.throttles == 0) released_(node);
}

const std::vector<RunNode*>& BackPressure::Origins(Stream& stream) {
  if (stream.origins) return *stream.origins;
  std::vector<RunNode*> origins;
  std::unordered_set<RunNode*> seen = {stream.producer};
  std::vector<RunNode*> pending = {stream.producer};
  const auto visit = [&](RunNode* node) {
    if (seen.insert(node).second) pending.push_back(node);
  };
  while (!pending.empty()) {
    RunNode* const node = pending.back();
    pending.pop_back();
    if (node->inputs.empty()) origins.push_back(node);
    for (size_t port = 0; port < node->inputs.size(); ++port) {
      const Stream& input = *InputOf(*node, port).stream;
      if (input.origins) {
        std::ranges::for_each(*input.origins, visit);
      } else {
        visit(input.producer);
      }
    }
  }
  return stream.origins.emplace(std::move(origins));
}

bool BackPressure::HoldsBackANode(RunQueue& queue) {
  const auto is_stuck = [](const RunNode* node) {
    return node->held && node->poller_throttles == 0;
  };
  return (queue.over_budget && is_stuck(queue.stream->producer)) ||
         std::ranges::any_of(Origins(*queue.stream), is_stuck);
}

absl::Status BackPressure::BudgetError(const RunQueue& queue) const {
  return ResourceExhausted() << queue.Describe() << " has reached the budget with " << queue.size()
                             << " packets of " << queue.bytes_ << " bytes (queue_budget allows "
                             << budget_.packets << " and " << budget_.bytes << "). "
                             << (IsPoller(&queue) ? "The application is not reading it."
                                                  : ExplainWait(run_state_, *queue.consumer));
}

}  // namespace weft::internal
