#include "weft/framework/verification/reference.h"

#include <algorithm>

namespace weft::verification {
namespace {

constexpr int64_t kPreStream = INT64_MIN;
constexpr int64_t kDone = INT64_MAX;

// Takes whatever step is possible until none is. Since packets and bounds only ever accumulate,
// the order of the steps does not matter.
class Interpreter {
 public:
  explicit Interpreter(const GraphModel& model)
      : model_(model),
        bounds_(model.stream_count, kPreStream),
        opened_streams_(model.stream_count),
        side_packets_(model.nodes.size() + 1),
        states_(model.nodes.size()),
        opened_(model.nodes.size()),
        closed_(model.nodes.size()) {
    transcript_.streams.resize(model.stream_count);
    transcript_.calls.resize(model.nodes.size());
    side_packets_[0] = kSuppliedSideValue;
  }

  Prediction Run() && {
    for (int input = 0; input < std::ssize(model_.feeds); ++input) {
      opened_streams_[input] = true;
      for (const Emission& event : model_.feeds[input]) Emit(input, event);
    }
    RunUntilIdle();
    const Transcript when_fed = transcript_;
    std::fill_n(bounds_.begin(), model_.feeds.size(), kDone);
    RunUntilIdle();
    return {when_fed, transcript_, opened_, closed_};
  }

 private:
  struct NodeState {
    uint64_t history = 0;
    int64_t last_time = kPreStream;
  };

  void RunUntilIdle() {
    for (bool moved = true; moved;) {
      moved = false;
      for (int id = 0; id < std::ssize(model_.nodes); ++id) moved |= Step(id, model_.nodes[id]);
    }
  }

  bool Step(int id, const NodeModel& node) {
    if (closed_[id]) return false;
    if (!opened_[id]) return TryToOpen(id, node);
    if (node.IsSource()) {
      for (int time = 0; time < node.source_calls; ++time) Process(id, node, time);
      Close(id, node);
      return true;
    }

    int64_t earliest_packet = kDone;
    int64_t lowest_empty_bound = kDone;
    for (const int input : node.inputs) {
      if (const Sample* head = Head(id, input)) {
        earliest_packet = std::min(earliest_packet, head->first);
      } else {
        lowest_empty_bound = std::min(lowest_empty_bound, bounds_[input]);
      }
    }
    if (earliest_packet < lowest_empty_bound) {
      Process(id, node, earliest_packet);
    } else if (lowest_empty_bound == kDone) {
      Close(id, node);
    } else {
      return lowest_empty_bound != kPreStream && ApplyOffset(node, lowest_empty_bound);
    }
    return true;
  }

  // The first packet of the stream that the node has not had.
  const Sample* Head(int id, int stream) const {
    for (const Sample& packet : transcript_.streams[stream]) {
      if (packet.first > states_[id].last_time) return &packet;
    }
    return nullptr;
  }

  bool TryToOpen(int id, const NodeModel& node) {
    if (node.side_input && !side_packets_[*node.side_input]) return false;
    for (size_t port = 0; port + node.last_input_is_back_edge < node.inputs.size(); ++port) {
      if (!opened_streams_[node.inputs[port]]) return false;
    }
    const uint64_t digest = Mix(id, node.side_input ? *side_packets_[*node.side_input] : 0);
    states_[id].history = digest;
    opened_[id] = true;
    for (const int output : node.outputs) {
      opened_streams_[output] = true;
      Emit(output, node.InOpen(Mix(digest, output)));
    }
    if (!node.sets_side_packet_in_close) side_packets_[id + 1] = digest;
    return true;
  }

  void Process(int id, const NodeModel& node, int64_t time) {
    uint64_t digest = states_[id].history;
    for (const int input : node.inputs) {
      const Sample* head = Head(id, input);
      digest = Mix(digest, head != nullptr && head->first == time ? head->second : 0);
    }
    states_[id].last_time = time;
    if (node.max_in_flight == 1) states_[id].history = digest;
    transcript_.calls[id].emplace_back(time, digest);
    for (const int output : node.outputs) Emit(output, node.InProcess(time, Mix(digest, output)));
    ApplyOffset(node, time + 1);
  }

  void Close(int id, const NodeModel& node) {
    closed_[id] = true;
    for (const int output : node.outputs) {
      Emit(output, node.InClose(Mix(states_[id].history, output)));
      bounds_[output] = kDone;
    }
    if (node.sets_side_packet_in_close) side_packets_[id + 1] = states_[id].history;
  }

  bool ApplyOffset(const NodeModel& node, int64_t input_bound) {
    bool moved = false;
    for (const int output : node.outputs) {
      if (!node.HasOffset() || input_bound + node.shift <= bounds_[output]) continue;
      bounds_[output] = input_bound + node.shift;
      moved = true;
    }
    return moved;
  }

  void Emit(int stream, const Emission& emission) {
    for (const Sample& packet : emission.packets) {
      transcript_.streams[stream].push_back(packet);
      bounds_[stream] = packet.first + 1;
    }
    if (emission.bound) bounds_[stream] = *emission.bound;
    if (emission.close) bounds_[stream] = kDone;
  }

  const GraphModel& model_;
  Transcript transcript_;
  std::vector<int64_t> bounds_;
  std::vector<bool> opened_streams_;
  std::vector<std::optional<uint64_t>> side_packets_;
  std::vector<NodeState> states_;
  std::vector<bool> opened_;
  std::vector<bool> closed_;
};

}  // namespace

Prediction Predict(const GraphModel& model) { return Interpreter(model).Run(); }

}  // namespace weft::verification
