#include "weft/framework/config/rewrite.h"

#include "weft/framework/support/registry.h"

namespace weft::internal {
namespace {

struct RegisteredRewrite {
  Rewrite propose;
  const char* calculator;
  const char* source_file;
};

Registry<RegisteredRewrite>& Rewrites() {
  static auto* const registry = new Registry<RegisteredRewrite>("rewrite");
  return *registry;
}

bool LosesKeptStream(const ValidatedGraph& graph, const Replacement& replacement,
                     const std::set<std::string>& kept) {
  const TagMap outputs = CreateTagMap(replacement.node.output_stream()).value_or(TagMap());
  for (const int id : replacement.node_ids) {
    for (const std::string& name : graph.nodes[id].contract->Outputs().TagMap()->Names()) {
      if (kept.contains(name) && std::ranges::count(outputs.Names(), name) == 0) return true;
    }
  }
  return false;
}

// By node id. Null for a node that stays.
std::vector<const Replacement*> Choose(const ValidatedGraph& graph,
                                       const std::vector<Replacement>& proposals,
                                       const std::set<std::string>& kept) {
  std::vector<const Replacement*> chosen(graph.nodes.size());
  for (const Replacement& proposal : proposals) {
    if (std::ranges::any_of(proposal.node_ids, [&](int id) { return chosen[id] != nullptr; }) ||
        LosesKeptStream(graph, proposal, kept)) {
      continue;
    }
    for (const int id : proposal.node_ids) chosen[id] = &proposal;
  }
  return chosen;
}

ExpandedGraph Replace(const ValidatedGraph& graph, const std::vector<const Replacement*>& chosen) {
  ExpandedGraph result = graph.expanded;
  result.config.clear_node();
  result.origins.clear();
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    if (chosen[id] != nullptr && chosen[id]->node_ids[0] != id) continue;
    const ValidatedNode& original = graph.nodes[id];
    NodeConfig& node = *result.config.add_node();
    node = chosen[id] != nullptr ? chosen[id]->node : original.config();
    node.set_name(original.name());  // Numbered names would otherwise shift.
    result.origins.push_back(*original.origin);
  }
  return result;
}

}  // namespace

bool RegisterRewrite(std::string_view name, Rewrite rewrite, const char* calculator,
                     const char* source_file) noexcept {
  return Rewrites().Add(name, {rewrite, calculator, source_file});
}

std::vector<std::string> RewriteFilesFor(std::string_view calculator) {
  std::vector<std::string> files;
  for (const std::string& name : Rewrites().Names()) {
    const RegisteredRewrite* const rewrite = Rewrites().Find(name).value_or(nullptr);
    if (rewrite != nullptr && rewrite->calculator == calculator) {
      files.emplace_back(rewrite->source_file);
    }
  }
  return files;
}

absl::StatusOr<std::shared_ptr<const ValidatedGraph>> ApplyRewrites(
    std::shared_ptr<const ValidatedGraph> graph, const std::set<std::string>& kept,
    const SuppliedExecutors& executors) {
  for (const std::string& name : Rewrites().Names()) {
    WEFT_ASSIGN_OR_RETURN(const RegisteredRewrite* rewrite, Rewrites().Find(name));
    const std::vector<Replacement> proposals = rewrite->propose(*graph, kept);
    const std::vector<const Replacement*> chosen = Choose(*graph, proposals, kept);
    if (std::ranges::count(chosen, nullptr) == std::ssize(chosen)) continue;
    WEFT_ASSIGN_OR_RETURN(graph, Validate(Replace(*graph, chosen), executors),
                          _ << "after rewrite " << name);
  }
  return graph;
}

}  // namespace weft::internal
