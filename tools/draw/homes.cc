#include "weft/tools/draw/homes.h"

#include <algorithm>

#include "weft/calculators/tensor/copy/copy_to_gpu_calculator.pb.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image.h"
#include "weft/framework/config/validated_graph.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using PlacementOptions = CopyToGPUCalculatorOptions;
using Side = Home::Side;

Home OnGpu(const PlacementOptions& options = PlacementOptions::default_instance()) {
  std::string text = options.storage() == PlacementOptions::AUTO
                         ? "GPU"
                         : PlacementOptions::Storage_Name(options.storage());
  if (options.layout() != PlacementOptions::DEFAULT) {
    text += ", " + PlacementOptions::Layout_Name(options.layout());
  }
  return {Side::kGpu, options.half_precision() ? text + ", half" : text};
}

// From CopyToGPU's options, or a field of that type in another calculator's. Else unknown.
Home ChosenHome(const ValidatedNode& node) {
  if (node.config().calculator() == "CopyFromGPUCalculator") return {Side::kHost};
  if (node.config().calculator() == "CopyToGPUCalculator") {
    return OnGpu(node.contract->Options<PlacementOptions>());
  }
  const NodeOptions options = NodeOptions::Unpack(node.config()).value_or(NodeOptions());
  for (const auto& message : options.messages()) {
    std::vector<const pb::FieldDescriptor*> fields;
    message->GetReflection()->ListFields(*message, &fields);
    for (const pb::FieldDescriptor* field : fields) {
      if (field->message_type() != PlacementOptions::descriptor() || field->is_repeated()) continue;
      const pb::Message& placement = message->GetReflection()->GetMessage(*message, field);
      return OnGpu(static_cast<const PlacementOptions&>(placement));
    }
  }
  return {};
}

bool IsGpuBuffer(const PacketType& type) {
  return type.types().size() == 1 && type.types()[0] == kTypeId<GpuBuffer>;
}

bool HasGpuTag(const PacketTypeSet& ports, CollectionItemId port) {
  return ports.TagAndIndexFromId(port).first.ends_with("_GPU");
}

template <typename... T>
bool AcceptsOneOrMany(const PacketType& type) {
  return (... || (type.Accepts(kTypeId<T>) || type.Accepts(kTypeId<std::vector<T>>)));
}

const GraphServiceRequest* GpuRequest(const ValidatedNode& node) {
  for (const GraphServiceRequest& request : node.contract->ServiceRequests()) {
    if (std::string_view(request.key()) == kGpuService.key) return &request;
  }
  return nullptr;
}

Home OutputHome(const ValidatedGraph& graph, const Channel& stream,
                const std::vector<Home>& homes) {
  const ValidatedNode& node = graph.nodes[stream.producer];
  const PacketTypeSet& outputs = node.types(kOutputs);
  const CollectionItemId port(stream.port);
  const PacketType& declared = outputs.Get(port);
  const std::vector<int>& inputs = node.channels[kInputs];

  if (Home chosen = ChosenHome(node); chosen.side != Side::kUnknown) return chosen;
  if (HasGpuTag(outputs, port)) return OnGpu();
  if (node.calculator == nullptr) return {};
  if (!AcceptsOneOrMany<Tensor, Image, GpuBuffer>(*stream.type)) return {Side::kHost};
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.types(kInputs).begin()[i].GetSameAs() == declared.GetSameAs()) return homes[inputs[i]];
  }
  if (IsGpuBuffer(declared)) return OnGpu();
  if (const GraphServiceRequest* gpu = GpuRequest(node)) {
    const Home first = inputs.empty() ? Home() : homes[inputs[0]];
    return first.side == Side::kGpu || gpu->IsOptional() ? first : OnGpu();
  }
  // It may be passing on a GPU's tensor that it never looked into.
  const auto is_on_host = [&](int input) { return homes[input].side == Side::kHost; };
  return {std::ranges::all_of(inputs, is_on_host) ? Side::kHost : Side::kUnknown};
}

}  // namespace

std::vector<Home> FindHomes(const ValidatedGraph& graph) {
  std::vector<Home> homes(graph.streams.size());
  // A calculator that Weft lacks may want the graph's inputs anywhere.
  const bool knows_all = std::ranges::all_of(graph.nodes, &ValidatedNode::calculator);
  for (int id = 0; id < graph.input_count; ++id) {
    if (knows_all) homes[id] = {Side::kHost};
    if (IsGpuBuffer(*graph.streams[id].type)) homes[id] = OnGpu();
  }
  for (int pass = 0; pass < 2; ++pass) {  // The second follows the back edges.
    for (const ValidatedNode& node : graph.nodes) {
      for (const int id : node.channels[kOutputs]) {
        homes[id] = OutputHome(graph, graph.streams[id], homes);
      }
    }
  }
  for (const ValidatedNode& node : graph.nodes) {
    for (int port = 0; const int id : node.channels[kInputs]) {
      const bool wants_gpu = HasGpuTag(node.types(kInputs), CollectionItemId(port++));
      if (wants_gpu && homes[id].side == Side::kUnknown) homes[id] = OnGpu();
    }
  }
  return homes;
}

}  // namespace weft::internal
