// Errors about names that protobuf's descriptors do not have.

#ifndef WEFT_FRAMEWORK_AUTHORING_UNKNOWN_NAMES_H_
#define WEFT_FRAMEWORK_AUTHORING_UNKNOWN_NAMES_H_

#include <string>
#include <string_view>

#include "google/protobuf/descriptor.h"
#include "weft/framework/support/text_format.h"

namespace weft::internal {

// `error` is what the parser said about `text`, a message of `type`. If its cause is an unknown
// field, extension, message type or enum value, gives an error that says what may have been meant.
// Otherwise gives `error` back.
TextError ExplainUnknownName(const TextError& error, std::string_view text,
                             const google::protobuf::Descriptor& type);

// For a field that `type` lacks: `; did you mean "x"?`, or else a list of its fields.
std::string FieldHint(const google::protobuf::Descriptor& type, std::string_view name);

// Such as "CONSTANT, EDGE, REFLECT".
std::string EnumValues(const google::protobuf::EnumDescriptor& type);

// Names the enum field, suggests the nearest of its values and lists them all.
std::string NoSuchEnumValue(const google::protobuf::FieldDescriptor& field,
                            const std::string& value);

// The full name of the known message type that is most like `name`. Empty if none is near.
std::string NearestMessageType(std::string_view name);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_AUTHORING_UNKNOWN_NAMES_H_
