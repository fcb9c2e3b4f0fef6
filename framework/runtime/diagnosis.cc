#include "weft/framework/runtime/diagnosis.h"

#include <ranges>
#include <sstream>
#include <unordered_set>

namespace weft::internal {
namespace {

using Role = RunNode::Role;
using State = RunNode::State;

constexpr int kMostFindings = 40;

// The call that told of packets which the calculator itself keeps, if there are any.
const Invocation* BacklogOf(const RunNode& node) {
  if (node.state != State::kOpen || node.in_flight > 0 || node.newest_call == nullptr)
    return nullptr;
  return node.newest_call->backlog() > 0 ? node.newest_call : nullptr;
}

// The latest timestamp that every open graph input has settled, or Unset.
Timestamp FedUpTo(const RunState& run_state) {
  Timestamp bound = Timestamp::Done();
  for (const RunNode& input : run_state.graph_inputs)
    bound = std::min(bound, input.outputs[0].bound);
  return bound.IsRangeValue() && bound > Timestamp::Min() ? bound.PreviousAllowedInStream()
                                                          : Timestamp::Unset();
}

bool HasWaitingPackets(const RunNode& node) {
  if (BacklogOf(node) != nullptr) return true;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    if (!InputOf(node, port).empty() && !InputOf(node, port).back_edge) return true;
  }
  return false;
}

// Follows waits upstream, writing one sentence for each node that it has not described before.
class Explainer {
 public:
  Explainer(const RunState& run_state, const char* separator)
      : run_state_(run_state), separator_(separator) {}

  // `needed` is what the node that we came from is waiting to have settled.
  void Explain(const RunNode& start, Timestamp needed = Timestamp::Unset()) {
    std::unordered_set<const RunNode*> on_path;
    const RunNode* node = &start;
    while (node != nullptr && !described_.contains(node)) {
      described_.insert(node);
      on_path.insert(node);
      Begin() << node->Describe() << " ";
      node = Describe(*node, needed);
      End();
    }
    if (on_path.contains(node)) {
      Begin() << "That closes a loop at " << node->Describe()
              << ", which must be primed by a packet or a bound from Open.";
      End();
    }
  }

  // For a reader that has nothing queued, though the graph has been fed past its bound.
  void ExplainLag(const RunQueue& queue, Timestamp fed) {
    const RunNode& producer = *queue.stream->producer;
    if (!queue.empty() || queue.closed || queue.bound() > fed || described_.contains(&producer)) {
      return;
    }
    Begin() << queue.consumer->Describe() << " has not heard of " << fed << " on \""
            << *queue.stream->port.name << "\", whose bound is " << queue.bound() << ".";
    End();
    Explain(producer, fed);
  }

  void DescribeFull(const RunQueue& queue) {
    Begin() << queue.Describe() << " is full at " << queue.size() << " packets"
            << (queue.consumer->role == Role::kPoller ? ", unread by the application," : "")
            << " and pauses what feeds it.";
    End();
  }

  // A long chain loses its middle, since its end is the root cause.
  std::string Text() const {
    std::string text;
    const int count = static_cast<int>(findings_.size());
    for (int i = 0; i < count; ++i) {
      if (i >= kMostFindings / 2 && i < count - kMostFindings / 2) {
        if (i == kMostFindings / 2) text += separator_ + std::string("...");
        continue;
      }
      text += (i == 0 ? "" : separator_) + findings_[i];
    }
    return text;
  }

 private:
  std::ostream& Begin() {
    out_.str("");
    return out_;
  }
  void End() { findings_.push_back(out_.str()); }

  // These return the node to look at next, or null at a root cause.
  const RunNode* Describe(const RunNode& node, Timestamp& needed) {
    if (node.role == Role::kGraphInput) {
      out_ << "is open at bound " << node.outputs[0].bound
           << "; the application must add a packet, advance the bound or close it.";
    } else if (node.in_flight > 0) {
      DescribeCall(*node.oldest_call);
    } else if (node.queued) {
      out_ << "is ready, and waits for a thread of its executor.";
    } else if (node.state == State::kUnopened) {
      return DescribeUnopened(node);
    } else if (node.state == State::kClosed) {
      out_ << "has closed.";
    } else if (node.held) {
      out_ << "is paused by a full queue.";
    } else if (node.role == Role::kSource) {
      out_ << "waits for its source_layer to start.";
    } else if (!node.HasStreams()) {
      out_ << "has opened without setting it.";
    } else if (const Invocation* const call = BacklogOf(node)) {
      const RunQueue& awaited = InputOf(node, call->awaited_port());
      out_ << "keeps " << call->backlog() << " packet(s) while it waits for stream \""
           << *awaited.stream->port.name << "\", whose bound is " << awaited.bound() << ".";
      needed = awaited.bound();
      return awaited.stream->producer;
    } else {
      return DescribeInputs(node, needed);
    }
    return nullptr;
  }

  void DescribeCall(const Invocation& call) {
    if (call.kind != Invocation::Kind::kProcess) {
      out_ << (call.kind == Invocation::Kind::kOpen ? "is in Open." : "is in Close.");
    } else {
      out_ << "has not finished its call at " << call.InputTimestamp() << ".";
    }
  }

  const RunNode* DescribeUnopened(const RunNode& node) {
    for (const int id : node.config->channels[kSideInputs]) {
      const Channel& channel = run_state_.plan.graph->side_packets[id];
      if (channel.producer == kNoNode || !run_state_.side_packets[id].packet.IsEmpty()) continue;
      const RunNode& producer = run_state_.nodes[channel.producer];
      out_ << "cannot open until " << producer.Describe() << " sets side packet \"" << channel.name
           << "\".";
      return &producer;
    }
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const RunQueue& queue = InputOf(node, port);
      if (queue.back_edge || queue.stream->producer->state > State::kOpening) continue;
      out_ << "cannot open until " << queue.stream->producer->Describe() << " has.";
      return queue.stream->producer;
    }
    out_ << "has not opened.";
    return nullptr;
  }

  const RunNode* DescribeInputs(const RunNode& node, Timestamp& needed) {
    const RunQueue* awaited = nullptr;
    Timestamp first_packet = Timestamp::Done();
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const RunQueue& queue = InputOf(node, port);
      if (!queue.empty()) {
        first_packet = std::min(first_packet, queue.next());
      } else if (!queue.IsDone() && (awaited == nullptr || queue.bound() < awaited->bound())) {
        awaited = &queue;
      }
    }
    if (awaited == nullptr) {
      out_ << "waits for its input stream handler";
    } else if (needed != Timestamp::Unset() && !node.has_offset &&
               std::min(first_packet, awaited->bound()) > needed) {
      out_ << "has had all its input up to " << needed
           << ", but has neither emitted a packet nor moved its bound that far;"
           << " SetTimestampOffset or SetNextTimestampBound would.";
      return nullptr;
    } else {
      out_ << "waits for stream \"" << *awaited->stream->port.name << "\", whose bound is "
           << awaited->bound();
    }
    for (size_t port = 0; port < node.inputs.size(); ++port) DescribePackets(InputOf(node, port));
    out_ << ".";
    if (first_packet != Timestamp::Done()) needed = first_packet;
    return awaited != nullptr ? awaited->stream->producer : nullptr;
  }

  void DescribePackets(const RunQueue& queue) {
    if (queue.empty()) return;
    out_ << "; " << queue.size() << (queue.size() == 1 ? " packet waits" : " packets wait")
         << " on \"" << *queue.stream->port.name << "\" (at " << queue.next();
    if (queue.size() > 1) out_ << " to " << queue[queue.size() - 1].Timestamp();
    out_ << ")";
  }

  const RunState& run_state_;
  const char* separator_;
  std::ostringstream out_;
  std::vector<std::string> findings_;
  std::unordered_set<const RunNode*> described_;
};

}  // namespace

std::string ExplainWait(const RunState& run_state, const RunNode& node) {
  Explainer explainer(run_state, " ");
  explainer.Explain(node);
  return explainer.Text();
}

bool HasWaitingPackets(const RunState& run_state) {
  return std::ranges::any_of(run_state.nodes,
                             [](const auto& node) { return HasWaitingPackets(node); });
}

std::string Diagnose(const RunState& run_state, std::span<RunQueue* const> full_queues) {
  Explainer explainer(run_state, "\n");
  // From the end of the graph, so that each chain is told whole.
  for (const RunNode& node : std::views::reverse(run_state.nodes)) {
    if (HasWaitingPackets(node) || node.in_flight > 0 || node.state == State::kUnopened) {
      explainer.Explain(node);
    }
  }
  const Timestamp fed = FedUpTo(run_state);
  for (const RunQueue* back_edge : run_state.back_edges) explainer.ExplainLag(*back_edge, fed);
  for (const RunNode& tap : run_state.taps) {
    tap.in_flight > 0 ? explainer.Explain(tap) : explainer.ExplainLag(InputOf(tap, 0), fed);
  }
  for (const RunQueue* queue : full_queues) explainer.DescribeFull(*queue);
  for (const RunNode& input : run_state.graph_inputs) {
    if (input.state == State::kOpen) explainer.Explain(input);
  }
  return explainer.Text();
}

}  // namespace weft::internal
