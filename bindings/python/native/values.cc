#include "weft/bindings/python/native/values.h"

#include <array>
#include <concepts>
#include <optional>

#include "weft/bindings/python/native/messages.h"
#include "weft/formats/proto/message_types.h"
#include "weft/framework/conversion.h"

namespace weft::internal::python {
namespace {

// Each C++ type has a Codec. Its From gives nothing for a value of another kind.
template <typename T>
struct Codec;

bool IsBool(PyObject* value) { return IsInstance(value, GetHooks().bool_types); }
bool IsText(PyObject* value) { return PyUnicode_Check(value) || PyBytes_Check(value); }
// NumPy's scalars count, and its arrays do not.
bool IsNumber(PyObject* value) {
  return PyNumber_Check(value) && !HasAttribute(value, "__len__") && !IsBool(value);
}

template <>
struct Codec<bool> {
  static Ref To(bool value) { return Bool(value); }
  static std::optional<bool> From(PyObject* value, const Intake& /*intake*/) {
    return IsBool(value) ? std::optional(PyObject_IsTrue(value) > 0) : std::nullopt;
  }
};

template <std::signed_integral T>
struct Codec<T> {
  static Ref To(T value) { return Int(value); }
  static std::optional<T> From(PyObject* value, const Intake& /*intake*/) {
    if (!IsNumber(value) || !PyIndex_Check(value)) return std::nullopt;
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(Ref(PyNumber_Index(value)), &overflow);
    return overflow == 0 && std::in_range<T>(number) ? std::optional<T>(number) : std::nullopt;
  }
};

template <>
struct Codec<uint64_t> {
  static Ref To(uint64_t value) { return Ref(PyLong_FromUnsignedLongLong(value)); }
  static std::optional<uint64_t> From(PyObject* value, const Intake& /*intake*/) {
    if (!IsNumber(value) || !PyIndex_Check(value)) return std::nullopt;
    const uint64_t number = PyLong_AsUnsignedLongLong(Ref(PyNumber_Index(value)));
    if (PyErr_Occurred() == nullptr) return number;
    PyErr_Clear();
    return std::nullopt;
  }
};

template <std::floating_point T>
struct Codec<T> {
  static Ref To(T value) { return Float(value); }
  static std::optional<T> From(PyObject* value, const Intake& /*intake*/) {
    if (!IsNumber(value) || PyComplex_Check(value)) return std::nullopt;
    return static_cast<T>(FloatOf(value));
  }
};

template <>
struct Codec<Timestamp> {
  static Ref To(Timestamp value) { return Int(value.Value()); }
  static std::optional<Timestamp> From(PyObject* value, const Intake& intake) {
    const std::optional<int64_t> number = Codec<int64_t>::From(value, intake);
    return number ? std::optional(Timestamp::CreateNoErrorChecking(*number)) : std::nullopt;
  }
};

template <>
struct Codec<std::string> {
  static Ref To(const std::string& value) { return TextOrBytes(value); }
  static std::optional<std::string> From(PyObject* value, const Intake& /*intake*/) {
    if (!IsText(value) && !HasAttribute(value, "__fspath__")) return std::nullopt;
    return std::string(TextOf(Ref(PyOS_FSPath(value))));
  }
};

template <>
struct Codec<Tensor> {
  static constexpr auto To = TensorToPython;
  static constexpr auto From = TensorFrom;
};

template <>
struct Codec<Image> {
  static Ref To(const Image& value) { return TensorToPython(value.tensor()); }
  static constexpr auto From = ImageFrom;
};

template <typename T>
struct Codec<std::vector<T>> {
  static Ref To(const std::vector<T>& values) { return List(values, Codec<T>::To); }
  static std::optional<std::vector<T>> From(PyObject* value, const Intake& intake) {
    if constexpr (std::same_as<T, Tensor> || std::same_as<T, Image>) {
      // An array is one item, and not a list of its rows.
      if (std::optional<T> one = Codec<T>::From(value, intake)) return std::vector<T>{*one};
    }
    if (!PySequence_Check(value) || IsText(value)) return std::nullopt;
    std::vector<T> values;
    for (const Ref& item : ItemsOf(value)) {
      std::optional<T> converted = Codec<T>::From(item, intake);
      if (!converted) return std::nullopt;
      values.push_back(*std::move(converted));
    }
    return values;
  }
};

template <size_t kSize>
struct Codec<std::array<float, kSize>> {
  using Floats = std::array<float, kSize>;
  static Ref To(const Floats& values) { return List(values, Float); }
  static std::optional<Floats> From(PyObject* value, const Intake& intake) {
    const auto list = Codec<std::vector<float>>::From(value, intake);
    if (!list || list->size() != kSize) return std::nullopt;
    Floats values;
    std::ranges::copy(*list, values.begin());
    return values;
  }
};

template <>
struct Codec<std::pair<int, int>> {
  static Ref To(std::pair<int, int> size) { return Tuple({Int(size.first), Int(size.second)}); }
  static std::optional<std::pair<int, int>> From(PyObject* value, const Intake& intake) {
    const auto list = Codec<std::vector<int>>::From(value, intake);
    if (!list || list->size() != 2) return std::nullopt;
    return std::pair(list->front(), list->back());
  }
};

struct PacketCodec {
  TypeId type;
  Ref (*to)(const Packet&);
  Packet (*from)(PyObject*, const Intake&);  // Empty for a value of another kind.
};

template <typename... Ts>
constexpr std::array<PacketCodec, sizeof...(Ts)> kCodecsOf = {
    PacketCodec{kTypeId<Ts>, [](const Packet& packet) { return Codec<Ts>::To(packet.Get<Ts>()); },
                [](PyObject* value, const Intake& intake) {
                  std::optional<Ts> converted = Codec<Ts>::From(value, intake);
                  return converted ? MakePacket<Ts>(*std::move(converted)) : Packet();
                }}...};

// Where a stream takes several, the first that fits the value is used.
constexpr auto kCodecs =
    kCodecsOf<Tensor, Image, bool, int, int64_t, uint64_t, double, float, std::string, Timestamp,
              std::vector<Tensor>, std::vector<Image>, std::vector<bool>, std::vector<int>,
              std::vector<int64_t>, std::vector<uint64_t>, std::vector<double>, std::vector<float>,
              std::vector<std::string>, std::pair<int, int>, std::array<float, 4>,
              std::array<float, 16>, std::vector<std::vector<float>>,
              std::vector<std::array<float, 16>>>;

// What a packet holds for a value that only Python code can read.
struct PythonObject {
  SharedRef object;
};

// Empty unless `value` is a message, or a list of messages of one type.
Packet MessagePacketFrom(PyObject* value, const PacketType& wanted) {
  if (const auto message = MessageFrom(value)) {
    return Take(MessageType::Named(message->GetTypeName()))->MakeSingle(*message);
  }
  if (!PyList_Check(value) && !PyTuple_Check(value)) return {};
  std::vector<std::unique_ptr<MessageType::Message>> messages;
  for (const Ref& item : ItemsOf(value)) {
    const auto& last = messages.emplace_back(MessageFrom(item));
    if (last == nullptr || last->GetDescriptor() != messages[0]->GetDescriptor()) return {};
  }
  if (!messages.empty()) {
    return Take(MessageType::Named(messages[0]->GetTypeName()))->MakeVector(messages);
  }
  for (const MessageType* type : MessageType::All()) {
    if (Packet empty = type->MakeVector({}); wanted.Accepts(empty.GetTypeId())) return empty;
  }
  return {};
}

// Such as NumPy's, PyTorch's and Pillow's, and NumPy's scalars.
bool IsArrayOfNumbers(PyObject* value) {
  if (HasAttribute(value, "dtype") && HasAttribute(Attribute(value, "dtype"), "kind")) {
    const Ref kind = Attribute(Attribute(value, "dtype"), "kind");
    return IsText(kind) && std::string_view("biuf").find(TextOf(kind)) != std::string_view::npos;
  }
  return HasAttribute(value, "__dlpack__") || HasAttribute(value, "__array_interface__");
}

// Those that come back from C++ as they went in, or as a Tensor.
bool HasExactCppType(PyObject* value) {
  if (PyLong_CheckExact(value))
    return Codec<int64_t>::From(value, {}) || Codec<uint64_t>::From(value, {});
  if (PyBool_Check(value) || PyFloat_CheckExact(value) || PyUnicode_CheckExact(value)) return true;
  if (!PyList_CheckExact(value)) return IsArrayOfNumbers(value);
  const std::vector<Ref> items = ItemsOf(value);
  return std::ranges::all_of(items, [&](PyObject* item) {
    return !PyList_Check(item) && HasExactCppType(item) &&
           Py_TYPE(item) == Py_TYPE(static_cast<PyObject*>(items[0]));
  });
}

Packet ConvertValue(PyObject* value, const PacketType& wanted, const Intake& intake) {
  if (IsCapsule<Packet>(value)) return Inside<Packet>(value).At(Timestamp::Unset());
  if (Packet packet = MessagePacketFrom(value, wanted); !packet.IsEmpty()) return packet;
  if (wanted.IsAny() && !HasExactCppType(value)) return {};
  for (const auto takes : {&PacketType::Accepts, &PacketType::AcceptsOrConverts}) {
    for (const PacketCodec& codec : kCodecs) {
      if (!(wanted.*takes)(codec.type)) continue;
      if (Packet packet = codec.from(value, intake); !packet.IsEmpty()) return packet;
    }
  }
  return {};
}

}  // namespace

Packet PacketFrom(PyObject* value, const std::string& name, const PacketType& wanted,
                  const Intake& intake) try {
  if (value == Py_None) return {};
  Packet packet = ConvertValue(value, wanted, intake);
  if (!packet.IsEmpty() && wanted.AcceptsOrConverts(packet.GetTypeId())) return packet;
  if (wanted.IsAny()) return MakePacket<PythonObject>(PythonObject{Share(value)});
  throw StatusError(InvalidArgument()
                    << "expected " << wanted.DebugTypeName() << ", but got "
                    << (packet.IsEmpty()
                            ? std::string(TextOf(Attribute(Ref(PyObject_Type(value)), "__name__")))
                            : packet.DebugTypeName()));
} catch (const StatusError& error) {
  throw StatusError(StatusBuilder(error.status()) << '"' << name << '"');
}

Ref PacketToPython(const Packet& packet) {
  if (packet.IsEmpty()) return None();
  for (const PacketCodec& codec : kCodecs) {
    if (packet.GetTypeId() == codec.type) return codec.to(packet);
  }
  if (packet.Has<PythonObject>()) return Ref::To(packet.Get<PythonObject>().object.get());
  if (const MessageType* type = MessageType::Of(packet)) {
    const auto convert = [](const auto* message) { return MessageToPython(*message); };
    const auto messages = type->Messages(packet);
    return type->IsVector(packet) ? List(messages, convert) : convert(messages[0]);
  }
  if (const Conversion* convert = FindConversion(packet.GetTypeId(), kTypeId<Tensor>)) {
    return TensorToPython(Take((*convert)(packet)).Get<Tensor>());
  }
  return Capsule(std::make_unique<Packet>(packet));
}

Ref PacketsToPython(const std::map<std::string, Packet>& packets) {
  Ref dict(PyDict_New());
  for (const auto& [name, packet] : packets) {
    if (PyDict_SetItem(dict, Text(name), PacketToPython(packet)) < 0) throw PythonError();
  }
  return dict;
}

}  // namespace weft::internal::python
