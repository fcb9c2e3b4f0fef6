// One run of a graph, as the application drives it. CalculatorGraph documents the calls.

#ifndef WEFT_FRAMEWORK_RUNTIME_RUN_H_
#define WEFT_FRAMEWORK_RUNTIME_RUN_H_

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "weft/framework/runtime/scheduler.h"

namespace weft::internal {

// Thread-safe. It outlives its end, for the sake of pollers, side packets and the profile.
class Run {
 public:
  explicit Run(RunPlan plan);

  const RunPlan& plan() const { return run_state_.plan; }

  void Start();

  // Graph inputs are given by id.
  absl::Status AddPacket(int input, Packet packet, bool wait_for_room, Deadline deadline);
  absl::Status SetBound(int input, Timestamp bound);
  void CloseInput(int input);
  void StopSources();
  // `inputs` has a packet, perhaps an empty one, for every graph input.
  absl::StatusOr<std::map<std::string, Packet>> Process(Timestamp timestamp,
                                                        std::vector<Packet> inputs,
                                                        Deadline deadline);

  absl::Status SetNodeOption(std::string_view name, const std::string& field,
                             const std::string& value, Timestamp from);

  // Pollers are given by their index among the taps.
  absl::StatusOr<Packet> Poll(int tap, Deadline deadline);
  int PollerQueueSize(int tap);
  void SetPollerLimit(int tap, PollerLimit limit);
  void ResetPoller(int tap);

  absl::Status WaitUntilIdle(Deadline deadline);
  absl::Status WaitForObservedOutput(Deadline deadline);
  absl::Status WaitUntilDone(Deadline deadline);
  void Cancel();
  void SetPaused(bool paused);

  bool HasError();
  bool IsFinished();
  bool IsStalled();
  int64_t CompletedCalls();
  std::string Diagnose();
  GraphProfile Profile();
  Packet SidePacket(int id);
  absl::StatusOr<Packet> Header(std::string_view stream);
  // Once finished.
  const ConstantCache& constants() const { return constants_; }

 private:
  using Lock = Scheduler::Lock;
  enum class Phase { kRunning, kFinishing, kFinished };

  // Feeding: run_inputs.cc.
  absl::Status CheckAddable(const RunNode& input, Timestamp timestamp) const;
  absl::Status CheckPacket(const RunNode& input, const Packet& packet) const;
  absl::Status WaitForRoom(RunNode& input, bool wait, Deadline deadline, Lock& lock);
  bool HasRoomInWindow(const RunNode& input);
  void Feed(RunNode& input, Packet& packet, Timestamp timestamp);

  absl::Status CheckMayWait() const;
  absl::Status TimedOut(const char* waiting_for);
  std::string DiagnoseLocked();
  void Finish(Lock& lock);
  absl::Status EndNodes(const absl::Status& status);
  void RememberConstants();

  Scheduler scheduler_;
  RunState& run_state_;
  Dataflow& dataflow_;

  // Guarded by the scheduler's lock.
  Phase phase_ = Phase::kRunning;
  int64_t awaited_observations_ = 0;
  std::vector<int> blocked_adders_;               // By graph input.
  std::vector<std::deque<Timestamp>> unsettled_;  // By graph input, in a lossless run.
  size_t last_holder_ = 0;  // The node, or after those the tap, last seen to keep a window full.
  std::string stranded_;    // The diagnosis, if the run ended with packets still waiting.
  ConstantCache constants_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_RUN_H_
