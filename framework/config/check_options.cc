#include "weft/framework/config/check_options.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/reflection.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

bool WasLookedUp(const pb::Message& options, const OptionLookups& lookups) {
  return std::ranges::any_of(lookups.types(),
                             [&](const std::type_info* type) { return *type == typeid(options); });
}

bool IsDeclared(const pb::Message& options, const Declaration& declaration) {
  return std::ranges::any_of(declaration.options, [&](const Declaration::Options& declared) {
    return declared.defaults->GetDescriptor() == options.GetDescriptor();
  });
}

absl::Status NotItsOptions(const std::string& name, const pb::Message& options) {
  return InvalidArgument() << name << " does not read " << options.GetTypeName()
                           << ", so they would have no effect; `weft describe " << name
                           << "` shows the options that it has";
}

// Such a field holds a constant or a tensor's elements, and so any number.
bool HoldsData(const pb::FieldDescriptor& field) {
  return absl::EndsWith(field.name(), "value") || field.name() == "fill";
}

bool HasNan(const pb::Message& message, const pb::FieldDescriptor* field) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto is_nan = [](double number) { return std::isnan(number); };
  const auto any_is_nan = [&](const auto& list) {
    return std::any_of(list.begin(), list.end(), is_nan);
  };
  if (field->cpp_type() == pb::FieldDescriptor::CPPTYPE_FLOAT) {
    return field->is_repeated() ? any_is_nan(reflection.GetRepeatedFieldRef<float>(message, field))
                                : is_nan(reflection.GetFloat(message, field));
  }
  if (field->cpp_type() != pb::FieldDescriptor::CPPTYPE_DOUBLE) return false;
  return field->is_repeated() ? any_is_nan(reflection.GetRepeatedFieldRef<double>(message, field))
                              : is_nan(reflection.GetDouble(message, field));
}

// The path to the first setting that is NaN. Empty if there is none.
std::string FindNan(const pb::Message& message) {
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (HoldsData(*field)) continue;
    if (HasNan(message, field)) return std::string(field->name());
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(message, field) : 1); ++i) {
      const std::string inner =
          FindNan(field->is_repeated() ? reflection.GetRepeatedMessage(message, field, i)
                                       : reflection.GetMessage(message, field));
      if (!inner.empty()) return absl::StrCat(field->name(), ".", inner);
    }
  }
  return "";
}

// An option_value reads the graph's first message, unless it names a type.
bool MayBeCopiedFrom(const pb::Message& options, const CalculatorGraphConfig& graph) {
  const NodeOptions declared = NodeOptions::Unpack(graph).value_or(NodeOptions());
  const bool is_declared = std::ranges::any_of(declared.messages(), [&](const auto& own) {
    return own->GetDescriptor() == options.GetDescriptor();
  });
  if (is_declared) return true;
  for (const NodeConfig& node : graph.node()) {
    for (const std::string& entry : node.option_value()) {
      if (declared.messages().empty() || absl::StrContains(entry, options.GetTypeName())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

absl::Status CheckCalculatorOptions(const RegisteredCalculator& calculator, const std::string& name,
                                    const NodeOptions& options) {
  if (options.messages().empty() || calculator.declarer.declare == nullptr) return absl::OkStatus();
  const Declaration declaration = calculator.declarer.declare();
  if (!declaration.is_complete()) return absl::OkStatus();
  for (const auto& message : options.messages()) {
    if (!IsDeclared(*message, declaration)) return NotItsOptions(name, *message);
    const std::string nan = FindNan(*message);
    if (!nan.empty()) return InvalidArgument() << nan << " must be a number, not NaN";
  }
  return absl::OkStatus();
}

absl::Status CheckSubgraphOptions(const GraphSource& body, const std::string& name,
                                  const NodeOptions& options, const OptionLookups& lookups) {
  // Code that looked nothing up may have read the node itself.
  if (body.file.empty() && lookups.types().empty()) return absl::OkStatus();
  for (const auto& message : options.messages()) {
    if (WasLookedUp(*message, lookups) || MayBeCopiedFrom(*message, body.config)) continue;
    return NotItsOptions(name, *message);
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
