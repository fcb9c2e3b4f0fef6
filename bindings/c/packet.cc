// Packets, and maps of them.

#include <climits>
#include <memory>
#include <vector>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/proto/message_types.h"
#include "weft/framework/packet_type.h"

namespace weft::internal {
namespace {

using MessagePointer = std::unique_ptr<MessageType::Message>;
using Tensors = std::vector<Tensor>;

// The body of a function that makes a packet.
weft_status* Make(weft_packet** packet, absl::FunctionRef<absl::StatusOr<Packet>()> make) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet);
    WEFT_ASSIGN_OR_RETURN(Packet made, make());
    *packet = new weft_packet{std::move(made)};
    return absl::OkStatus();
  });
}

template <typename T>
weft_status* MakeScalar(T value, weft_packet** packet) {
  return Make(packet, [value] { return MakePacket<T>(value); });
}

template <typename T>
weft_status* GetScalar(const weft_packet* packet, T* value) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, value);
    WEFT_RETURN_IF_ERROR(packet->packet.ValidateAsType<T>());
    *value = packet->packet.Get<T>();
    return absl::OkStatus();
  });
}

// As an edge of a graph would convert it.
template <typename T>
absl::StatusOr<T> Converted(Packet packet) {
  WEFT_RETURN_IF_ERROR(PacketType().Set<T>().Admit(packet));
  WEFT_RETURN_IF_ERROR(packet.ValidateAsType<T>());
  return packet.Get<T>();
}

absl::StatusOr<MessagePointer> Parse(const MessageType& type, const void* data, size_t size) {
  WEFT_REQUIRE_ARRAY(data, size);
  MessagePointer message = type.New();
  if (size > INT_MAX || !message->ParsePartialFromArray(data, static_cast<int>(size))) {
    return InvalidArgument() << "the " << size << " bytes are not a serialized " << type.name();
  }
  if (message->IsInitialized()) return message;
  return InvalidArgument() << "the " << type.name() << " lacks the required "
                           << message->InitializationErrorString();
}

// Null unless the packet holds a list of messages.
const MessageType* ListedType(const Packet& packet) {
  const MessageType* const type = MessageType::Of(packet);
  return type != nullptr && type->IsVector(packet) ? type : nullptr;
}

absl::StatusOr<size_t> CountOf(const Packet& list) {
  if (list.Has<Tensors>()) return list.Get<Tensors>().size();
  if (const MessageType* type = ListedType(list)) return type->Messages(list).size();
  return InvalidArgument() << "expected a list of tensors or result messages, but the packet holds "
                           << list.DebugTypeName();
}

absl::StatusOr<Packet> ItemOf(const Packet& list, size_t index) {
  WEFT_ASSIGN_OR_RETURN(const size_t count, CountOf(list));
  if (index >= count) return OutOfRange() << "a list of " << count << " has no item " << index;
  if (list.Has<Tensors>()) return MakePacket<Tensor>(list.Get<Tensors>()[index]);
  const MessageType& type = *ListedType(list);
  const MessagePointer copy = type.New();
  copy->CopyFrom(*type.Messages(list)[index]);
  return type.MakeSingle(*copy);
}

weft_packet_kind KindOf(const Packet& packet) {
  static constexpr std::pair<TypeId, weft_packet_kind> kKinds[] = {
      {TypeId(), WEFT_PACKET_EMPTY},
      {kTypeId<bool>, WEFT_PACKET_BOOL},
      {kTypeId<int32_t>, WEFT_PACKET_INT32},
      {kTypeId<int64_t>, WEFT_PACKET_INT64},
      {kTypeId<uint64_t>, WEFT_PACKET_UINT64},
      {kTypeId<float>, WEFT_PACKET_FLOAT},
      {kTypeId<double>, WEFT_PACKET_DOUBLE},
      {kTypeId<std::string>, WEFT_PACKET_STRING},
      {kTypeId<std::vector<float>>, WEFT_PACKET_FLOATS},
      {kTypeId<Tensor>, WEFT_PACKET_TENSOR},
      {kTypeId<Tensors>, WEFT_PACKET_TENSORS},
      {kTypeId<Image>, WEFT_PACKET_IMAGE},
      {kTypeId<ImageFrame>, WEFT_PACKET_IMAGE},
      {kTypeId<GpuBuffer>, WEFT_PACKET_IMAGE},
  };
  for (const auto& [type, kind] : kKinds) {
    if (packet.GetTypeId() == type) return kind;
  }
  if (packet.ValidateAsProtoMessageLite().ok()) return WEFT_PACKET_PROTO;
  return ListedType(packet) != nullptr ? WEFT_PACKET_PROTOS : WEFT_PACKET_OTHER;
}

}  // namespace
}  // namespace weft::internal

using weft::MakePacket;
using weft::internal::GetScalar;
using weft::internal::Guard;
using weft::internal::Make;
using weft::internal::MakeScalar;
using weft::internal::MessageType;
using Made = absl::StatusOr<weft::Packet>;

weft_status* weft_packet_from_bool(bool value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_int32(int32_t value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_int64(int64_t value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_uint64(uint64_t value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_float(float value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_double(double value, weft_packet** packet) {
  return MakeScalar(value, packet);
}

weft_status* weft_packet_from_string(const char* data, size_t size, weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE_ARRAY(data, size);
    return MakePacket<std::string>(std::string_view(data, size));
  });
}

weft_status* weft_packet_from_floats(const float* values, size_t count, weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE_ARRAY(values, count);
    return MakePacket<std::vector<float>>(values, values + count);
  });
}

weft_status* weft_packet_from_proto(const char* type, const void* data, size_t size,
                                    weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE(type);
    WEFT_ASSIGN_OR_RETURN(const MessageType* known, MessageType::Named(type));
    WEFT_ASSIGN_OR_RETURN(const auto message, weft::internal::Parse(*known, data, size));
    return known->MakeSingle(*message);
  });
}

weft_status* weft_packet_from_protos(const char* type, const void* const* data, const size_t* sizes,
                                     size_t count, weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE(type);
    WEFT_REQUIRE_ARRAY(data, count);
    WEFT_REQUIRE_ARRAY(sizes, count);
    WEFT_ASSIGN_OR_RETURN(const MessageType* known, MessageType::Named(type));
    std::vector<weft::internal::MessagePointer> messages(count);
    for (size_t i = 0; i < count; ++i) {
      WEFT_ASSIGN_OR_RETURN(messages[i], weft::internal::Parse(*known, data[i], sizes[i]),
                            _ << "item " << i);
    }
    return known->MakeVector(messages);
  });
}

weft_status* weft_packet_from_tensor(const weft_tensor* tensor, weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE(tensor);
    return MakePacket<weft::Tensor>(tensor->tensor.get());
  });
}

weft_status* weft_packet_from_tensors(weft_tensor* const* tensors, size_t count,
                                      weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE_ARRAY(tensors, count);
    std::vector<weft::Tensor> list;
    for (size_t i = 0; i < count; ++i) {
      if (tensors[i] == nullptr) return weft::InvalidArgument() << "tensor " << i << " is null";
      list.push_back(tensors[i]->tensor.get());
    }
    return MakePacket<std::vector<weft::Tensor>>(std::move(list));
  });
}

weft_status* weft_packet_from_image(const weft_image* image, weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE(image);
    WEFT_ASSIGN_OR_RETURN(weft::Image pixels, weft::Image::FromTensor(image->tensor.get()));
    return MakePacket<weft::Image>(std::move(pixels));
  });
}

weft_status* weft_packet_clone(const weft_packet* packet, weft_packet** clone) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, clone);
    *clone = new weft_packet(*packet);
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_kind(const weft_packet* packet, weft_packet_kind* kind) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, kind);
    *kind = weft::internal::KindOf(packet->packet);
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_timestamp(const weft_packet* packet, int64_t* timestamp) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, timestamp);
    *timestamp = packet->packet.Timestamp().Value();
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_bool(const weft_packet* packet, bool* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_int32(const weft_packet* packet, int32_t* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_int64(const weft_packet* packet, int64_t* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_uint64(const weft_packet* packet, uint64_t* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_float(const weft_packet* packet, float* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_double(const weft_packet* packet, double* value) {
  return GetScalar(packet, value);
}

weft_status* weft_packet_get_string(const weft_packet* packet, const char** data, size_t* size) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, data, size);
    WEFT_RETURN_IF_ERROR(packet->packet.ValidateAsType<std::string>());
    const auto& string = packet->packet.Get<std::string>();
    *data = string.c_str();
    *size = string.size();
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_floats(const weft_packet* packet, const float** values,
                                    size_t* count) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, values, count);
    WEFT_RETURN_IF_ERROR(packet->packet.ValidateAsType<std::vector<float>>());
    const auto& floats = packet->packet.Get<std::vector<float>>();
    *values = floats.data();
    *count = floats.size();
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_proto(const weft_packet* packet, char** data, size_t* size) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, data, size);
    WEFT_RETURN_IF_ERROR(packet->packet.ValidateAsProtoMessageLite());
    std::string bytes;
    if (!packet->packet.GetProtoMessageLite().SerializePartialToString(&bytes)) {
      return weft::ResourceExhausted() << "a message over 2 GiB cannot be serialized";
    }
    *data = weft::internal::NewString(bytes);
    *size = bytes.size();
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_proto_type(const weft_packet* packet, char** type) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, type);
    if (const MessageType* listed = weft::internal::ListedType(packet->packet)) {
      *type = weft::internal::NewString(listed->name());
      return absl::OkStatus();
    }
    WEFT_RETURN_IF_ERROR(packet->packet.ValidateAsProtoMessageLite());
    *type = weft::internal::NewString(packet->packet.GetProtoMessageLite().GetTypeName());
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_tensor(const weft_packet* packet, weft_tensor** tensor) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, tensor);
    WEFT_ASSIGN_OR_RETURN(auto value, weft::internal::Converted<weft::Tensor>(packet->packet));
    *tensor = new weft_tensor(std::move(value));
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_image(const weft_packet* packet, weft_image** image) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, image);
    WEFT_ASSIGN_OR_RETURN(const auto value, weft::internal::Converted<weft::Image>(packet->packet));
    *image = new weft_image(value.tensor());
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_count(const weft_packet* packet, size_t* count) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, count);
    WEFT_ASSIGN_OR_RETURN(*count, weft::internal::CountOf(packet->packet));
    return absl::OkStatus();
  });
}

weft_status* weft_packet_get_item(const weft_packet* packet, size_t index, weft_packet** item) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(packet, item);
    WEFT_ASSIGN_OR_RETURN(const auto made, weft::internal::ItemOf(packet->packet, index));
    *item = new weft_packet{made.At(packet->packet.Timestamp())};
    return absl::OkStatus();
  });
}

void weft_packet_free(weft_packet* packet) { delete packet; }

weft_status* weft_packet_map_new(weft_packet_map** map) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(map);
    *map = new weft_packet_map;
    return absl::OkStatus();
  });
}

weft_status* weft_packet_map_set(weft_packet_map* map, const char* name,
                                 const weft_packet* packet) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(map, name, packet);
    map->packets[name] = packet->packet;
    return absl::OkStatus();
  });
}

weft_status* weft_packet_map_get(const weft_packet_map* map, const char* name,
                                 weft_packet** packet) {
  return Make(packet, [&]() -> Made {
    WEFT_REQUIRE(map, name);
    const auto found = map->packets.find(name);
    if (found != map->packets.end()) return found->second;
    std::string names;
    for (const auto& [other, unused] : map->packets) names += " \"" + other + "\"";
    return weft::NotFound() << "there is no packet named \"" << name << "\"; there are:" << names;
  });
}

void weft_packet_map_free(weft_packet_map* map) { delete map; }
