#include "mediapipe/framework/tool/switch_container.pb.h"

#include <set>
#include <string>
#include <vector>

#include "weft/calculators/core/switch_ports.h"
#include "weft/framework/subgraph.h"

namespace weft::internal {
namespace {

using mediapipe::SwitchContainerOptions;
using Entries = google::protobuf::RepeatedPtrField<std::string>;

struct SwitchPort {
  // As a config lists it. Untagged ports are numbered by their order.
  std::string Entry() const { return tag.empty() ? name : PortLabel(tag, index) + ":" + name; }
  std::string ChannelName(int channel) const { return "c" + std::to_string(channel) + "__" + name; }
  // The channel's port at the demux or the mux.
  std::string BranchEntry(int channel) const {
    return SwitchPort{ChannelTag(channel, tag), index, ChannelName(channel)}.Entry();
  }
  // The same at the contained node.
  std::string NodeEntry(int channel) const {
    return SwitchPort{tag, index, ChannelName(channel)}.Entry();
  }

  std::string tag;
  int index;
  std::string name;
};

// One of the container's four lists of ports, in order of id.
struct SwitchPorts {
  std::vector<SwitchPort> data;
  std::vector<SwitchPort> controls;
};

class SwitchContainer : public Subgraph {
 public:
  using Subgraph::GetConfig;

  static Declaration GetDeclaration() {
    constexpr Input<AnyType>::Multiple kIn{
        kAnyTag,
        "The data streams. The active node gets their packets, under the same tags and indexes."};
    constexpr SideInput<AnyType>::Multiple kSideIn{
        kAnyTag, "Every contained node gets these, under the same tags and indexes."};
    constexpr Output<AnyType>::Multiple kOut{
        kAnyTag, "The active node's output with the same tag and index."};
    constexpr SideOutput<AnyType>::Multiple kSideOut{
        kAnyTag,
        "The output side packet, with the same tag and index, of the initial channel's node."};
    return Declaration::Of(
        Summary("A subgraph that runs its streams through one of several nodes, which are called "
                "its channels. An option or a side packet chooses the initial channel, and a "
                "SELECT or ENABLE stream can change it during the run. Every contained node is "
                "opened, whether it is chosen or not."),
        kIn, kSelect, kEnable, kSideIn, kSideSelect, kSideEnable, kOut, kSideOut,
        ReadsOptions<SwitchContainerOptions>());
  }

  absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) override {
    options_ = context->Options<SwitchContainerOptions>();
    WEFT_RETURN_IF_ERROR(CheckOptions());
    WEFT_RETURN_IF_ERROR(ReadPorts(context->OriginalNode()));
    if (!inputs_.controls.empty() && !inputs_.data.empty()) WEFT_RETURN_IF_ERROR(AddSequencer());

    NodeConfig& demux = AddSwitch("SwitchDemuxCalculator", options_.synchronize_io());
    NodeConfig& mux = AddSwitch("SwitchMuxCalculator", /*synchronized=*/false);
    for (const SwitchPort& port : inputs_.data) demux.add_input_stream(port.Entry());
    for (const SwitchPort& port : side_inputs_.data) demux.add_input_side_packet(port.Entry());
    for (const SwitchPort& port : outputs_.data) mux.add_output_stream(port.Entry());
    for (const SwitchPort& port : side_outputs_.data) mux.add_output_side_packet(port.Entry());
    for (int channel = 0; channel < options_.contained_node_size(); ++channel) {
      AddChannel(channel, demux, mux);
    }
    return std::move(config_);
  }

 private:
  absl::Status CheckOptions() const {
    if (options_.has_select() && options_.has_enable()) {
      return InvalidArgument() << "the options may give select or enable, but not both";
    }
    if (options_.contained_node().empty()) return InvalidArgument() << "it has no contained_node";
    const int channel = options_.has_select() ? options_.select() : options_.enable();
    if (channel < 0 || channel >= options_.contained_node_size()) {
      return InvalidArgument() << "the options select channel " << channel << ", but there are "
                               << options_.contained_node_size() << " contained nodes";
    }
    return absl::OkStatus();
  }

  absl::Status ReadPorts(const NodeConfig& node) {
    WEFT_ASSIGN_OR_RETURN(inputs_, Adopt(node.input_stream(), *config_.mutable_input_stream()));
    WEFT_ASSIGN_OR_RETURN(outputs_, Adopt(node.output_stream(), *config_.mutable_output_stream()));
    WEFT_ASSIGN_OR_RETURN(side_inputs_,
                          Adopt(node.input_side_packet(), *config_.mutable_input_side_packet()));
    WEFT_ASSIGN_OR_RETURN(side_outputs_,
                          Adopt(node.output_side_packet(), *config_.mutable_output_side_packet()));
    if (inputs_.controls.size() > 1 || side_inputs_.controls.size() > 1) {
      return InvalidArgument() << "give one SELECT or one ENABLE, but no more";
    }
    if (!outputs_.controls.empty() || !side_outputs_.controls.empty()) {
      return InvalidArgument() << "an output cannot be tagged SELECT or ENABLE";
    }
    return absl::OkStatus();
  }

  // Makes the node's ports the subgraph's.
  absl::StatusOr<SwitchPorts> Adopt(const Entries& entries, Entries& interface) {
    const std::vector<std::string_view> texts(entries.begin(), entries.end());
    WEFT_ASSIGN_OR_RETURN(const TagMap tags, TagMap::Create(texts));
    SwitchPorts ports;
    for (auto id = tags.BeginId(); id < tags.EndId(); ++id) {
      const auto [tag, index] = tags.TagAndIndexFromId(id);
      SwitchPort port{tag, index, UnusedName(tags.Names()[id.value()])};
      interface.Add(port.Entry());
      (IsControlTag(tag) ? ports.controls : ports.data).push_back(std::move(port));
    }
    return ports;
  }

  // One stream may feed several ports, and each needs a name of its own in every channel.
  std::string UnusedName(std::string name) {
    // A leading underscore keeps it apart from the channels' names.
    if (name.starts_with('c') && name.find("__") != std::string::npos) name.insert(0, "_");
    while (!names_.insert(name).second) name += "_" + std::to_string(names_.size());
    return name;
  }

  // Each node names its handler, so that the enclosing graph's does not displace it.
  NodeConfig& AddNode(const char* calculator, bool synchronized) {
    NodeConfig& node = *config_.add_node();
    node.set_calculator(calculator);
    node.mutable_input_stream_handler()->set_input_stream_handler(
        synchronized ? "DefaultInputStreamHandler" : "ImmediateInputStreamHandler");
    return node;
  }

  absl::StatusOr<std::vector<SwitchPort>> Ticks() const {
    if (options_.tick_input_stream().empty()) return inputs_.data;
    std::vector<SwitchPort> ticks;
    for (const std::string& label : options_.tick_input_stream()) {
      const auto port = std::ranges::find_if(inputs_.data, [&](const SwitchPort& input) {
        return label == input.tag + ":" + std::to_string(input.index) ||
               (label == input.tag && input.index == 0);
      });
      if (port == inputs_.data.end()) {
        return InvalidArgument() << "tick_input_stream \"" << label << "\" names no data input";
      }
      ticks.push_back(*port);
    }
    return ticks;
  }

  absl::Status AddSequencer() {
    WEFT_ASSIGN_OR_RETURN(const std::vector<SwitchPort> ticks, Ticks());
    NodeConfig& node = AddNode("PacketSequencerCalculator", !options_.async_selection());
    int index = 0;
    for (const SwitchPort& tick : ticks) {
      node.add_input_stream(SwitchPort{"TICK", index++, tick.name}.Entry());
    }
    std::string& control = inputs_.controls[0].name;
    node.add_input_stream("INPUT:" + control);
    control = UnusedName(control + "_timed");
    node.add_output_stream("OUTPUT:" + control);
    return absl::OkStatus();
  }

  NodeConfig& AddSwitch(const char* calculator, bool synchronized) {
    NodeConfig& node = AddNode(calculator, synchronized);
    auto& options = *node.mutable_options()->MutableExtension(SwitchContainerOptions::ext);
    options = options_;
    options.clear_contained_node();
    for (const SwitchPort& port : inputs_.controls) node.add_input_stream(port.Entry());
    for (const SwitchPort& port : side_inputs_.controls) node.add_input_side_packet(port.Entry());
    return node;
  }

  void AddChannel(int channel, NodeConfig& demux, NodeConfig& mux) {
    NodeConfig& node = *config_.add_node() = options_.contained_node(channel);
    const auto wire = [channel](const SwitchPorts& ports, Entries* at_switch, Entries* at_node) {
      at_node->Clear();
      for (const SwitchPort& port : ports.data) {
        at_switch->Add(port.BranchEntry(channel));
        at_node->Add(port.NodeEntry(channel));
      }
    };
    wire(inputs_, demux.mutable_output_stream(), node.mutable_input_stream());
    wire(side_inputs_, demux.mutable_output_side_packet(), node.mutable_input_side_packet());
    wire(outputs_, mux.mutable_input_stream(), node.mutable_output_stream());
    wire(side_outputs_, mux.mutable_input_side_packet(), node.mutable_output_side_packet());
  }

  SwitchContainerOptions options_;
  SwitchPorts inputs_, outputs_, side_inputs_, side_outputs_;
  std::set<std::string> names_;
  CalculatorGraphConfig config_;
};
WEFT_REGISTER_SUBGRAPH(SwitchContainer);

}  // namespace
}  // namespace weft::internal
