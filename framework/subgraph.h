// Graphs that other graphs use as nodes.

#ifndef WEFT_FRAMEWORK_SUBGRAPH_H_
#define WEFT_FRAMEWORK_SUBGRAPH_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "weft/framework/calculator.h"
#include "weft/framework/graph_service.h"
#include "weft/framework/graph_source.h"

namespace weft {

class SubgraphContext {
 public:
  SubgraphContext(const NodeConfig& node, const internal::NodeOptions& options,
                  const internal::ServiceObjects& services)
      : node_(node), options_(options), services_(services) {}

  // The node that the subgraph replaces.
  const NodeConfig& OriginalNode() const { return node_; }
  template <typename T>
  const T& Options() const {
    return options_.Get<T>();
  }
  template <typename T>
  bool HasOptions() const {
    return options_.Has<T>();
  }
  // A service is available here only if it was set on the graph before Initialize.
  template <typename T>
  ServiceBinding<T> Service(const GraphService<T>& service) const {
    return internal::Bind(service, services_);
  }

 private:
  const NodeConfig& node_;
  const internal::NodeOptions& options_;
  const internal::ServiceObjects& services_;
};

// A subgraph that is computed from the node that uses it. Override either GetConfig.
class Subgraph {
 public:
  using SubgraphOptions = NodeConfig;

  virtual ~Subgraph() = default;

  virtual absl::StatusOr<CalculatorGraphConfig> GetConfig(SubgraphContext* context) {
    return GetConfig(context->OriginalNode());
  }
  virtual absl::StatusOr<CalculatorGraphConfig> GetConfig(const SubgraphOptions& /*node*/) {
    return Unimplemented() << "the subgraph overrides neither GetConfig";
  }
};

namespace internal {

using SubgraphFactory = std::function<absl::StatusOr<GraphSource>(SubgraphContext*)>;

bool RegisterSubgraph(std::string_view name, SubgraphFactory factory, Declarer declarer = {});

}  // namespace internal

// Makes T, a Subgraph, available under `name`. Always true, so that it can initialise a static.
template <typename T>
bool RegisterSubgraph(std::string_view name, const char* source_file = __builtin_FILE()) noexcept {
  const auto factory = [](SubgraphContext* context) -> absl::StatusOr<GraphSource> {
    T subgraph;
    return static_cast<Subgraph&>(subgraph).GetConfig(context);
  };
  if constexpr (internal::DeclaresItself<T>) {
    return internal::RegisterSubgraph(name, factory, {&T::GetDeclaration, source_file});
  } else {
    return internal::RegisterSubgraph(name, factory);
  }
}

// Likewise for a graph in text format, which is parsed when used. Errors in it name `file`.
bool RegisterSubgraph(std::string_view name, std::string text, std::string file);

// Implements a NodeIntf (see node.h) as a subgraph, and registers itself.
template <typename Intf, typename Impl>
class SubgraphImpl : public Intf, public Subgraph {
  static inline const bool kRegistered = RegisterSubgraph<Impl>(Intf::kCalculatorName);
  // Naming its address is what instantiates kRegistered.
  using Registration = std::integral_constant<const bool*, &kRegistered>;

  friend Impl;
  SubgraphImpl() = default;
};

}  // namespace weft

#define WEFT_REGISTER_SUBGRAPH(Name) WEFT_INTERNAL_AT_STARTUP(::weft::RegisterSubgraph<Name>(#Name))

#endif  // WEFT_FRAMEWORK_SUBGRAPH_H_
