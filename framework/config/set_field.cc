#include "weft/framework/config/set_field.h"

#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/status.h"
#include "weft/framework/support/text_format.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

struct Step {
  const Field* field;
  std::optional<int> index;
};

// `text` is "field" or "field[index]".
absl::StatusOr<Step> ParseStep(const pb::Message& message, const std::string& text) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const std::string name = text.substr(0, text.find('['));
  const Field* field = type.FindFieldByName(name);
  if (field == nullptr) {
    return InvalidArgument() << type.full_name() << " has no field \"" << name << "\""
                             << FieldHint(type, name);
  }
  if (name == text) return Step{field};
  if (!field->is_repeated()) return InvalidArgument() << name << " is not a list";

  int index = 0;
  const int size = message.GetReflection()->FieldSize(message, field);
  if (!text.ends_with(']') ||
      !absl::SimpleAtoi(text.substr(name.size() + 1, text.size() - name.size() - 2), &index) ||
      index < 0 || index > size) {
    return InvalidArgument() << "there is no " << text << "; the list has " << size << ", and "
                             << name << "[" << size << "] would add one";
  }
  return Step{field, index};
}

absl::StatusOr<pb::Message*> Enter(pb::Message& message, const Step& step) {
  const Field* field = step.field;
  const pb::Reflection& reflection = *message.GetReflection();
  if (field->message_type() == nullptr) {
    return InvalidArgument() << field->name() << " has no fields: its type is "
                             << field->type_name();
  }
  if (!field->is_repeated()) return reflection.MutableMessage(&message, field);
  const int size = reflection.FieldSize(message, field);
  if (!step.index && size > 1) {
    return InvalidArgument() << field->name() << " is a list of " << size << "; choose one, as in "
                             << field->name() << "[0]";
  }
  const int index = step.index.value_or(0);
  return index == size ? reflection.AddMessage(&message, field)
                       : reflection.MutableRepeatedMessage(&message, field, index);
}

std::string Quoted(absl::string_view text) { return '"' + absl::CEscape(text) + '"'; }

// Adds the quotes and brackets that a command line leaves out.
std::string AsTextFormat(const std::string& value, const Field& field, bool is_list) {
  if (is_list && value.starts_with('[')) return value;
  const bool needs_quotes = field.cpp_type() == Field::CPPTYPE_STRING && !value.starts_with('"');
  if (!is_list) return needs_quotes ? Quoted(value) : value;
  if (!needs_quotes || value.empty()) return "[" + value + "]";
  const auto quote = [](std::string* out, absl::string_view item) { *out += Quoted(item); };
  return "[" + absl::StrJoin(absl::StrSplit(value, ','), ",", quote) + "]";
}

absl::Status Unreadable(const std::string& value, const Field& field, bool is_list,
                        const std::string& parser_error) {
  if (field.enum_type() != nullptr && !is_list) {
    return InvalidArgument() << NoSuchEnumValue(field, value);
  }
  const pb::Descriptor* type = field.message_type();
  return InvalidArgument() << "cannot read \"" << value << "\" as " << (is_list ? "a list of " : "")
                           << (type != nullptr ? type->full_name() : field.type_name())
                           << (parser_error.empty() ? "" : ": ") << parser_error;
}

// A message like `model` that holds nothing but the value.
absl::StatusOr<std::unique_ptr<pb::Message>> ParseValue(const pb::Message& model, const Step& step,
                                                        const std::string& value) {
  TextErrorCatcher catcher;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&catcher);
  parser.AllowPartialMessage(true);
  parser.SetRecursionLimit(kMaxMessageDepth);

  const Field& field = *step.field;
  const bool is_list = field.is_repeated() && !step.index;
  std::unique_ptr<pb::Message> parsed(model.New());
  const std::string text = absl::StrCat(field.name(), ": ", AsTextFormat(value, field, is_list));
  const bool is_well_formed = parser.ParseFromString(text, parsed.get());
  std::vector<const Field*> others;
  parsed->GetReflection()->ListFields(*parsed, &others);
  std::erase(others, &field);
  if (!is_well_formed || !others.empty() ||
      (step.index && parsed->GetReflection()->FieldSize(*parsed, &field) != 1)) {
    return Unreadable(value, field, is_list,
                      ExplainUnknownName(catcher.first, text, *model.GetDescriptor()).message);
  }
  return parsed;
}

absl::Status Assign(pb::Message& message, const Step& step, const std::string& value) {
  WEFT_ASSIGN_OR_RETURN(const auto parsed, ParseValue(message, step, value));
  const pb::Reflection& reflection = *message.GetReflection();
  if (!step.index) reflection.ClearField(&message, step.field);
  message.MergeFrom(*parsed);
  if (!step.index) return absl::OkStatus();
  if (const int added = reflection.FieldSize(message, step.field) - 1; added != *step.index) {
    reflection.SwapElements(&message, step.field, *step.index, added);
    reflection.RemoveLast(&message, step.field);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetField(pb::Message& message, const std::string& path, const std::string& value) {
  const std::vector<std::string> steps = absl::StrSplit(path, '.');
  if (steps.size() > kMaxMessageDepth) {
    return ResourceExhausted() << "messages may nest at most " << kMaxMessageDepth << " deep";
  }
  pb::Message* parent = &message;
  for (size_t i = 0;; ++i) {
    WEFT_ASSIGN_OR_RETURN(const Step step, ParseStep(*parent, steps[i]));
    if (i + 1 == steps.size()) return Assign(*parent, step, value);
    WEFT_ASSIGN_OR_RETURN(parent, Enter(*parent, step));
  }
}

}  // namespace weft::internal
