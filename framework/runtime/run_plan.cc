#include "weft/framework/runtime/run_plan.h"

#include "weft/framework/config/faults.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {

ConstantCache::key_type ConstantKey(const ValidatedNode& node) {
  std::vector<std::string> key = node.types(kSideOutputs).TagMap()->Names();
  key.push_back(node.name());
  return key;
}

absl::Status PlanSidePackets(const std::map<std::string, Packet>& supplied, RunPlan& plan) {
  const ValidatedGraph& graph = *plan.graph;
  plan.side_packets.resize(graph.side_packets.size());
  Faults faults;
  std::vector<std::string> unused;
  for (const auto& [name, packet] : supplied) {
    const int id = graph.side_packets.Find(name);
    if (id < 0) {
      unused.push_back(name);
      continue;
    }
    const Channel& channel = graph.side_packets[id];
    if (channel.producer != kNoNode) {
      faults.Add(graph.nodes[channel.producer].Place(), AlreadyExists()
                                                            << "it produces side packet \"" << name
                                                            << "\", which was supplied too");
    }
    faults.Add("side packet \"" + name + "\"", CheckSuppliedType(channel, packet));
    plan.side_packets[id] = packet;
  }

  for (const ValidatedNode& node : graph.nodes) {
    for (int port = 0; port < std::ssize(node.channels[kSideInputs]); ++port) {
      const int id = node.channels[kSideInputs][port];
      const Channel& channel = graph.side_packets[id];
      if (channel.producer != kNoNode || !plan.side_packets[id].IsEmpty() ||
          node.types(kSideInputs).begin()[port].IsOptional()) {
        continue;
      }
      faults.Add(node.Place(kSideInputs, port), InvalidArgument()
                                                    << "side packet \"" << channel.name
                                                    << "\" is neither supplied nor produced"
                                                    << DidYouMean(channel.name, unused));
    }
  }
  return faults.status();
}

absl::Status PlanHeaders(const std::map<std::string, Packet>& headers, RunPlan& plan) {
  plan.headers.resize(plan.graph->input_count);
  for (const auto& [name, header] : headers) {
    WEFT_ASSIGN_OR_RETURN(const int input, FindGraphInput(*plan.graph, name), _ << "header");
    if (header.Timestamp() != Timestamp::Unset()) {
      return InvalidArgument() << "the header of \"" << name << "\" cannot have a timestamp";
    }
    plan.headers[input] = header;
  }
  return absl::OkStatus();
}

absl::Status PlanServices(ServiceObjects& services, RunPlan& plan) {
  // An optional request gets the default object only if some other node insists on the service.
  for (const ValidatedNode& node : plan.graph->nodes) {
    for (const GraphServiceRequest& request : node.contract->ServiceRequests()) {
      if (request.IsOptional() || services.contains(request.key())) continue;
      if (request.factory() == nullptr) {
        return FailedPrecondition() << node.Place() << ": it needs service \"" << request.key()
                                    << "\"; supply it with SetServiceObject";
      }
      WEFT_ASSIGN_OR_RETURN(std::shared_ptr<void> object, request.factory()(),
                            _ << node.Place() << ": service \"" << request.key() << "\"");
      services.emplace(request.key(), std::move(object));
    }
  }
  plan.environment.services = services;
  plan.environment.services.try_emplace(kResourcesService.key, CreateDefaultResources());
  return absl::OkStatus();
}

absl::StatusOr<int> FindGraphInput(const ValidatedGraph& graph, std::string_view name) {
  const int id = graph.streams.Find(name);
  if (id >= 0 && id < graph.input_count) return id;
  Suggestion suggestion(name);
  for (int i = 0; i < graph.input_count; ++i) suggestion.Consider(graph.streams[i].name);
  return NotFound() << "the graph has no input stream \"" << name << "\"" << suggestion.Text();
}

absl::Status CheckSuppliedType(const Channel& channel, const Packet& packet) {
  for (const PacketType* wanted : channel.wanted) {
    if (packet.IsEmpty() || wanted->AcceptsOrConverts(packet.GetTypeId())) continue;
    return InvalidArgument() << "expected " << wanted->DebugTypeName() << ", but the packet holds "
                             << packet.DebugTypeName();
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
