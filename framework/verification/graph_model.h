// Random graphs whose results do not depend on the schedule, and what their nodes compute.

#ifndef WEFT_FRAMEWORK_VERIFICATION_GRAPH_MODEL_H_
#define WEFT_FRAMEWORK_VERIFICATION_GRAPH_MODEL_H_

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace weft::verification {

// A timestamp and a value. Values are hashes of all that went into them.
using Sample = std::pair<int64_t, uint64_t>;
using Samples = std::vector<Sample>;

// What one call does to a stream, in this order.
struct Emission {
  Samples packets;
  std::optional<int64_t> bound;
  bool close = false;
};

struct NodeModel {
  enum class Bounds { kLeftAlone, kSetByProcess, kOffsetInContract, kOffsetInOpen };

  bool IsSource() const { return inputs.empty(); }
  bool HasOffset() const { return bounds >= Bounds::kOffsetInContract; }

  // `digest` stands for everything the call can see.
  Emission InOpen(uint64_t digest) const;
  Emission InProcess(int64_t time, uint64_t digest) const;
  Emission InClose(uint64_t digest) const;

  std::vector<int> inputs;  // Stream ids, like `outputs`.
  std::vector<int> outputs;
  bool last_input_is_back_edge = false;
  // Side packet 0 is the application's, and i + 1 is node i's.
  std::optional<int> side_input;
  bool sets_side_packet_in_close = false;  // Otherwise in Open.

  // An input at t gives up to `stretch` packets, from stretch * t + shift on.
  int stretch = 1;
  int shift = 0;
  int percent_kept = 100;
  Bounds bounds = Bounds::kLeftAlone;
  std::optional<int64_t> open_packet_time;
  std::optional<int64_t> close_packet_time;
  std::optional<int64_t> closes_outputs_at;
  int source_calls = 0;

  // None of these may change a result, except that overlapping calls cannot keep a history.
  int max_in_flight = 1;
  int source_layer = 0;
  bool defers = false;
  bool processes_bounds = false;
  bool has_handler_object = false;
};

struct GraphModel {
  // Graph input i is stream i. Each emission is one packet or one bound.
  std::vector<std::vector<Emission>> feeds;
  std::vector<NodeModel> nodes;  // Sorted, back edges aside.
  int stream_count = 0;
  int max_queue_size = 0;
};

// What a run did.
struct Transcript {
  std::vector<Samples> streams;
  std::vector<Samples> calls;  // For each node, the time and digest of each Process.
};

inline constexpr uint64_t kSuppliedSideValue = 7;

uint64_t Mix(uint64_t a, uint64_t b);

// The same seed gives the same choices with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(Mix(seed, 0)) {}

  int Below(size_t limit) { return static_cast<int>(engine_() % limit); }
  bool OneIn(int cases) { return Below(cases) == 0; }

 private:
  std::minstd_rand engine_;
};

GraphModel RandomGraph(uint64_t seed);

// Stream i is "s<i>", side packet i "p<i>" and node i "n<i>", a ModelCalculator.
std::string ConfigText(const GraphModel& model, bool executor_per_node);

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_GRAPH_MODEL_H_
