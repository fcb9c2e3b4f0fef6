// The calculators of a modelled graph, and the record that they keep.

#ifndef WEFT_FRAMEWORK_VERIFICATION_PROBE_H_
#define WEFT_FRAMEWORK_VERIFICATION_PROBE_H_

#include <atomic>
#include <functional>
#include <vector>

#include "weft/framework/executor.h"
#include "weft/framework/mutex.h"
#include "weft/framework/packet.h"
#include "weft/framework/verification/graph_model.h"

namespace weft::verification {

// A member of each payload and each calculator.
struct Alive {
  Alive() { count.fetch_add(1, std::memory_order_relaxed); }
  Alive(const Alive& /*other*/) : Alive() {}
  ~Alive() { count.fetch_sub(1, std::memory_order_relaxed); }

  static inline std::atomic<int64_t> count = 0;
};

struct Value {
  uint64_t number;
  Alive alive;
};

inline Packet MakeValue(uint64_t number) { return MakePacket<Value>(Value{number}); }

enum class Site { kOpen, kProcess, kCompletion, kClose, kObserver };

// Each node's and stream's part has one writer at a time if the framework keeps its promises, and
// so has no lock: one would hide the framework's races from ThreadSanitizer.
struct Probe {
  struct NodeRecord {
    int opens = 0;  // Those that succeeded.
    int closes = 0;
    std::atomic<int> in_flight = 0;
    // Serialises the writes to `calls` of a node whose calls may overlap. Others take no lock.
    internal::Mutex overlapping_calls;
    Samples calls;
  };

  Probe(const GraphModel& model, Executor& completer)
      : model(model),
        completer(completer),
        nodes(model.nodes.size()),
        streams(model.stream_count) {}

  void Require(bool holds, const char* rule);

  // Contracts have no other way to reach the model.
  static inline Probe* current = nullptr;

  const GraphModel& model;
  Executor& completer;  // Finishes deferred calls.
  // Starts each call, on any thread, and may fail or throw for it. `id` is the node or stream.
  std::function<absl::Status(Site site, int id)> on_call;

  std::vector<NodeRecord> nodes;
  std::vector<Samples> streams;
  std::atomic<const char*> broken_rule = nullptr;
};

}  // namespace weft::verification

#endif  // WEFT_FRAMEWORK_VERIFICATION_PROBE_H_
