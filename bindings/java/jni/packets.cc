// Packets, and maps of them.

#include <algorithm>
#include <memory>

#include "weft/bindings/java/jni/methods.h"

namespace weft::internal::jni {
namespace {

weft_packet* FromBytes(const std::string& bytes) {
  return Get(weft_packet_from_string, bytes.data(), bytes.size());
}

weft_packet* FromFloats(const std::vector<float>& values) {
  return Get(weft_packet_from_floats, values.data(), values.size());
}

weft_packet* FromProto(const char* type, const std::string& message) {
  return Get(weft_packet_from_proto, type, message.data(), message.size());
}

weft_packet* FromProtos(const char* type, const std::vector<std::string>& messages) {
  std::vector<const void*> data;
  std::vector<size_t> sizes;
  for (const std::string& message : messages) {
    data.push_back(message.data());
    sizes.push_back(message.size());
  }
  return Get(weft_packet_from_protos, type, data.data(), sizes.data(), messages.size());
}

weft_packet* FromTensors(const std::vector<int64_t>& handles) {
  std::vector<weft_tensor*> tensors(handles.size());
  std::ranges::transform(handles, tensors.begin(), Type<weft_tensor*>::FromJava);
  return Get(weft_packet_from_tensors, tensors.data(), tensors.size());
}

std::string BytesOf(const weft_packet* packet) {
  const char* data = nullptr;
  const size_t size = Get(weft_packet_get_string, packet, &data);
  return {data, size};
}

std::vector<float> FloatsOf(const weft_packet* packet) {
  const float* values = nullptr;
  const size_t count = Get(weft_packet_get_floats, packet, &values);
  return {values, values + count};
}

std::string ProtoOf(const weft_packet* packet) {
  char* data = nullptr;
  const size_t size = Get(weft_packet_get_proto, packet, &data);
  const std::unique_ptr<char, void (*)(char*)> owner(data, weft_string_free);
  return {data, size};
}

}  // namespace

NativeMethods PacketMethods() {
  return {
      Getter<weft_packet_from_bool>("packetOfBoolean"),
      Getter<weft_packet_from_int32>("packetOfInt"),
      Getter<weft_packet_from_int64>("packetOfLong"),
      Getter<weft_packet_from_uint64>("packetOfUnsignedLong"),
      Getter<weft_packet_from_float>("packetOfFloat"),
      Getter<weft_packet_from_double>("packetOfDouble"),
      Method<FromBytes>("packetOfBytes"),
      Method<FromFloats>("packetOfFloats"),
      Method<FromProto>("packetOfProto"),
      Method<FromProtos>("packetOfProtos"),
      Getter<weft_packet_from_tensor>("packetOfTensor"),
      Method<FromTensors>("packetOfTensors"),
      Getter<weft_packet_from_image>("packetOfImage"),
      Getter<weft_packet_clone>("packetClone"),

      Getter<weft_packet_get_kind>("packetKind"),
      Getter<weft_packet_get_timestamp>("packetTimestamp"),
      Getter<weft_packet_get_bool>("packetBoolean"),
      Getter<weft_packet_get_int32>("packetInt"),
      Getter<weft_packet_get_int64>("packetLong"),
      Getter<weft_packet_get_uint64>("packetUnsignedLong"),
      Getter<weft_packet_get_float>("packetFloat"),
      Getter<weft_packet_get_double>("packetDouble"),
      Method<BytesOf>("packetBytes"),
      Method<FloatsOf>("packetFloats"),
      Method<ProtoOf>("packetProto"),
      Getter<weft_packet_get_proto_type>("packetProtoType"),
      Getter<weft_packet_get_tensor>("packetTensor"),
      Getter<weft_packet_get_image>("packetImage"),
      Getter<weft_packet_get_count>("packetCount"),
      Getter<weft_packet_get_item>("packetItem"),
      Method<weft_packet_free>("packetFree"),

      Getter<weft_packet_map_new>("mapNew"),
      Action<weft_packet_map_set>("mapSet"),
      Getter<weft_packet_map_get>("mapGet"),
      Method<weft_packet_map_free>("mapFree"),
  };
}

}  // namespace weft::internal::jni
