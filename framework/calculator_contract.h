// What a calculator declares about a node before the graph runs.

#ifndef WEFT_FRAMEWORK_CALCULATOR_CONTRACT_H_
#define WEFT_FRAMEWORK_CALCULATOR_CONTRACT_H_

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/framework/graph_service.h"
#include "weft/framework/node_options.h"
#include "weft/framework/packet_type.h"

namespace weft {
namespace internal {

// The four sets of ports that a node has.
struct NodePorts {
  std::shared_ptr<const TagMap> inputs, outputs, side_inputs, side_outputs;
};

// The options that may change during a run, if any may.
struct Changeable {
  const google::protobuf::Message* options = nullptr;
  std::vector<std::string> fields;
};

}  // namespace internal

class GraphServiceRequest {
 public:
  // The graph may run without the service. Ask ServiceBinding::IsAvailable.
  GraphServiceRequest& Optional() {
    optional_ = true;
    return *this;
  }

  bool IsOptional() const { return optional_; }
  const char* key() const { return key_; }
  // Null if the service has no default object.
  auto factory() const { return factory_; }

 private:
  friend class CalculatorContract;

  const char* key_ = nullptr;
  absl::StatusOr<std::shared_ptr<void>> (*factory_)() = nullptr;
  bool optional_ = false;
};

// GetContract must give a type to every connected port.
class CalculatorContract {
 public:
  // `node` outlives the contract.
  CalculatorContract(const NodeConfig& node, std::string name, const internal::NodePorts& ports,
                     internal::NodeOptions options);

  PacketTypeSet& Inputs() { return inputs_; }
  PacketTypeSet& Outputs() { return outputs_; }
  PacketTypeSet& InputSidePackets() { return side_inputs_; }
  PacketTypeSet& OutputSidePackets() { return side_outputs_; }
  const PacketTypeSet& Inputs() const { return inputs_; }
  const PacketTypeSet& Outputs() const { return outputs_; }
  const PacketTypeSet& InputSidePackets() const { return side_inputs_; }
  const PacketTypeSet& OutputSidePackets() const { return side_outputs_; }

  // The node's options of type T, from `options` or `node_options`, or else T's defaults.
  template <typename T>
  const T& Options() const {
    return options_.Get<T>();
  }
  template <typename T>
  bool HasOptions() const {
    return options_.Has<T>();
  }
  const CalculatorOptions& Options() const;
  const NodeConfig& GetNodeConfig() const { return node_; }
  const std::string& GetNodeName() const { return name_; }

  // Lets CalculatorGraph::SetNodeOption change these fields of the options, of one type only.
  // Process reads them from CalculatorContext::CurrentOptions.
  template <typename T>
  void AllowChanges(std::vector<std::string> fields) {
    changeable_ = {&Options<T>(), std::move(fields)};
  }
  const internal::Changeable& changeable() const { return changeable_; }

  // Promises that an input at t gives no output before t + `offset`. The graph then moves the
  // outputs' bounds by itself, so a call that emits nothing does not hold up later nodes.
  void SetTimestampOffset(TimestampDiff offset) { offset_ = offset; }
  TimestampDiff GetTimestampOffset() const { return offset_; }

  // If true, Process is also called, with empty inputs, when only bounds have moved.
  void SetProcessTimestampBounds(bool process) { process_bounds_ = process; }
  bool GetProcessTimestampBounds() const { return process_bounds_; }

  // Lets `calls` Process calls overlap, unless the config's max_in_flight says otherwise.
  void SetMaxInFlight(int calls) { max_in_flight_ = calls; }
  int GetMaxInFlight() const;

  // For a source that can wait, such as a file's reader: every run of the graph is lossless, as
  // with GraphOptions::lossless.
  void SetLossless(bool lossless) { lossless_ = lossless; }
  bool GetLossless() const { return lossless_; }

  // This handler is used unless the node's config or the graph's names one.
  void SetInputStreamHandler(std::string_view name) { handler_ = name; }
  const std::string& GetInputStreamHandler() const { return handler_; }
  void SetInputStreamHandlerOptions(const MediaPipeOptions& options);
  const MediaPipeOptions& GetInputStreamHandlerOptions() const;

  template <typename T>
  GraphServiceRequest& UseService(const GraphService<T>& service) {
    GraphServiceRequest& request = services_.emplace_back();
    request.key_ = service.key;
    if (service.default_initialization == kAllowDefaultInitialization) {
      request.factory_ = &internal::CreateDefaultService<T>;
    }
    return request;
  }
  const std::list<GraphServiceRequest>& ServiceRequests() const { return services_; }

 private:
  const NodeConfig& node_;
  std::string name_;
  PacketTypeSet inputs_, outputs_, side_inputs_, side_outputs_;
  internal::NodeOptions options_;
  internal::Changeable changeable_;
  TimestampDiff offset_ = TimestampDiff::Unset();
  bool process_bounds_ = false;
  bool lossless_ = false;
  int max_in_flight_ = 1;
  std::string handler_;
  std::shared_ptr<const MediaPipeOptions> handler_options_;
  std::list<GraphServiceRequest> services_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_CALCULATOR_CONTRACT_H_
