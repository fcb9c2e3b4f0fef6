#include "weft/tools/loading/settings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/config/set_field.h"
#include "weft/framework/config/short_names.h"
#include "weft/framework/support/suggestion.h"
#include "weft/tools/loading/option_types.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

// Changes the message that the node would read, in whichever spelling it has. A new one is an
// extension if it can be, since only that serves a calculator that calls GetExtension.
absl::Status SetOption(NodeConfig& node, const pb::Descriptor& type, const std::string& path,
                       const std::string& value) {
  const pb::FieldDescriptor* extension = ExtensionOf(type);
  const pb::Reflection& reflection = *CalculatorOptions::GetReflection();
  auto& anys = *node.mutable_node_options();
  const auto any = std::ranges::find_if(anys, [&](const pb::Any& candidate) {
    return candidate.type_url().ends_with(absl::StrCat("/", type.full_name()));
  });
  const bool has_any = any != anys.end();

  const std::unique_ptr<pb::Message> options(DefaultsOf(type).New());
  if (extension != nullptr && (!has_any || reflection.HasField(node.options(), extension))) {
    options->CopyFrom(reflection.GetMessage(node.options(), extension));
    WEFT_RETURN_IF_ERROR(SetField(*options, path, value));
    reflection.MutableMessage(node.mutable_options(), extension)->CopyFrom(*options);
    return absl::OkStatus();
  }
  if (has_any && !options->ParsePartialFromString(any->value())) {
    return InvalidArgument() << "options " << type.full_name() << " are corrupt";
  }
  WEFT_RETURN_IF_ERROR(SetField(*options, path, value));
  pb::Any& packed = has_any ? *any : *anys.Add();
  packed.set_type_url(absl::StrCat("type.googleapis.com/", type.full_name()));
  packed.set_value(options->SerializePartialAsString());
  return absl::OkStatus();
}

// For a path that starts "[package.Message].", which it loses.
absl::StatusOr<const pb::Descriptor*> TakeNamedType(std::string& path) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(path.substr(1), absl::MaxSplits("].", 1));
  path = parts.second;
  const pb::Descriptor* type =
      pb::DescriptorPool::generated_pool()->FindMessageTypeByName(parts.first);
  if (type != nullptr) return type;
  return NotFound() << "there is no message \"" << parts.first << "\""
                    << Suggest(NearestMessageType(parts.first));
}

// The first of `types` that has the field or, failing that, the nearest one to it. Otherwise the
// first.
const pb::Descriptor& OwnerOf(const std::string& field, const OptionTypes& types) {
  Suggestion suggestion(field);
  for (const pb::Descriptor* type : types) {
    if (type->FindFieldByName(field) != nullptr) return *type;
    for (int i = 0; i < type->field_count(); ++i) suggestion.Consider(type->field(i)->name());
  }
  for (const pb::Descriptor* type : types) {
    if (type->FindFieldByName(suggestion.nearest()) != nullptr) return *type;
  }
  return *types[0];
}

struct Setting {
  std::string key;  // NODE.FIELD
  std::string value;
  // Once a node has fitted: the NODE, where that node is written, and whether it took the value.
  std::string node;
  std::string place;
  absl::Status applied;
};

// The first of `names` that is `name` or, failing that, that it is short for.
std::span<const std::string>::iterator FindNode(std::string_view name,
                                                std::span<const std::string> names) {
  if (const auto same = std::ranges::find(names, name); same != names.end()) return same;
  return std::ranges::find_if(names, [&](const auto& full) { return IsShortFor(name, full); });
}

// A subgraph's options must be set before its own nodes are known. So a setting goes to the first
// node that fits, and only the end shows whether another would have fitted too.
class Settings final : public NodeEditor {
 public:
  Settings(std::span<const std::string> flags, ServiceObjects services)
      : services_(std::move(services)) {
    for (const std::string& flag : flags) {
      const size_t equals = flag.find('=');
      settings_.push_back({flag.substr(0, equals), flag.substr(equals + 1)});
    }
  }

  void Edit(ExpandedGraph& graph, int first) override {
    if (settings_.empty()) return;
    const std::vector<std::string> all = CanonicalNames(graph.config);
    const std::span<const std::string> names = std::span(all).subspan(first);
    for (auto& [key, value, node, place, applied] : settings_) {
      // A name may have dots, so the longest that fits is meant.
      for (size_t dot = key.size(); node.empty() && dot-- > 1;) {
        if (key[dot] != '.') continue;
        const auto found = FindNode(key.substr(0, dot), names);
        if (found == names.end()) continue;
        node = key.substr(0, dot);
        const int index = first + static_cast<int>(found - names.begin());
        place = graph.origins[index].Place(*found);
        applied = Apply(graph, index, key.substr(dot + 1), value);
      }
    }
    names_.insert(names_.end(), names.begin(), names.end());
  }

  void Finish(ExpandedGraph& graph) override {
    for (const Setting& setting : settings_) {
      const absl::Status named =
          setting.node.empty() ? NoNode(setting.key) : FullName(setting.node, names_).status();
      if (named.ok()) {
        graph.faults.Add(setting.place + ": --set " + setting.key, setting.applied);
      } else {
        graph.faults.Add(graph.file + ": --set " + setting.key, named);
      }
    }
  }

 private:
  absl::Status NoNode(const std::string& key) const {
    constexpr size_t kMostListed = 20;
    const std::string name = key.substr(0, key.find('.'));
    std::vector<std::string> spellings = names_;
    for (const std::string& full : names_) {
      if (const size_t last = full.rfind("__"); last != std::string::npos) {
        spellings.push_back(full.substr(last + 2));
      }
    }
    std::string hint = DidYouMean(name, spellings);
    if (hint.empty() && !names_.empty() && names_.size() <= kMostListed) {
      hint = "; the graph has " + absl::StrJoin(names_, ", ");
    }
    return NotFound() << "there is no node \"" << name << "\"" << hint;
  }

  absl::Status Apply(ExpandedGraph& graph, int index, std::string path,
                     const std::string& value) const {
    NodeConfig& node = *graph.config.mutable_node(index);
    if (path.starts_with('[')) {
      WEFT_ASSIGN_OR_RETURN(const pb::Descriptor* type, TakeNamedType(path));
      return SetOption(node, *type, path, value);
    }
    const OptionTypes types = TypesFor(graph, node);
    if (types.empty()) {
      return InvalidArgument() << node.calculator() << " has no known options; if it does read "
                               << "some, write NODE.[package.Message]." << path;
    }
    const std::string field = path.substr(0, path.find_first_of(".["));
    return SetOption(node, OwnerOf(field, types), path, value);
  }

  // Those that its calculator or subgraph takes, and then any others that the node has.
  OptionTypes TypesFor(const ExpandedGraph& graph, const NodeConfig& node) const {
    OptionTypes types = OptionTypesOf(node, graph, services_);
    const NodeOptions given = NodeOptions::Unpack(node).value_or(NodeOptions());
    for (const auto& message : given.messages()) types.push_back(message->GetDescriptor());
    return types;
  }

  ServiceObjects services_;
  std::vector<Setting> settings_;
  std::vector<std::string> names_;  // Of the nodes that have gone by.
};

}  // namespace

std::string CheckSetting(const std::string& text) {
  const size_t equals = text.find('=');
  const bool is_well_formed = equals != std::string::npos && text.find('.') < equals;
  return is_well_formed ? "" : "expected NODE.FIELD=VALUE, not " + text;
}

std::shared_ptr<NodeEditor> SettingsEditor(std::span<const std::string> flags,
                                           ServiceObjects services) {
  return std::make_shared<Settings>(flags, std::move(services));
}

}  // namespace weft::internal
