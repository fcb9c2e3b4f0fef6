// One call of a calculator: the part of a run that happens outside the lock.

#ifndef WEFT_FRAMEWORK_RUNTIME_INVOCATION_H_
#define WEFT_FRAMEWORK_RUNTIME_INVOCATION_H_

#include <atomic>
#include <chrono>
#include <cstdint>

#include "weft/framework/calculator.h"

namespace weft::internal {

struct RunState;
struct RunNode;

// Told when a deferred call has ended.
class CompletionSink {
 public:
  virtual void Complete(Invocation& call) = 0;

 protected:
  ~CompletionSink() = default;
};

// A node reuses its Invocations, so a call allocates nothing.
class Invocation final : public CalculatorContext {
 public:
  enum class Kind : uint8_t { kOpen, kProcess, kClose };

  Invocation(RunNode& node, RunState& run_state);
  ~Invocation();

  // Under the lock, before the inputs are filled in.
  void Prepare(Kind call_kind, Timestamp input_timestamp) {
    kind = call_kind;
    input_timestamp_ = input_timestamp;
  }

  // Without the lock. False if the call was deferred: the CompletionSink hears when it ends.
  bool Execute() { return kind == Kind::kProcess ? ExecuteProcess() : ExecuteOpenOrClose(); }
  // Closes a node that is still open at the end of a run.
  void ExecuteLateClose(const absl::Status& graph_status);

  Completion Defer() override;
  void SerializeCalls() override;
  void Warn(const std::string& text) override;

  // Once the call has ended. An error says which node failed, and in which call.
  const absl::Status& status() const { return status_; }
  // Whether there is nothing to publish but streams.
  bool IsPlain() const { return kind == Kind::kProcess && !needs_attention_; }
  const Packet& side_packet(int port) { return side_outputs_.begin()[port].packet_; }
  // As SetBacklog last said.
  size_t backlog() const { return backlog_; }
  int awaited_port() const { return awaited_port_; }
  // Throws away what a failed call had added.
  void DiscardOutputs(std::vector<Packet>& discarded);

  RunNode& node;
  Invocation* next = nullptr;  // In the node's ring: see RunNode::oldest_call.
  Kind kind = Kind::kOpen;
  bool ended = false;         // But an earlier call may have to be published first.
  bool settles_input = true;  // False for a call that says only that an input has ended.
  bool stop_requested = false;
  bool was_deferred = false;
  bool serializes_calls = false;
  Timestamp source_order;
  std::vector<std::function<absl::Status()>> commits;  // From OnSuccess, in any of its calls.
  // For the profile.
  std::chrono::steady_clock::time_point started;
  int64_t queued_at_start = 0;

 private:
  class Token;

  std::shared_ptr<const google::protobuf::Message> ChangedOptions(
      const google::protobuf::Message& initial) override;
  void AddCommit(std::function<absl::Status()> commit) override;

  bool ExecuteProcess();
  bool ExecuteOpenOrClose();
  bool EndUnusually(absl::Status result);
  absl::Status Open();
  absl::Status AdmitInputs();
  // A deferred call arrives here twice: when Process returns, and when its Completion is called.
  // The second arrival ends the call, and returns true.
  bool Arrive();
  void End(absl::Status result);
  void NoteFailure(absl::Status result);
  void ReleaseInputs();

  RunState& run_state_;
  bool deferred_ = false;  // Touched only by the thread that calls Process.
  std::atomic<int> awaited_arrivals_ = 0;
  absl::Status returned_;
  absl::Status completed_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_INVOCATION_H_
