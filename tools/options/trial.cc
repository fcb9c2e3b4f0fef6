#include "weft/tools/options/trial.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "google/protobuf/descriptor_database.h"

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

}  // namespace

absl::StatusOr<ContractTrial> TryContract(const CalculatorType& calculator,
                                          const NodeConfig& config) {
  std::array<std::shared_ptr<const TagMap>, 4> maps;
  for (const PortList list : kPortLists) {
    WEFT_ASSIGN_OR_RETURN(TagMap map, CreateTagMap(PortEntries(config, list)));
    maps[list] = std::make_shared<const TagMap>(std::move(map));
  }
  WEFT_ASSIGN_OR_RETURN(NodeOptions options, NodeOptions::Unpack(config));
  ContractTrial trial;
  trial.node.contract = std::make_unique<CalculatorContract>(
      config, config.calculator(), NodePorts{maps[0], maps[1], maps[2], maps[3]},
      std::move(options));
  try {
    trial.status = calculator.get_contract(trial.node.contract.get());
  } catch (...) {
    trial.status = CurrentExceptionStatus();
  }
  return trial;
}

absl::StatusOr<Draft> TrySubgraph(const SubgraphBody& body, const NodeConfig& config,
                                  const ServiceObjects& services) {
  WEFT_ASSIGN_OR_RETURN(const NodeOptions options, NodeOptions::Unpack(config));
  SubgraphContext context(config, options, services);
  return body(&context);
}

OptionTypes OptionTypesOf(const std::string& name, const LookupLog& log) {
  OptionTypes types;
  for (const std::type_info* asked : log.options) {
    const pb::Descriptor* type = FindType(*asked);
    if (type == nullptr || type->file()->package() == "weft.internal") continue;
    if (std::ranges::count(types, type) == 0) types.push_back(type);
  }
  const std::string own_name = name.substr(name.find_last_of(".:") + 1);
  if (types.empty()) types = TypesNamed(own_name + "Options");
  if (types.empty()) {
    types = TypesNamed(std::string(absl::StripSuffix(own_name, "Calculator")) + "Options");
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
