#include "weft/tools/loading/option_types.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor_database.h"
#include "weft/framework/authoring/option_lookups.h"
#include "weft/framework/authoring/registries.h"
#include "weft/tools/loading/lone_node.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

const pb::Descriptor* FindType(const std::string& full_name) {
  return pb::DescriptorPool::generated_pool()->FindMessageTypeByName(full_name);
}

// protoc names the class of a.Outer.Inner a::Outer_Inner.
const pb::Descriptor* FindType(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  std::string name = absl::StrReplaceAll(demangled ? demangled.get() : "", {{"::", "."}});
  while (FindType(name) == nullptr && name.find('_') != std::string::npos) {
    name[name.rfind('_')] = '.';
  }
  return FindType(name);
}

// In any package.
OptionTypes TypesNamed(const std::string& name) {
  std::vector<std::string> full_names;
  std::ignore = pb::DescriptorPool::internal_generated_database()->FindAllMessageNames(&full_names);
  OptionTypes types;
  for (const std::string& full_name : full_names) {
    if (full_name == name || full_name.ends_with("." + name)) types.push_back(FindType(full_name));
  }
  return types;
}

// Code that reads its options only in Open has looked nothing up, and so goes by its name.
OptionTypes Guess(const std::string& name, const OptionLookups& lookups) {
  OptionTypes types;
  for (const std::type_info* asked : lookups.types()) {
    if (const pb::Descriptor* type = FindType(*asked)) types.push_back(type);
  }
  const std::string own_name = name.substr(name.find_last_of(".:") + 1);
  if (types.empty()) types = TypesNamed(own_name + "Options");
  if (types.empty()) {
    types = TypesNamed(std::string(absl::StripSuffix(own_name, "Calculator")) + "Options");
  }
  return types;
}

// Nothing if the code does not say.
template <typename Registered>
std::optional<OptionTypes> DeclaredBy(const Registered* code) {
  if (code == nullptr || code->declarer.declare == nullptr) return std::nullopt;
  const Declaration declaration = code->declarer.declare();
  if (!declaration.is_complete() && declaration.options.empty()) return std::nullopt;
  OptionTypes types;
  for (const Declaration::Options& options : declaration.options) {
    const pb::Descriptor* const type = options.defaults->GetDescriptor();
    const bool is_for_rewrites = type->file()->package() == "weft.internal";
    if (!is_for_rewrites) types.push_back(type);
  }
  return types;
}

}  // namespace

OptionTypes OptionTypesOf(const NodeConfig& node, const ExpandedGraph& graph,
                          const ServiceObjects& services) {
  const std::string& name = node.calculator();
  const std::string& package = graph.config.package();
  const SubgraphBody body = FindSubgraph(name, graph, services);
  const RegisteredCalculator* const calculator =
      Calculators().Find(name, package).value_or(nullptr);
  if (const std::optional<OptionTypes> declared =
          body ? DeclaredBy(Subgraphs().Find(name, package).value_or(nullptr))
               : DeclaredBy(calculator)) {
    return *declared;
  }

  CalculatorGraphConfig subgraph;
  OptionTypes types;
  {
    OptionLookups lookups;
    if (body) {
      subgraph = GraphOf(body, node, services).value_or(PartialGraph()).source.config;
    } else if (calculator != nullptr) {
      ContractOf(*calculator, node).IgnoreError();
    }
    types = Guess(name, lookups);
  }
  const NodeOptions own = NodeOptions::Unpack(subgraph).value_or(NodeOptions());
  for (const auto& message : own.messages()) {
    if (std::ranges::count(types, message->GetDescriptor()) == 0) {
      types.push_back(message->GetDescriptor());
    }
  }
  return types;
}

const pb::FieldDescriptor* ExtensionOf(const pb::Descriptor& type) {
  std::vector<const pb::FieldDescriptor*> extensions;
  type.file()->pool()->FindAllExtensions(CalculatorOptions::descriptor(), &extensions);
  const auto found = std::ranges::find_if(extensions, [&](const pb::FieldDescriptor* field) {
    return field->message_type() == &type && !field->is_repeated();
  });
  return found == extensions.end() ? nullptr : *found;
}

const pb::Message& DefaultsOf(const pb::Descriptor& type) {
  return *pb::MessageFactory::generated_factory()->GetPrototype(&type);
}

}  // namespace weft::internal
