// Runs a modelled graph in the framework, as an application would.

#ifndef WEFT_FRAMEWORK_VERIFICATION_TRIAL_H_
#define WEFT_FRAMEWORK_VERIFICATION_TRIAL_H_

#include <functional>
#include <latch>
#include <memory>
#include <optional>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/verification/probe.h"
#include "weft/framework/verification/shuffler.h"

namespace weft::verification {

enum class Schedule {
  kShuffled,  // Calls, completions and feeding, one at a time in an order that the seed decides.
  // In these, calls dawdle at random, and each graph input and each poller has its own thread.
  kOneThread,
  kTwoThreads,
  kEightThreads,
  kApplicationThread,
};

// Only a hang takes this long.
inline constexpr std::chrono::seconds kPatience(20);

// One at a time. The seed picks the options, and which streams are observed or polled.
class Trial {
 public:
  // Called at the start of each call of a calculator or observer, with its number from 0.
  using Interference = std::function<absl::Status(int call, Site site, int id)>;

  // Throws StatusError if the framework refuses the graph.
  Trial(const GraphModel& model, Schedule schedule, uint64_t seed);

  // Starts, feeds and ends a run. `when_fed` is called in between, with the graph idle and its
  // inputs open, unless the run has failed or a full poller could be what makes it idle.
  absl::Status Run(Interference interference = nullptr,
                   const std::function<void()>& when_fed = nullptr);
  // Starts a run, and feeds it from this thread. The model's queues must be unlimited.
  absl::Status StartAndFeed(Interference interference);
  void DestroyGraph();

  CalculatorGraph& graph() { return *graph_; }
  // Of the latest run.
  const Probe& probe() const { return *probe_; }
  int calls() const { return calls_; }
  bool IsRead(int stream) const { return is_read_[stream]; }
  bool GraphHoldsExecutor() const { return shuffler_.use_count() > 1; }

 private:
  void AddReaders(Dice& dice);
  void ResetProbe(Interference interference);
  absl::Status Start();
  absl::Status Give(int input, const Emission& event);
  void FeedInTurns(int input, size_t next, std::latch& fed);
  void Receive(int stream, const Packet& packet);

  const GraphModel& model_;
  const Schedule schedule_;
  const uint64_t seed_;
  std::optional<Probe> probe_;
  std::atomic<int> calls_ = 0;
  std::vector<bool> is_read_;
  std::vector<Timestamp> last_received_;
  bool has_full_pollers_ = false;
  Deadline deadline_;
  const std::shared_ptr<Shuffler> shuffler_;
  std::vector<std::pair<int, OutputStreamPoller>> pollers_;
  std::unique_ptr<CalculatorGraph> graph_ = std::make_unique<CalculatorGraph>();
};

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_TRIAL_H_
