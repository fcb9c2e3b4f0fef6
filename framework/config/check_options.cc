#include "weft/framework/config/check_options.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/reflection.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

bool IsBuiltIn(const CalculatorType& calculator) try {
  // As mangled: whatever is in weft::internal, and the two public templates.
  constexpr std::string_view kOwnNames[] = {"N4weft8internal", "N4weft19BeginLoopCalculator",
                                            "N4weft17EndLoopCalculator"};
  const std::unique_ptr<CalculatorBase> instance = calculator.create();
  const CalculatorBase& object = *instance;
  const std::string_view name = typeid(object).name();
  return std::ranges::any_of(kOwnNames, [&](auto own) { return name.starts_with(own); });
} catch (...) {
  return false;  // The run reports it.
}

bool WasLookedUp(const pb::Message& options, const LookupLog& log) {
  return std::ranges::any_of(log.options,
                             [&](const std::type_info* type) { return *type == typeid(options); });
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

absl::Status CheckCalculatorOptions(const CalculatorType& calculator, const std::string& name,
                                    const NodeOptions& options, const LookupLog& log) {
  for (const auto& message : options.messages()) {
    const pb::Descriptor& type = *message->GetDescriptor();
    const bool is_from_rewrite = type.file()->package() == "weft.internal";
    const bool is_read =
        WasLookedUp(*message, log) || type.name() == name + "Options" || is_from_rewrite;
    const std::string nan = FindNan(*message);
    if ((is_read && nan.empty()) || !IsBuiltIn(calculator)) continue;
    if (!is_read) return NotItsOptions(name, *message);
    return InvalidArgument() << nan << " must be a number, not NaN";
  }
  return absl::OkStatus();
}

absl::Status CheckSubgraphOptions(const GraphSource& body, const std::string& name,
                                  const NodeOptions& options, const LookupLog& log) {
  // Code that looked nothing up may have read the node itself.
  if (body.file.empty() && log.options.empty()) return absl::OkStatus();
  for (const auto& message : options.messages()) {
    if (WasLookedUp(*message, log) || MayBeCopiedFrom(*message, body.config)) continue;
    return NotItsOptions(name, *message);
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
