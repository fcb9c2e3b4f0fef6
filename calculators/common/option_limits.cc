#include "weft/calculators/common/option_limits.h"

#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/message.h"
#include "google/protobuf/text_format.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;

absl::StatusOr<const pb::FieldDescriptor*> FieldNamed(const pb::Message& message,
                                                      std::string_view name) {
  const pb::FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(std::string(name));
  if (field != nullptr) return field;
  return Internal() << message.GetTypeName() << " has no field " << name;
}

int CountValues(const pb::Message& message, const pb::FieldDescriptor* field) {
  const pb::Reflection& reflection = *message.GetReflection();
  return field->is_repeated() ? reflection.FieldSize(message, field)
                              : reflection.HasField(message, field);
}

absl::Status CheckField(const pb::Message& message, const pb::FieldDescriptor* field,
                        std::string_view path, const Limit& limit) {
  const pb::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < CountValues(message, field); ++i) {
    if (field->message_type() != nullptr) {
      const pb::Message& inner = field->is_repeated()
                                     ? reflection.GetRepeatedMessage(message, field, i)
                                     : reflection.GetMessage(message, field);
      std::vector<const pb::FieldDescriptor*> parts;
      inner.GetReflection()->ListFields(inner, &parts);
      for (const pb::FieldDescriptor* part : parts) {
        WEFT_RETURN_IF_ERROR(
            CheckField(inner, part, absl::StrCat(std::string(path), ".", part->name()), limit));
      }
      continue;
    }
    std::string text;  // Going through text serves every type of number.
    pb::TextFormat::PrintFieldValueToString(message, field, field->is_repeated() ? i : -1, &text);
    double value = 0;
    if (absl::SimpleAtod(text, &value) && value >= limit.least && value <= limit.most) continue;
    return InvalidArgument() << path << " must be " << limit.text << ", not " << text;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLimits(const pb::Message& options, std::initializer_list<LimitedFields> limits) {
  for (const auto& [limit, names] : limits) {
    for (const std::string_view name : names) {
      WEFT_ASSIGN_OR_RETURN(const pb::FieldDescriptor* field, FieldNamed(options, name));
      WEFT_RETURN_IF_ERROR(CheckField(options, field, field->name(), limit));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckNeeds(const pb::Message& options, const char* field, const char* needed) {
  WEFT_ASSIGN_OR_RETURN(const pb::FieldDescriptor* dependent, FieldNamed(options, field));
  WEFT_ASSIGN_OR_RETURN(const pb::FieldDescriptor* basis, FieldNamed(options, needed));
  if (CountValues(options, dependent) == 0 || CountValues(options, basis) > 0) {
    return absl::OkStatus();
  }
  return InvalidArgument() << field << " has no effect without " << needed;
}

absl::Status CheckBothOrNeither(const pb::Message& options, const char* one, const char* other) {
  WEFT_RETURN_IF_ERROR(CheckNeeds(options, one, other));
  return CheckNeeds(options, other, one);
}

}  // namespace weft::internal
