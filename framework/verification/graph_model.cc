#include "weft/framework/verification/graph_model.h"

#include "absl/strings/str_cat.h"

namespace weft::verification {
namespace {

using Bounds = NodeModel::Bounds;

// Process emits nothing later, so every loop comes to rest.
constexpr int64_t kHorizon = 24;

std::vector<Emission> RandomFeed(Dice& dice) {
  std::vector<Emission> feed(dice.Below(14));
  int64_t time = 0;
  for (Emission& event : feed) {
    time += dice.OneIn(4) ? dice.Below(3) : 0;
    if (dice.OneIn(4)) {
      event.bound = time + 1;
    } else {
      event.packets.emplace_back(time, dice.Below(1000));
    }
    ++time;
  }
  return feed;
}

void ChooseBehaviour(NodeModel& node, int index, Dice& dice) {
  node.bounds = static_cast<Bounds>(dice.Below(node.IsSource() ? 2 : 4));
  node.stretch = !node.HasOffset() && dice.OneIn(3) ? 2 : 1;
  node.shift = dice.OneIn(4) ? dice.Below(4) - 1 : 0;
  node.percent_kept = dice.OneIn(2) ? 100 : 25 * dice.Below(4);
  if (dice.OneIn(5)) node.open_packet_time = dice.Below(3);
  if (dice.OneIn(4)) {
    // Later than any bound that the Close packets upstream and the offsets can lead to.
    node.close_packet_time = 1000 + 10 * index;
  } else if (dice.OneIn(8)) {
    node.closes_outputs_at = dice.Below(kHorizon);
  }
  node.sets_side_packet_in_close = dice.OneIn(4);
  node.defers = dice.OneIn(4);
}

NodeModel RandomNode(GraphModel& model, Dice& dice) {
  const int index = static_cast<int>(model.nodes.size());
  NodeModel node;
  if (model.stream_count == 0 || dice.OneIn(5)) {
    node.source_calls = dice.Below(14);
    node.source_layer = dice.Below(3);
    if (dice.OneIn(3)) node.side_input = 0;
  } else {
    node.inputs.resize(dice.OneIn(2) ? 1 : 2 + dice.Below(2));
    for (int& input : node.inputs) {
      input = dice.OneIn(2) ? model.stream_count - 1 : dice.Below(model.stream_count);
    }
    if (dice.OneIn(5)) node.side_input = dice.Below(index + 1);
    node.max_in_flight = dice.OneIn(3) ? 2 + dice.Below(3) : 1;
    node.processes_bounds = dice.OneIn(5);
    node.has_handler_object = dice.OneIn(5);
  }
  node.outputs.resize(dice.OneIn(4) ? 2 : 1);
  for (int& output : node.outputs) output = model.stream_count++;
  ChooseBehaviour(node, index, dice);
  return node;
}

// Leads a node's output, or a later one's, back to it through a primed delay.
void AddLoop(GraphModel& model, Dice& dice) {
  NodeModel& head = model.nodes[dice.Below(model.nodes.size())];
  if (head.IsSource() || head.last_input_is_back_edge) return;
  const int tail =
      head.outputs[0] + (dice.OneIn(2) ? 0 : dice.Below(model.stream_count - head.outputs[0]));
  head.inputs.push_back(model.stream_count);
  head.last_input_is_back_edge = true;
  head.percent_kept = 100;
  model.nodes.push_back({.inputs = {tail},
                         .outputs = {model.stream_count++},
                         .shift = 1,
                         .open_packet_time = 0,
                         .closes_outputs_at = dice.Below(2 * kHorizon)});
}

std::string NodeText(const NodeModel& node, int index) {
  std::string text = absl::StrCat("name: 'n", index, "' calculator: 'ModelCalculator'");
  for (const int input : node.inputs) absl::StrAppend(&text, " input_stream: 's", input, "'");
  for (const int output : node.outputs) absl::StrAppend(&text, " output_stream: 's", output, "'");
  if (node.side_input) absl::StrAppend(&text, " input_side_packet: 'p", *node.side_input, "'");
  absl::StrAppend(&text, " output_side_packet: 'p", index + 1,
                  "' max_in_flight: ", node.max_in_flight, " source_layer: ", node.source_layer);
  if (node.last_input_is_back_edge) {
    absl::StrAppend(&text, " input_stream_info { tag_index: ':", node.inputs.size() - 1,
                    "' back_edge: true }");
  }
  if (node.has_handler_object) {  // With one set, this is the default rule.
    text += " input_stream_handler { input_stream_handler: 'SyncSetInputStreamHandler' }";
  }
  return text;
}

}  // namespace

uint64_t Mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a * 31 + b + 1) * 0x9E3779B97F4A7C15;
  return product ^ (product >> 29);
}

Emission NodeModel::InOpen(uint64_t digest) const {
  return open_packet_time ? Emission{{{*open_packet_time, digest}}} : Emission();
}

Emission NodeModel::InProcess(int64_t time, uint64_t digest) const {
  Emission emission{.close = closes_outputs_at && time >= *closes_outputs_at};
  const int64_t first = stretch * time + shift;
  if (emission.close || first > kHorizon || (open_packet_time && first <= *open_packet_time)) {
    return emission;
  }
  for (int64_t at = first; at < first + stretch; ++at) {
    const uint64_t value = Mix(digest, at);
    if (static_cast<int>(value % 100) < percent_kept) emission.packets.emplace_back(at, value);
  }
  if (bounds == Bounds::kSetByProcess) emission.bound = first + stretch;
  return emission;
}

Emission NodeModel::InClose(uint64_t digest) const {
  return close_packet_time ? Emission{{{*close_packet_time, digest}}} : Emission();
}

GraphModel RandomGraph(uint64_t seed) {
  Dice dice(seed);
  GraphModel model;
  model.stream_count = dice.Below(4);
  for (int i = 0; i < model.stream_count; ++i) model.feeds.push_back(RandomFeed(dice));
  for (int i = 2 + dice.Below(9); i > 0; --i) model.nodes.push_back(RandomNode(model, dice));
  while (dice.OneIn(3)) AddLoop(model, dice);
  model.max_queue_size = dice.Below(5) - 1;
  return model;
}

std::string ConfigText(const GraphModel& model, bool executor_per_node) {
  std::string text = absl::StrCat("max_queue_size: ", model.max_queue_size, "\n");
  for (size_t i = 0; i < model.feeds.size(); ++i)
    absl::StrAppend(&text, "input_stream: 's", i, "'\n");
  // In reverse, to leave the sorting to the framework.
  for (int i = static_cast<int>(model.nodes.size()) - 1; i >= 0; --i) {
    absl::StrAppend(&text, "node { ", NodeText(model.nodes[i], i),
                    executor_per_node
                        ? absl::StrCat(" executor: 'n", i, "' } executor { name: 'n", i, "' }\n")
                        : " }\n");
  }
  return text;
}

}  // namespace weft::verification
