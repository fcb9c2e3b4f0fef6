// The default rule and its variations: all inputs are synchronised by timestamp.

#include <vector>

#include "mediapipe/framework/stream_handler/default_input_stream_handler.pb.h"
#include "mediapipe/framework/stream_handler/fixed_size_input_stream_handler.pb.h"
#include "weft/framework/input_stream_handler.h"

namespace weft {
namespace {

class SynchronizedHandler : public InputStreamHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& /*options*/) override {
    sync_ = SyncSet(contract.GetProcessTimestampBounds());
    return absl::OkStatus();
  }
  Readiness GetReadiness(InputQueues queues) override { return sync_.GetReadiness(queues); }
  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    sync_.Fill(input_timestamp, queues, inputs);
  }

 private:
  SyncSet sync_;
};

Timestamp LowestBound(InputQueues queues) {
  Timestamp lowest = Timestamp::Done();
  for (const InputQueue* queue : queues) lowest = std::min(lowest, queue->bound());
  return lowest;
}

// The timestamps that have a packet and are settled on every queue, in order.
void ListSettled(InputQueues queues, std::vector<Timestamp>& settled) {
  const Timestamp bound = LowestBound(queues);
  settled.clear();
  for (const InputQueue* queue : queues) {
    for (size_t i = 0; i < queue->size() && (*queue)[i].Timestamp() < bound; ++i) {
      settled.push_back((*queue)[i].Timestamp());
    }
  }
  std::ranges::sort(settled);
  settled.erase(std::unique(settled.begin(), settled.end()), settled.end());
}

// Only nodes that give it options get this object. See ValidatedNode::handler.
class DefaultInputStreamHandler final : public SynchronizedHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& options) override {
    batch_size_ =
        options.GetExtension(mediapipe::DefaultInputStreamHandlerOptions::ext).batch_size();
    if (batch_size_ < 1) return InvalidArgument() << "batch_size must be positive";
    if (batch_size_ > 1 && contract.GetMaxInFlight() > 1) {
      return InvalidArgument() << "batch_size cannot be combined with max_in_flight";
    }
    return SynchronizedHandler::Configure(contract, options);
  }

  Readiness GetReadiness(InputQueues queues) override {
    const Readiness readiness = SynchronizedHandler::GetReadiness(queues);
    if (readiness.state != Readiness::State::kProcess || released_ > 0 ||
        LowestBound(queues) >= Timestamp::OneOverPostStream()) {
      return readiness;
    }
    ListSettled(queues, settled_);
    if (settled_.empty()) return readiness;  // A call for bounds alone.
    if (std::ssize(settled_) < batch_size_) return Readiness::Wait(readiness.timestamp);
    released_ = batch_size_;
    return readiness;
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    if (released_ > 0) --released_;
    SynchronizedHandler::Fill(input_timestamp, queues, inputs);
  }

 private:
  int batch_size_ = 1;
  int released_ = 0;  // Calls left in the current batch.
  std::vector<Timestamp> settled_;
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(DefaultInputStreamHandler);

// Closes the node as soon as any input has ended.
class EarlyCloseInputStreamHandler final : public SynchronizedHandler {
 public:
  Readiness GetReadiness(InputQueues queues) override {
    if (std::ranges::any_of(queues, &InputQueue::IsDone)) return Readiness::Close();
    return SynchronizedHandler::GetReadiness(queues);
  }
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(EarlyCloseInputStreamHandler);

// Drops old packets, at the same timestamps on all inputs, to keep the queues short.
class FixedSizeInputStreamHandler final : public SynchronizedHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& options) override {
    const auto& own = options.GetExtension(mediapipe::FixedSizeInputStreamHandlerOptions::ext);
    if (own.target_queue_size() < 1 || own.trigger_queue_size() < own.target_queue_size()) {
      return InvalidArgument() << "expected 1 <= target_queue_size <= trigger_queue_size";
    }
    trigger_ = own.trigger_queue_size();
    target_ = own.target_queue_size();
    trim_together_ = own.fixed_min_size();
    return SynchronizedHandler::Configure(contract, options);
  }

  void OnArrival(InputQueues queues) override {
    Timestamp cutoff = trim_together_ ? CommonCutoff(queues) : LatestCutoff(queues);
    if (scheduled_) {  // That call must still find a timestamp to work on.
      ListSettled(queues, settled_);
      if (!settled_.empty()) cutoff = std::min(cutoff, settled_.back());
    }
    for (InputQueue* queue : queues) queue->DropBefore(cutoff);
  }

  Readiness GetReadiness(InputQueues queues) override {
    OnArrival(queues);
    const Readiness readiness = SynchronizedHandler::GetReadiness(queues);
    scheduled_ = readiness.state == Readiness::State::kProcess;
    return readiness;
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    scheduled_ = false;
    SynchronizedHandler::Fill(input_timestamp, queues, inputs);
  }

 private:
  Timestamp CommonCutoff(InputQueues queues) const {
    Timestamp cutoff = Timestamp::Done();
    for (const InputQueue* queue : queues) {
      if (queue->size() < trigger_) return Timestamp::Unset();
      cutoff = std::min(cutoff, (*queue)[queue->size() - target_].Timestamp());
    }
    return cutoff;
  }

  Timestamp LatestCutoff(InputQueues queues) {
    for (const InputQueue* queue : queues) {
      if (queue->size() < trigger_ || queue->size() == target_) continue;
      const Timestamp last_dropped = (*queue)[queue->size() - target_ - 1].Timestamp();
      latest_cutoff_ = std::max(latest_cutoff_, last_dropped.NextAllowedInStream());
    }
    return latest_cutoff_;
  }

  size_t trigger_ = 2;
  size_t target_ = 1;
  bool trim_together_ = false;
  bool scheduled_ = false;
  Timestamp latest_cutoff_;  // Also applies to packets that arrive later.
  std::vector<Timestamp> settled_;
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(FixedSizeInputStreamHandler);

}  // namespace
}  // namespace weft
