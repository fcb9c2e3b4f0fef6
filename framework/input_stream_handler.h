// The rule that turns a node's queued packets into Process calls. Subclass it to add a rule.

#ifndef WEFT_FRAMEWORK_INPUT_STREAM_HANDLER_H_
#define WEFT_FRAMEWORK_INPUT_STREAM_HANDLER_H_

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

#include "weft/framework/calculator_contract.h"
#include "weft/framework/input_queue.h"

namespace weft {

// A node's queues, by port id.
using InputQueues = std::span<InputQueue* const>;

struct Readiness {
  enum class State { kWait, kProcess, kClose };

  // No call will come before `bound`. A node with an offset passes that on to its outputs.
  static Readiness Wait(Timestamp bound) { return {State::kWait, bound}; }
  static Readiness Process(Timestamp input_timestamp) { return {State::kProcess, input_timestamp}; }
  static Readiness Close() { return {State::kClose, Timestamp::Done()}; }

  State state;
  Timestamp timestamp;
};

// One object serves one node for one run. It is called under the graph's lock, so it must be quick
// and must not call the graph. An exception from it ends the run.
class InputStreamHandler {
 public:
  virtual ~InputStreamHandler() = default;

  // An error here makes the graph invalid.
  virtual absl::Status Configure(const CalculatorContract& /*contract*/,
                                 const MediaPipeOptions& /*options*/) {
    return absl::OkStatus();
  }

  // What the node should do now. May be called any number of times between two Fills.
  virtual Readiness GetReadiness(InputQueues queues) = 0;
  // Called right after GetReadiness has returned Process. Hands each of `inputs` a packet or a
  // bound.
  virtual void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) = 0;

  // Called when packets have arrived, even while the node is busy.
  virtual void OnArrival(InputQueues /*queues*/) {}
  // If false, the node accepts packets whose timestamps repeat or go back.
  virtual bool RequiresOrder() const { return true; }
};

// The default rule, over all of a node's queues or some of them: a timestamp is processed once it
// is settled on every queue.
class SyncSet {
 public:
  explicit SyncSet(bool process_bounds = false) : process_bounds_(process_bounds) {}

  Readiness GetReadiness(InputQueues queues) {
    Timestamp first_packet = Timestamp::Done();
    Timestamp lowest_bound = Timestamp::Done();
    for (const InputQueue* queue : queues) {
      if (!queue->empty()) {
        first_packet = std::min(first_packet, queue->next());
      } else if (queue->bound() < lowest_bound) {
        lowest_bound = queue->bound();
        awaited_ = queue;
      }
    }
    if (first_packet < lowest_bound) return Readiness::Process(first_packet);
    if (lowest_bound >= Timestamp::OneOverPostStream()) return Readiness::Close();
    if (process_bounds_ && lowest_bound.PreviousAllowedInStream() > last_processed_) {
      return Readiness::Process(lowest_bound.PreviousAllowedInStream());
    }
    return Readiness::Wait(lowest_bound);
  }
  // After a Wait: the queue that must move before the answer can change.
  const InputQueue* awaited() const { return awaited_; }

  void MarkProcessed(Timestamp input_timestamp) { last_processed_ = input_timestamp; }

  // For a set of all the node's queues.
  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) {
    for (InputQueue* queue : queues) queue->DeliverTo(*inputs++, input_timestamp);
    MarkProcessed(input_timestamp);
  }

 private:
  bool process_bounds_;
  Timestamp last_processed_ = Timestamp::Unstarted();
  const InputQueue* awaited_ = nullptr;
};

namespace internal {

using InputStreamHandlerFactory = std::unique_ptr<InputStreamHandler> (*)();

bool RegisterInputStreamHandler(std::string_view name, InputStreamHandlerFactory factory);

}  // namespace internal

// Makes T available under `name`. Always true, so that it can initialise a static.
template <typename T>
bool RegisterInputStreamHandler(std::string_view name) noexcept {
  return internal::RegisterInputStreamHandler(
      name, []() -> std::unique_ptr<InputStreamHandler> { return std::make_unique<T>(); });
}

}  // namespace weft

#define WEFT_REGISTER_INPUT_STREAM_HANDLER(Name) \
  WEFT_INTERNAL_AT_STARTUP(::weft::RegisterInputStreamHandler<Name>(#Name))

#endif  // WEFT_FRAMEWORK_INPUT_STREAM_HANDLER_H_
