// One run of a graph, as the application drives it. CalculatorGraph documents the calls.

#ifndef WEFT_FRAMEWORK_RUNTIME_RUN_H_
#define WEFT_FRAMEWORK_RUNTIME_RUN_H_

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "weft/framework/runtime/scheduler.h"

namespace weft::internal {

// Thread-safe. It outlives its end, for the sake of pollers, side packets and the profile.
class Run {
 public:
  explicit Run(RunPlan plan);

  const RunPlan& plan() const { return scheduler_.plan(); }
  bool IsOwnThread() const { return scheduler_.IsOwnThread(); }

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
  enum class Phase { kRunning, kFinishing, kFinished };

  // Feeding: run_inputs.cc.
  absl::Status CheckAddable(const RunNode& input, Timestamp timestamp)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  absl::Status CheckPacket(const RunNode& input, const Packet& packet) const;
  absl::Status WaitForRoom(RunNode& input, bool wait, Deadline deadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  bool HasRoomInWindow(const RunNode& input) ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  void Feed(RunNode& input, Packet& packet, Timestamp timestamp)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());

  absl::Status CheckMayWait() const;
  absl::Status TimedOut(const char* waiting_for) ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  std::string DiagnoseLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  void Finish() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());
  absl::Status EndNodes(const absl::Status& status);
  void RememberConstants() ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduler_.mutex());

  Scheduler scheduler_;
  RunState& run_state_ ABSL_GUARDED_BY(scheduler_.mutex());
  Dataflow& dataflow_ ABSL_GUARDED_BY(scheduler_.mutex());
  // For what needs no lock: a node's id, config and option changes.
  const std::span<RunNode> nodes_;
  const std::span<RunNode> graph_inputs_;

  Phase phase_ ABSL_GUARDED_BY(scheduler_.mutex()) = Phase::kRunning;
  int64_t awaited_observations_ ABSL_GUARDED_BY(scheduler_.mutex()) = 0;
  // For each graph input, how many threads want to add a packet but have no room.
  std::vector<int> blocked_adders_ ABSL_GUARDED_BY(scheduler_.mutex());
  // For each graph input, its *window*: the timestamps that it has sent and that the graph may
  // still be working on. Empty unless the run is lossless.
  std::vector<std::deque<Timestamp>> unsettled_ ABSL_GUARDED_BY(scheduler_.mutex());
  // Which node or tap last held the oldest of those timestamps. Taps are numbered after the nodes.
  size_t last_holder_ ABSL_GUARDED_BY(scheduler_.mutex()) = 0;
  // The diagnosis, if the run ended with packets still waiting.
  std::string stranded_ ABSL_GUARDED_BY(scheduler_.mutex());
  ConstantCache constants_;  // Written once, as the run finishes.
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_RUN_H_
