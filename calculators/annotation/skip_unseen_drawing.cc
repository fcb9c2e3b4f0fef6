// Takes out the nodes that only make a picture which nobody sees. A flow limiter that waits for
// that picture still learns when each frame is done.

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include "weft/framework/config/rewrite.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

// Painters make a picture, and describers prepare the RenderData for it. Neither kind has any
// effect but its outputs.
constexpr std::array kPainters = {"AnnotationOverlayCalculator", "BackgroundBlurCalculator"};
constexpr std::array kDescribers = {
    "BeginLoopSubjectCalculator",      "DetectionsToRenderDataCalculator",
    "EndLoopRenderDataCalculator",     "FaceLandmarksToRenderDataCalculator",
    "LandmarksToRenderDataCalculator", "RectToRenderScaleCalculator"};

class BoundOnlyCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kIn{
      "", "The streams to wait for. It needs at least one. Their contents are not read."};
  static constexpr Output<AnyType> kOut{"",
                                        "A stream with no packets. Its timestamp bound passes a "
                                        "timestamp once every input has passed it."};
  WEFT_NODE_CONTRACT(
      Summary("Sends no packets, and only tells later nodes which timestamps are finished. Weft "
              "puts it in place of nodes that draw a picture which nobody reads, so that a flow "
              "limiter which waits for that picture still works."),
      kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (kIn(cc).IsConnected()) return absl::OkStatus();
    return InvalidArgument() << "it needs an untagged input";
  }

  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(BoundOnlyCalculator);

bool IsAmong(const ValidatedNode& node, const auto& calculators) {
  return std::ranges::count(calculators, node.config().calculator()) > 0 && !node.IsSource() &&
         std::ranges::count(node.back_edges, true) == 0;
}

bool TakesOnlyTheTime(const ValidatedNode& node, int port) {
  return node.config().calculator() == "FlowLimiterCalculator" &&
         node.types(kInputs).TagAndIndexFromId(CollectionItemId(port)).first == "FINISHED";
}

class Skipper {
 public:
  Skipper(const ValidatedGraph& graph, const std::set<std::string>& kept)
      : graph_(graph), kept_(kept), readers_(graph.streams.size()) {
    for (int id = 0; id < std::ssize(graph.nodes); ++id) {
      for (int port = 0; const int stream : graph.nodes[id].channels[kInputs]) {
        readers_[stream].push_back({id, TakesOnlyTheTime(graph.nodes[id], port++)});
      }
    }
  }

  std::vector<Replacement> Run() const {
    std::vector<Replacement> replacements;
    for (int id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (!IsAmong(graph_.nodes[id], kPainters) || !IsReadOnlyBy(id, &Reader::takes_only_time)) {
        continue;
      }
      const std::vector<int> drawing = DrawingOf(id);
      if (HasWholeLoops(drawing)) replacements.push_back({drawing, StandInFor(drawing)});
    }
    return replacements;
  }

 private:
  struct Reader {
    int node;
    bool takes_only_time;
  };

  bool IsReadOnlyBy(int node, auto is_allowed) const {
    return std::ranges::all_of(graph_.nodes[node].channels[kOutputs], [&](int stream) {
      return !kept_.contains(graph_.streams[stream].name) &&
             std::ranges::all_of(readers_[stream], is_allowed);
    });
  }

  // The painter, and then the nodes that work for it alone.
  std::vector<int> DrawingOf(int painter) const {
    std::vector<int> drawing = {painter};
    const auto draws = [&](const Reader& reader) {
      return std::ranges::count(drawing, reader.node) > 0;
    };
    for (int id = painter - 1; id >= 0; --id) {
      if (IsAmong(graph_.nodes[id], kDescribers) && HasReader(id) && IsReadOnlyBy(id, draws)) {
        drawing.push_back(id);
      }
    }
    return drawing;
  }

  bool HasReader(int node) const {
    return std::ranges::any_of(graph_.nodes[node].channels[kOutputs],
                               [&](int stream) { return !readers_[stream].empty(); });
  }

  // One node cannot wait for streams from both inside and outside a loop.
  bool HasWholeLoops(const std::vector<int>& nodes) const {
    const auto count = [&](PortList list) {
      return std::ranges::count_if(
          nodes, [&](int id) { return graph_.nodes[id].types(list).HasTag("BATCH_END"); });
    };
    return count(kInputs) == count(kOutputs);
  }

  NodeConfig StandInFor(const std::vector<int>& drawing) const {
    std::set<std::string> inputs;
    for (const int id : drawing) {
      for (const int stream : graph_.nodes[id].channels[kInputs]) {
        const Channel& input = graph_.streams[stream];
        if (std::ranges::count(drawing, input.producer) == 0) inputs.insert(input.name);
      }
    }
    NodeConfig node;
    node.set_calculator("BoundOnlyCalculator");
    node.mutable_input_stream()->Add(inputs.begin(), inputs.end());
    node.add_output_stream(graph_.streams[graph_.nodes[drawing[0]].channels[kOutputs][0]].name);
    return node;
  }

  const ValidatedGraph& graph_;
  const std::set<std::string>& kept_;
  std::vector<std::vector<Reader>> readers_;  // By stream.
};

std::vector<Replacement> SkipUnseenDrawing(const ValidatedGraph& graph,
                                           const std::set<std::string>& kept) {
  return Skipper(graph, kept).Run();
}
WEFT_REGISTER_REWRITE(SkipUnseenDrawing, "AnnotationOverlayCalculator");

}  // namespace
}  // namespace weft::internal
