#include "weft/tools/describe/options.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/text_format.h"
#include "weft/tools/describe/page.h"
#include "weft/tools/loading/option_types.h"

namespace weft::internal {

// A FileDescriptorSet of Weft's .proto files, with their comments. The build writes it.
std::string_view BuiltInProtos();

namespace {

namespace pb = google::protobuf;

const pb::DescriptorPool& Commented() {
  static const pb::DescriptorPool* const pool = [] {
    auto* const built = new pb::DescriptorPool;
    pb::FileDescriptorSet set;
    if (set.ParseFromString(std::string(BuiltInProtos()))) {
      for (const pb::FileDescriptorProto& file : set.file()) built->BuildFile(file);
    }
    return built;
  }();
  return *pool;
}

template <typename Descriptor>
std::string CommentOn(const Descriptor* commented) {
  pb::SourceLocation place;
  if (commented == nullptr || !commented->GetSourceLocation(&place)) return "";
  return place.leading_comments + place.trailing_comments;
}

std::string Heading(const pb::Message& defaults, const pb::FieldDescriptor& field) {
  std::string text = absl::StrCat(field.name(), ": ", field.is_repeated() ? "repeated " : "");
  if (field.message_type() != nullptr) {
    absl::StrAppend(&text, field.message_type()->name());
  } else {
    absl::StrAppend(&text, field.type_name());
  }
  if (const pb::OneofDescriptor* oneof = field.real_containing_oneof()) {
    return absl::StrCat(text, ", one choice of ", oneof->name());
  }
  if (field.is_repeated() || field.message_type() != nullptr) return text;
  if (field.has_default_value() || field.enum_type() != nullptr ||
      defaults.GetReflection()->HasField(defaults, &field)) {
    std::string value;
    pb::TextFormat::PrintFieldValueToString(defaults, &field, -1, &value);
    absl::StrAppend(&text, ", by default ", value);
  }
  return text;
}

std::vector<PageEntry> ValueEntries(const pb::EnumDescriptor& type) {
  std::vector<PageEntry> entries;
  for (int i = 0; i < type.value_count(); ++i) {
    const pb::EnumValueDescriptor& value = *type.value(i);
    const std::string meaning = CommentOn(Commented().FindEnumValueByName(value.full_name()));
    entries.push_back({std::string(value.name()), meaning});
  }
  return entries;
}

// A message's fields go below it, the first time that it comes up.
std::vector<PageEntry> FieldEntries(const pb::Message& defaults,
                                    std::set<const pb::Descriptor*>& shown) {
  const pb::Descriptor& type = *defaults.GetDescriptor();
  if (!shown.insert(&type).second) return {};
  std::vector<PageEntry> entries;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    PageEntry& entry = entries.emplace_back(PageEntry{
        Heading(defaults, field), CommentOn(Commented().FindFieldByName(field.full_name()))});
    if (type.options().map_entry()) entry.meaning = absl::StrCat("The entry's ", field.name(), ".");
    if (field.enum_type() != nullptr) entry.parts = ValueEntries(*field.enum_type());
    if (field.message_type() == nullptr) continue;
    entry.parts =
        FieldEntries(field.is_repeated() ? DefaultsOf(*field.message_type())
                                         : defaults.GetReflection()->GetMessage(defaults, &field),
                     shown);
  }
  return entries;
}

}  // namespace

void PrintOptions(const pb::Message& defaults) {
  std::string title = absl::StrCat("Options, as node_options { [type.googleapis.com/",
                                   defaults.GetTypeName(), "] { ... } }");
  if (const pb::FieldDescriptor* extension = ExtensionOf(*defaults.GetDescriptor())) {
    absl::StrAppend(&title, "\n      or options { [", extension->full_name(), "] { ... } }");
  }
  std::set<const pb::Descriptor*> needs_no_showing = {NodeConfig::descriptor()};
  PrintSection(title, FieldEntries(defaults, needs_no_showing));
}

}  // namespace weft::internal
