// Handlers that put together packets whose timestamps differ.

#include <vector>

#include "mediapipe/framework/stream_handler/timestamp_align_input_stream_handler.pb.h"
#include "weft/framework/input_stream_handler.h"

namespace weft {
namespace {

// Takes one packet from every input, whatever their timestamps.
class BarrierInputStreamHandler final : public InputStreamHandler {
 public:
  Readiness GetReadiness(InputQueues queues) override {
    if (std::ranges::any_of(queues, &InputQueue::IsDone)) return Readiness::Close();
    const Timestamp lowest = std::ranges::min(queues, {}, &InputQueue::next)->next();
    return std::ranges::any_of(queues, &InputQueue::empty) ? Readiness::Wait(lowest)
                                                           : Readiness::Process(lowest);
  }

  void Fill(Timestamp /*input_timestamp*/, InputQueues queues, InputStream* inputs) override {
    for (InputQueue* queue : queues) queue->PopTo(*inputs++);
  }

  bool RequiresOrder() const override { return false; }
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(BarrierInputStreamHandler);

// For inputs on different clocks. Until every input has a packet, the base input is delivered
// alone. Then each is shifted, for good, so that its oldest packet meets the base input's.
class TimestampAlignInputStreamHandler final : public InputStreamHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& options) override {
    const auto& own = options.GetExtension(mediapipe::TimestampAlignInputStreamHandlerOptions::ext);
    WEFT_ASSIGN_OR_RETURN(const CollectionItemId base,
                          contract.Inputs().TagMap()->ParseId(own.timestamp_base_tag_index()));
    base_ = base.value();
    return absl::OkStatus();
  }

  Readiness GetReadiness(InputQueues queues) override {
    const InputQueue& base = *queues[base_];
    if (shifts_.empty() && std::ranges::none_of(queues, &InputQueue::empty)) {
      for (const InputQueue* queue : queues) shifts_.push_back(base.next() - queue->next());
    }
    if (shifts_.empty()) {
      // With the base input gone, the others can never be aligned; their ends are still awaited.
      const auto has_ended = [](const InputQueue* queue) {
        return queue->bound() == Timestamp::Done();
      };
      if (base.empty() && std::ranges::all_of(queues, has_ended)) return Readiness::Close();
      return base.empty() ? Readiness::Wait(base.next()) : Readiness::Process(base.next());
    }

    Timestamp first_packet = Timestamp::Done();
    Timestamp lowest_bound = Timestamp::Done();
    for (size_t i = 0; i < queues.size(); ++i) {
      Timestamp& lowest = queues[i]->empty() ? lowest_bound : first_packet;
      lowest = std::min(lowest, Shifted(queues, i));
    }
    if (first_packet < lowest_bound) return Readiness::Process(first_packet);
    return lowest_bound == Timestamp::Done() ? Readiness::Close() : Readiness::Wait(lowest_bound);
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    for (size_t i = 0; i < queues.size(); ++i) {
      const bool due = shifts_.empty() ? i == base_ : Shifted(queues, i) == input_timestamp;
      due ? queues[i]->PopTo(inputs[i]) : queues[i]->ShowBoundTo(inputs[i]);
      inputs[i].Value() = std::move(inputs[i].Value()).At(input_timestamp);
    }
  }

 private:
  Timestamp Shifted(InputQueues queues, size_t i) const {
    const Timestamp next = queues[i]->next();
    return next.IsRangeValue() ? next + shifts_[i] : next;
  }

  size_t base_ = 0;
  std::vector<TimestampDiff> shifts_;
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(TimestampAlignInputStreamHandler);

}  // namespace
}  // namespace weft
