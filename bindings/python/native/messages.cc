#include "weft/bindings/python/native/messages.h"

#include <climits>
#include <string>
#include <unordered_map>

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/message.h"
#include "google/protobuf/text_format.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal::python {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

std::unique_ptr<pb::Message> NewMessage(PyObject* type_name) {
  const std::string name(TextOf(type_name));
  const pb::Descriptor* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(name);
  if (type == nullptr) {
    throw StatusError(InvalidArgument() << "there is no message \"" << name << "\""
                                        << Suggest(NearestMessageType(name)));
  }
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

void ParseInto(pb::Message& message, PyObject* serialized) {
  const std::string_view bytes = TextOf(serialized);
  if (bytes.size() <= INT_MAX && message.ParsePartialFromArray(bytes.data(), bytes.size())) return;
  throw StatusError(InvalidArgument() << "the " << bytes.size() << " bytes are not a serialized "
                                      << message.GetTypeName());
}

std::unique_ptr<pb::Message> ParseMessage(PyObject* type_name, PyObject* serialized) {
  std::unique_ptr<pb::Message> message = NewMessage(type_name);
  ParseInto(*message, serialized);
  return message;
}

Ref Interned(std::string_view name) {
  return Ref(PyUnicode_InternFromString(std::string(name).c_str()));
}

// The subclass of weft.Message for one type.
struct MessageClass {
  Ref type;
  Ref serialized_name;
  std::vector<Ref> field_names;
};

const MessageClass& ClassOf(const pb::Descriptor& type) {
  static auto& classes = *new std::unordered_map<const pb::Descriptor*, MessageClass>;
  if (const auto found = classes.find(&type); found != classes.end()) return found->second;
  MessageClass made = {Call(GetHooks().message_class, {Text(type.full_name())}),
                       Interned("_serialized")};
  for (int i = 0; i < type.field_count(); ++i) {
    made.field_names.push_back(Interned(type.field(i)->name()));
  }
  return classes.emplace(&type, std::move(made)).first->second;
}

// These two bypass the class's constructor and its checks.
Ref NewInstance(const MessageClass& of) {
  PyObject* const type = of.type;
  return Ref(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0));
}

void SetAttribute(PyObject* instance, PyObject* name, PyObject* value) {
  if (PyObject_GenericSetAttr(instance, name, value) < 0) throw PythonError();
}

void CopyFields(const pb::Message& message, const MessageClass& of, PyObject* instance);

// `index` is -1 unless the field is repeated.
Ref FieldValue(const pb::Message& message, const Field* field, int index) {
  const pb::Reflection& reflection = *message.GetReflection();
#define WEFT_GET(Type)                              \
  (index < 0 ? reflection.Get##Type(message, field) \
             : reflection.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_FLOAT:
      return Float(WEFT_GET(Float));
    case Field::CPPTYPE_DOUBLE:
      return Float(WEFT_GET(Double));
    case Field::CPPTYPE_INT32:
      return Int(WEFT_GET(Int32));
    case Field::CPPTYPE_INT64:
      return Int(WEFT_GET(Int64));
    case Field::CPPTYPE_UINT32:
      return Int(WEFT_GET(UInt32));
    case Field::CPPTYPE_UINT64:
      return Ref(PyLong_FromUnsignedLongLong(WEFT_GET(UInt64)));
    case Field::CPPTYPE_ENUM:
      return Int(WEFT_GET(EnumValue));
    case Field::CPPTYPE_BOOL:
      return Bool(WEFT_GET(Bool));
    case Field::CPPTYPE_STRING:
      return (field->type() == Field::TYPE_BYTES ? Bytes : TextOrBytes)(WEFT_GET(String));
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  const MessageClass& of = ClassOf(*field->message_type());
  Ref instance = NewInstance(of);
  CopyFields(WEFT_GET(Message), of, instance);
  return instance;
#undef WEFT_GET
}

void CopyFields(const pb::Message& message, const MessageClass& of, PyObject* instance) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const pb::Reflection& reflection = *message.GetReflection();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field* const field = type.field(i);
    if (field->is_repeated()) {
      const Ref list(PyList_New(0));
      for (int index = 0, size = reflection.FieldSize(message, field); index < size; ++index) {
        Append(list, FieldValue(message, field, index));
      }
      SetAttribute(instance, of.field_names[i], list);
    } else if (reflection.HasField(message, field)) {
      SetAttribute(instance, of.field_names[i], FieldValue(message, field, -1));
    }
  }
}

template <typename T>
T WholeNumberFor(const Field& field, PyObject* value) {
  const int64_t number = IntOf(value);
  const bool is_known =
      field.enum_type() == nullptr || field.enum_type()->FindValueByNumber(number) != nullptr;
  if (std::in_range<T>(number) && is_known) return static_cast<T>(number);
  throw StatusError(InvalidArgument() << field.full_name() << " cannot be " << number);
}

void FillMessage(pb::Message& message, PyObject* fields);

// Sets the field, or adds to it if it is repeated.
void PutField(pb::Message& message, const Field* field, PyObject* value) {
  const pb::Reflection& reflection = *message.GetReflection();
#define WEFT_PUT(Type, converted)                                          \
  (field->is_repeated() ? reflection.Add##Type(&message, field, converted) \
                        : reflection.Set##Type(&message, field, converted))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_FLOAT:
      return WEFT_PUT(Float, FloatOf(value));
    case Field::CPPTYPE_DOUBLE:
      return WEFT_PUT(Double, FloatOf(value));
    case Field::CPPTYPE_INT32:
      return WEFT_PUT(Int32, WholeNumberFor<int32_t>(*field, value));
    case Field::CPPTYPE_INT64:
      return WEFT_PUT(Int64, IntOf(value));
    case Field::CPPTYPE_UINT32:
      return WEFT_PUT(UInt32, WholeNumberFor<uint32_t>(*field, value));
    case Field::CPPTYPE_UINT64:
      return WEFT_PUT(UInt64, WholeNumberFor<uint64_t>(*field, value));
    case Field::CPPTYPE_ENUM:
      return WEFT_PUT(EnumValue, WholeNumberFor<int32_t>(*field, value));
    case Field::CPPTYPE_BOOL:
      return WEFT_PUT(Bool, IntOf(value) != 0);
    case Field::CPPTYPE_STRING:
      return WEFT_PUT(String, std::string(TextOf(value)));
    case Field::CPPTYPE_MESSAGE:
      return FillMessage(field->is_repeated() ? *reflection.AddMessage(&message, field)
                                              : *reflection.MutableMessage(&message, field),
                         value);
  }
#undef WEFT_PUT
}

// `fields` is what Message.to_dict gives.
void FillMessage(pb::Message& message, PyObject* fields) {
  for (const auto& [key, value] : EntriesOf(fields)) {
    const std::string name(TextOf(key));
    const Field* const field = message.GetDescriptor()->FindFieldByName(name);
    if (field == nullptr) {
      throw StatusError(InvalidArgument()
                        << message.GetTypeName() << " has no field \"" << name << "\"");
    }
    for (const Ref& item : field->is_repeated() ? ItemsOf(value) : std::vector{value}) {
      PutField(message, field, item);
    }
  }
}

Ref DescribeFields(Arguments arguments) {
  const std::unique_ptr<pb::Message> defaults = NewMessage(arguments[0]);
  Ref fields(PyList_New(0));
  for (int i = 0; i < defaults->GetDescriptor()->field_count(); ++i) {
    const Field* const field = defaults->GetDescriptor()->field(i);
    const pb::Descriptor* const inner = field->message_type();
    const bool has_default = inner == nullptr && !field->is_repeated();
    Append(fields, Tuple({Text(field->name()), Text(field->cpp_type_name()),
                          Text(inner != nullptr ? inner->full_name() : std::string_view()),
                          Bool(field->is_repeated()),
                          has_default ? FieldValue(*defaults, field, -1) : None()}));
  }
  return fields;
}

// Each file comes after those that it imports.
void AppendProtoFiles(const pb::FileDescriptor& file, PyObject* files) {
  for (int i = 0; i < file.dependency_count(); ++i) AppendProtoFiles(*file.dependency(i), files);
  pb::FileDescriptorProto proto;
  file.CopyTo(&proto);
  Append(files, Bytes(proto.SerializeAsString()));
}

Ref DescribeFiles(Arguments arguments) {
  Ref files(PyList_New(0));
  AppendProtoFiles(*NewMessage(arguments[0])->GetDescriptor()->file(), files);
  return files;
}

Ref ParseFields(Arguments arguments) {
  const std::unique_ptr<pb::Message> message = ParseMessage(arguments[0], arguments[1]);
  CopyFields(*message, ClassOf(*message->GetDescriptor()), arguments[2]);
  return None();
}

Ref SerializeFields(Arguments arguments) {
  const std::unique_ptr<pb::Message> message = NewMessage(arguments[0]);
  FillMessage(*message, arguments[1]);
  return Bytes(message->SerializePartialAsString());
}

Ref FormatMessage(Arguments arguments) {
  std::string text;
  std::ignore = pb::TextFormat::PrintToString(*ParseMessage(arguments[0], arguments[1]), &text);
  return Text(text);
}

// A NormalizedLandmarkList has the same fields.
Ref LandmarkCoordinates(Arguments arguments) {
  mediapipe::LandmarkList list;
  ParseInto(list, arguments[0]);
  std::vector<float> values;
  values.reserve(3 * list.landmark_size());
  for (const auto& point : list.landmark()) {
    values.insert(values.end(), {point.x(), point.y(), point.z()});
  }
  return Ref(PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(values.data()),
                                           values.size() * sizeof(float)));
}

}  // namespace

Ref MessageToPython(const pb::Message& message) {
  const MessageClass& of = ClassOf(*message.GetDescriptor());
  Ref instance = NewInstance(of);
  SetAttribute(instance, of.serialized_name, Bytes(message.SerializePartialAsString()));
  return instance;
}

std::unique_ptr<pb::Message> MessageFrom(PyObject* object) {
  if (!IsInstance(object, GetHooks().message_type)) return nullptr;
  std::unique_ptr<pb::Message> message =
      ParseMessage(Attribute(object, "type_name"), Call(Attribute(object, "SerializeToString")));
  if (message->IsInitialized()) return message;
  throw StatusError(InvalidArgument() << "the " << message->GetTypeName() << " lacks the required "
                                      << message->InitializationErrorString());
}

Functions MessageFunctions() {
  return {Function<DescribeFields>("describe_fields"),
          Function<DescribeFiles>("describe_files"),
          Function<ParseFields>("parse_fields"),
          Function<SerializeFields>("serialize_fields"),
          Function<FormatMessage>("format_message"),
          Function<LandmarkCoordinates>("landmark_coordinates")};
}

}  // namespace weft::internal::python
