// A libFuzzer target for loading, expanding and validating graphs. `./dev fuzz config` runs it.
//
// An input is a graph and then the subgraphs offered to it, with kSeparator between them. Each is
// in text format or, after kBinaryMark, in binary.

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/validate.h"
#include "weft/framework/support/protobuf_versions.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace weft::internal {
namespace {

constexpr char kSeparator[] = "\n---\n";
constexpr char kBinaryMark = '\xFF';

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::cerr << "Broken rule: " << rule << "\n";
  std::abort();
}

std::vector<std::string> Split(const uint8_t* data, size_t size) {
  return absl::StrSplit(std::string(data, data + size), kSeparator);
}

std::optional<GraphSource> Load(const std::string& part) {
  if (part.starts_with(kBinaryMark)) {
    GraphSource source;
    if (!source.config.ParseFromString(part.substr(1))) return std::nullopt;
    return source;
  }
  absl::StatusOr<GraphSource> source = ParseGraph(part, "fuzz.pbtxt");
  if (source.ok()) return *std::move(source);
  Require(source.status().message().find("fuzz.pbtxt:") == 0, "a syntax error gives its place");
  return std::nullopt;
}

// Subgraphs that recur twice double until the node limit stops them, which takes as long as
// thousands of other inputs. config_test.cc covers that.
bool MayDouble(std::span<const GraphSource> offered) {
  std::set<std::string> earlier;
  int recursions = 0;
  for (const GraphSource& source : offered) {
    earlier.insert(source.config.type());
    for (const NodeConfig& node : source.config.node()) {
      recursions += !node.calculator().empty() && earlier.contains(node.calculator());
    }
  }
  return recursions > 1;
}

void CheckPorts(const ValidatedGraph& graph, int id, PortList list) {
  const ValidatedNode& node = graph.nodes[id];
  const Channels& channels = IsStreamList(list) ? graph.streams : graph.side_packets;
  Require(std::ssize(node.channels[list]) == node.types(list).NumEntries(), "ports are connected");
  for (int port = 0; port < std::ssize(node.channels[list]); ++port) {
    const Channel& channel = channels[node.channels[list][port]];
    Require(channel.name == node.types(list).TagMap()->Names()[port], "a port has its channel");
    Require(channel.type != nullptr, "a channel has a type");
    if (!IsInputList(list)) {
      Require(channel.producer == id && channel.port == port, "a channel knows its producer");
    } else if (list == kSideInputs || !node.back_edges[port]) {
      Require(channel.producer < id, "producers come first");
    }
  }
}

// What the runtime takes for granted.
void CheckSound(const ValidatedGraph& graph) {
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    const ValidatedNode& node = graph.nodes[id];
    Require(node.calculator != nullptr, "a node has a calculator");
    Require(node.contract->GetMaxInFlight() > 0, "a node may be called");
    Require(node.executor < std::ssize(graph.executors), "a node has an executor");
    for (const PortList list : kPortLists) CheckPorts(graph, id, list);
  }
}

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> Check(GraphSource source,
                                                            std::span<const GraphSource> offered) {
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(std::move(source), offered));
  return Validate(std::move(expanded));
}

void Examine(std::span<const GraphSource> sources) {
  const auto graph = Check(sources[0], sources.subspan(1));
  if (!graph.ok()) return Require(!graph.status().message().empty(), "a fault is described");
  CheckSound(**graph);
  const auto again = Check((*graph)->expanded.config, {});
  Require(again.ok() && (*again)->nodes.size() == (*graph)->nodes.size(),
          "an expanded config is the same graph");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr int kLeaveOutOfCorpus = -1;
  const QuietParsing quiet;
  std::vector<GraphSource> sources;
  for (const std::string& part : Split(data, size)) {
    std::optional<GraphSource> source = Load(part);
    if (!source) return 0;
    sources.push_back(*std::move(source));
  }
  if (MayDouble(std::span(sources).subspan(1))) return kLeaveOutOfCorpus;
  Examine(sources);
  return 0;
}

// Now and then turns text into binary, which changing bytes at random would never do.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  if (seed % 32 != 0) return LLVMFuzzerMutate(data, size, max_size);
  const QuietParsing quiet;
  std::vector<std::string> parts = Split(data, size);
  for (std::string& part : parts) {
    if (const auto source = Load(part)) part = kBinaryMark + source->config.SerializeAsString();
  }
  return absl::StrJoin(parts, kSeparator).copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace weft::internal
