#include "weft/framework/config/option_value.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using Messages = std::vector<std::shared_ptr<pb::Message>>;

// Each step can add a level of messages, and protobuf walks those by recursion.
constexpr size_t kMostSteps = 100;

Messages Clone(const NodeOptions::Messages& messages) {
  Messages copies;
  for (const auto& message : messages) copies.emplace_back(message->New())->CopyFrom(*message);
  return copies;
}

pb::Message* FindByType(const Messages& messages, std::string_view type) {
  const auto found = std::ranges::find(messages, type, [](const auto& message) {
    return std::string_view(message->GetDescriptor()->full_name());
  });
  return found == messages.end() ? nullptr : found->get();
}

// Where a path leads: to a whole message, to a field of it, or to one value of a repeated field.
struct Place {
  bool IsList() const { return field != nullptr && field->is_repeated() && index < 0; }
  bool IsMessage() const {
    return field == nullptr || (field->message_type() != nullptr && !IsList());
  }
  int Count() const {
    if (field == nullptr || index >= 0) return 1;
    const pb::Reflection& reflection = *message->GetReflection();
    if (field->is_repeated()) return reflection.FieldSize(*message, field);
    return reflection.HasField(*message, field) ? 1 : 0;
  }
  std::string_view TypeName() const {
    if (field == nullptr) return message->GetDescriptor()->full_name();
    if (field->message_type() != nullptr) return field->message_type()->full_name();
    if (field->enum_type() != nullptr) return field->enum_type()->full_name();
    return field->cpp_type_name();
  }
  // Requires IsMessage(). Makes the field present.
  pb::Message& MutableMessage() const {
    if (field == nullptr) return *message;
    const pb::Reflection& reflection = *message->GetReflection();
    return index < 0 ? *reflection.MutableMessage(message, field)
                     : *reflection.MutableRepeatedMessage(message, field, index);
  }

  pb::Message* message = nullptr;
  const pb::FieldDescriptor* field = nullptr;
  int index = -1;
};

absl::StatusOr<Place> Follow(const Place& from, const std::string& step) {
  if (int index = 0; absl::SimpleAtoi(step, &index)) {
    if (from.IsList() && index >= 0 && index < from.Count()) {
      return Place{from.message, from.field, index};
    }
    return InvalidArgument() << "there is no element " << index;
  }
  if (!from.IsMessage()) return InvalidArgument() << from.field->name() << " has no fields";
  pb::Message& message = from.MutableMessage();
  const pb::Descriptor& type = *message.GetDescriptor();
  if (const pb::FieldDescriptor* field = type.FindFieldByName(step)) return Place{&message, field};
  return InvalidArgument() << type.full_name() << " has no field \"" << step << "\""
                           << FieldHint(type, step);
}

// A path may name a type that is not among `messages`, but not one that misspells theirs.
absl::Status CheckSpelling(const std::string& type, const Messages& messages) {
  if (pb::DescriptorPool::generated_pool()->FindMessageTypeByName(type) != nullptr) {
    return absl::OkStatus();
  }
  Suggestion suggestion(type);
  for (const auto& message : messages) suggestion.Consider(message->GetDescriptor()->full_name());
  if (suggestion.nearest().empty()) return absl::OkStatus();
  return InvalidArgument() << "there is no message type \"" << type << "\"" << suggestion.Text();
}

// Empty if there is no message for the path to start from.
absl::StatusOr<std::optional<Place>> Follow(const std::string& path, const Messages& messages) {
  const std::vector<std::string> steps = absl::StrSplit(path, '/', absl::SkipEmpty());
  if (steps.size() > kMostSteps) {
    return ResourceExhausted() << "a path may have at most " << kMostSteps << " steps";
  }
  auto step = steps.begin();
  if (step != steps.end() && (*step == "OPTIONS" || *step == "options")) ++step;
  Place place{messages.empty() ? nullptr : messages[0].get()};
  if (step != steps.end() && step->starts_with("Ext::")) {
    const std::string type = (step++)->substr(5);
    WEFT_RETURN_IF_ERROR(CheckSpelling(type, messages));
    place.message = FindByType(messages, type);
  }
  if (place.message == nullptr) return std::nullopt;
  for (; step != steps.end(); ++step) {
    WEFT_ASSIGN_OR_RETURN(place, Follow(place, *step));
  }
  return place;
}

// Appends the values to a repeated field and sets any other. Going through text serves every type.
void CopyValues(const Place& from, const Place& to) {
  pb::TextFormat::Parser parser;
  parser.AllowPartialMessage(true);
  for (int i = 0; i < from.Count(); ++i) {
    std::string text;
    if (from.field == nullptr) {
      std::ignore = pb::TextFormat::PrintToString(*from.message, &text);
    } else {
      const int index = from.IsList() ? i : from.index;
      pb::TextFormat::PrintFieldValueToString(*from.message, from.field, index, &text);
    }
    if (to.field->message_type() != nullptr) text = "{" + text.append("}");
    std::ignore = parser.ParseFieldValueFromString(text, to.field, to.message);
  }
}

// For an error about what was to be copied to `to`. Empty unless that is an enum.
std::string EnumHint(const Place& to) {
  if (to.field == nullptr || to.field->enum_type() == nullptr) return "";
  return absl::StrCat(" (the enum field \"", to.field->name(), "\" has ",
                      EnumValues(*to.field->enum_type()),
                      ", and is copied only from a field of its own type)");
}

absl::Status Assign(const Place& from, const Place& to) {
  if (from.TypeName() != to.TypeName() || (from.IsList() && !to.IsList())) {
    return InvalidArgument() << "cannot copy " << (from.IsList() ? "repeated " : "")
                             << from.TypeName() << " to " << to.TypeName() << EnumHint(to);
  }
  const pb::Reflection& reflection = *to.message->GetReflection();
  if (from.Count() > 0 && to.IsMessage()) {
    to.MutableMessage().MergeFrom(from.MutableMessage());
  } else if (to.index < 0 && to.field != nullptr) {
    reflection.ClearField(to.message, to.field);
    CopyValues(from, to);
  } else if (from.Count() > 0) {
    const int added = reflection.FieldSize(*to.message, to.field);
    CopyValues(from, to);
    reflection.SwapElements(to.message, to.field, to.index, added);
    reflection.RemoveLast(to.message, to.field);
  }
  return absl::OkStatus();
}

absl::Status Apply(const std::string& entry, const Messages& sources, const Messages& targets) {
  // The colons of "Ext::" are not the separator.
  size_t colon = entry.find(':');
  while (colon != std::string::npos && entry[colon + 1] == ':') colon = entry.find(':', colon + 2);
  if (colon == std::string::npos) return InvalidArgument() << "expected \"node_field:graph_field\"";

  const absl::StatusOr<std::optional<Place>> source = Follow(entry.substr(colon + 1), sources);
  const std::optional<Place> from = source.value_or(std::nullopt);
  if (source.ok() && !from) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(const std::optional<Place> to, Follow(entry.substr(0, colon), targets));
  if (!to) return InvalidArgument() << "the node needs an options message, even an empty one";
  if (from) return Assign(*from, *to);
  // The source may be an enum's value, written where a field belongs.
  return StatusBuilder(source.status().code()) << source.status().message() << EnumHint(*to);
}

}  // namespace

absl::StatusOr<NodeOptions::Messages> MergeGraphOptions(const CalculatorGraphConfig& graph,
                                                        const NodeOptions& overrides) {
  WEFT_ASSIGN_OR_RETURN(const NodeOptions own, NodeOptions::Unpack(graph));
  Messages merged = Clone(own.messages());
  for (const auto& message : Clone(overrides.messages())) {
    if (pb::Message* same_type = FindByType(merged, message->GetTypeName())) {
      same_type->MergeFrom(*message);
    } else {
      merged.push_back(message);
    }
  }
  return NodeOptions::Messages(merged.begin(), merged.end());
}

absl::Status ApplyOptionValues(const NodeOptions::Messages& graph_options, NodeConfig& node) {
  if (node.option_value().empty()) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(const NodeOptions options, NodeOptions::Unpack(node));
  const Messages targets = Clone(options.messages());
  for (const std::string& entry : node.option_value()) {
    // Following a path makes its messages present, so each entry gets fresh sources.
    WEFT_RETURN_IF_ERROR(Apply(entry, Clone(graph_options), targets))
        << "option_value \"" << entry << "\"";
  }
  node.clear_option_value();
  node.clear_options();
  node.clear_node_options();
  for (const auto& message : targets) {
    pb::Any& any = *node.add_node_options();
    any.set_type_url(absl::StrCat("type.googleapis.com/", message->GetTypeName()));
    any.set_value(message->SerializePartialAsString());
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
