#include "weft/framework/authoring/unknown_names.h"

#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor_database.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using Tokenizer = pb::io::Tokenizer;

constexpr char kAnyPrefix[] = "type.googleapis.com/";

std::vector<std::string> FieldNames(const pb::Descriptor& type) {
  std::vector<std::string> names(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->name();
  return names;
}

std::vector<std::string> ValueNames(const pb::EnumDescriptor& type) {
  std::vector<std::string> names(type.value_count());
  for (int i = 0; i < type.value_count(); ++i) names[i] = type.value(i)->name();
  return names;
}

std::vector<std::string> ExtensionNames(const pb::Descriptor& type) {
  std::vector<const pb::FieldDescriptor*> extensions;
  type.file()->pool()->FindAllExtensions(&type, &extensions);
  std::vector<std::string> names(extensions.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = extensions[i]->full_name();
  return names;
}

// "Outer.Inner" of "host/a.b.Outer.Inner". By convention, only packages start in lower case.
std::string_view WithoutPackage(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  while (name.find('.') != std::string_view::npos && !absl::ascii_isupper(name[0])) {
    name.remove_prefix(name.find('.') + 1);
  }
  return name;
}

// Packages are left out of the comparison, since a wrong or missing one is a common slip.
std::string NearestFullName(std::string_view name, const std::vector<std::string>& full_names) {
  Suggestion suggestion(WithoutPackage(name));
  std::map<std::string_view, std::string_view> by_short_name;
  for (const std::string& full : full_names) {
    suggestion.Consider(WithoutPackage(full));
    by_short_name.emplace(WithoutPackage(full), full);
  }
  return std::string(by_short_name[suggestion.nearest()]);
}

// Follows a text through the descriptors, to the name at which the parser stopped. Reading that
// from the parser's message would tie us to one version's wording, which omits an enum's type.
class NameFinder {
 public:
  NameFinder(std::string_view text, const TextError& error)
      : error_(error),
        input_(text.data(), static_cast<int>(text.size())),
        tokens_(&input_, &ignored_) {
    tokens_.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
    tokens_.set_allow_f_after_float(true);
    tokens_.Next();
  }

  std::optional<TextError> Find(const pb::Descriptor& type) && {
    ReadFields(type, 0);
    return std::move(found_);
  }

 private:
  // Each Read method gives false to end the search: at an unknown name, or at any other fault.

  bool ReadFields(const pb::Descriptor& type, int depth) {
    if (depth > kMaxMessageDepth) return false;
    while (!Take("}>")) {
      if (!(Take("[") ? ReadBracketedField(type, depth) : ReadField(type, depth))) return false;
      Take(",;");
    }
    return true;
  }

  bool ReadField(const pb::Descriptor& type, int depth) {
    if (!At(Tokenizer::TYPE_IDENTIFIER)) return false;
    const std::string name = TakeText();
    if (!At(":{<")) return false;
    if (const pb::FieldDescriptor* field = type.FindFieldByName(name)) {
      return ReadValues(*field, depth);
    }
    return Blame(
        absl::StrCat(type.full_name(), " has no field named \"", name, "\"", FieldHint(type, name)),
        name, Nearest(name, FieldNames(type)));
  }

  // An extension, or the contents of an Any.
  bool ReadBracketedField(const pb::Descriptor& type, int depth) {
    std::string name;
    while (At(Tokenizer::TYPE_IDENTIFIER) || At("./")) name += TakeText();
    if (!Take("]")) return false;
    if (type.full_name() == "google.protobuf.Any") return ReadAny(name, depth);
    const pb::FieldDescriptor* field = type.file()->pool()->FindExtensionByName(name);
    if (field != nullptr && field->containing_type() == &type) return ReadValues(*field, depth);
    return Blame(absl::StrCat(type.full_name(), " has no extension \"", name, "\"",
                              Suggest(NearestFullName(name, ExtensionNames(type)))));
  }

  bool ReadAny(const std::string& url, int depth) {
    const std::string name = url.substr(url.rfind('/') + 1);
    const pb::Descriptor* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(name);
    if (type != nullptr && (url == kAnyPrefix + name || url == "type.googleprod.com/" + name)) {
      Take(":");
      return ReadMessage(*type, depth);
    }
    const std::string nearest = type != nullptr ? name : NearestMessageType(name);
    return Blame("there is no message type \"" + url + "\"" +
                 Suggest(nearest.empty() ? "" : kAnyPrefix + nearest));
  }

  bool ReadValues(const pb::FieldDescriptor& field, int depth) {
    Take(":");
    if (!Take("[")) return ReadValue(field, depth);
    while (!Take("]")) {
      if (!ReadValue(field, depth)) return false;
      Take(",");
    }
    return true;
  }

  bool ReadValue(const pb::FieldDescriptor& field, int depth) {
    if (field.message_type() != nullptr) return ReadMessage(*field.message_type(), depth);
    if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING) {
      if (!At(Tokenizer::TYPE_STRING)) return false;
      while (At(Tokenizer::TYPE_STRING)) tokens_.Next();
      return true;
    }
    std::string value = Take("-") ? "-" : "";
    if (At(Tokenizer::TYPE_SYMBOL) || At(Tokenizer::TYPE_END)) return false;
    const bool is_number = At(Tokenizer::TYPE_INTEGER);
    value += TakeText();
    const pb::EnumDescriptor* choices = field.enum_type();
    if (choices == nullptr || choices->FindValueByName(value) != nullptr) return true;
    // Some enums take any number, so only the parser can tell whether one is wrong.
    if (is_number && !absl::StrContains(error_.message, '"' + value + '"')) return true;
    return Blame(NoSuchEnumValue(field, value));
  }

  bool ReadMessage(const pb::Descriptor& type, int depth) {
    return Take("{<") && ReadFields(type, depth + 1);
  }

  // Blames the name just taken, if the parser stopped there or at the next token.
  bool Blame(std::string message, std::string field = "", std::string meant_field = "") {
    const int line = tokens_.previous().line;
    if (line <= error_.line && error_.line <= tokens_.current().line) {
      found_ = {line, std::move(message), std::move(field), std::move(meant_field)};
    }
    return false;
  }

  bool At(Tokenizer::TokenType type) { return tokens_.current().type == type; }
  bool At(std::string_view symbols) {
    return At(Tokenizer::TYPE_SYMBOL) &&
           symbols.find(tokens_.current().text[0]) != std::string_view::npos;
  }
  bool Take(std::string_view symbols) {
    const bool is_there = At(symbols);
    if (is_there) tokens_.Next();
    return is_there;
  }
  std::string TakeText() {
    tokens_.Next();
    return tokens_.previous().text;
  }

  const TextError& error_;
  pb::io::ArrayInputStream input_;
  TextErrorCatcher ignored_;
  Tokenizer tokens_;
  std::optional<TextError> found_;
};

}  // namespace

TextError ExplainUnknownName(const TextError& error, std::string_view text,
                             const pb::Descriptor& type) {
  if (error.message.empty()) return error;
  return NameFinder(text, error).Find(type).value_or(error);
}

std::string FieldHint(const pb::Descriptor& type, std::string_view name) {
  const std::vector<std::string> names = FieldNames(type);
  std::string suggestion = DidYouMean(name, names);
  if (!suggestion.empty() || names.empty()) return suggestion;
  return "; it has " + absl::StrJoin(names, ", ");
}

std::string EnumValues(const pb::EnumDescriptor& type) {
  return absl::StrJoin(ValueNames(type), ", ");
}

std::string NoSuchEnumValue(const pb::FieldDescriptor& field, const std::string& value) {
  const pb::EnumDescriptor& type = *field.enum_type();
  const std::string fault =
      value.starts_with('"') || value.starts_with('\'')
          ? "takes a name without quotes"
          : "has no value \"" + value + "\"" + DidYouMean(value, ValueNames(type));
  return absl::StrCat("the enum field \"", field.name(), "\" ", fault, " (it has ",
                      EnumValues(type), ")");
}

std::string NearestMessageType(std::string_view name) {
  std::vector<std::string> names;
  std::ignore = pb::DescriptorPool::internal_generated_database()->FindAllMessageNames(&names);
  return NearestFullName(name, names);
}

}  // namespace weft::internal
