#include "weft/formats/proto/message_types.h"

#include <array>
#include <string>

#include "absl/strings/str_join.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/image_file_properties.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/object_detection/anchor.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "mediapipe/util/render_data.pb.h"

namespace weft::internal {
namespace {

template <typename T>
class TypeOf final : public MessageType {
 public:
  std::string_view name() const override { return T::descriptor()->full_name(); }
  std::unique_ptr<Message> New() const override { return std::make_unique<T>(); }

  Packet MakeSingle(Message& message) const override {
    return MakePacket<T>(static_cast<T&&>(message));
  }

  Packet MakeVector(std::span<const std::unique_ptr<Message>> messages) const override {
    std::vector<T> values;
    values.reserve(messages.size());
    for (const auto& message : messages) values.push_back(static_cast<T&&>(*message));
    return MakePacket<std::vector<T>>(std::move(values));
  }

  bool IsSingle(const Packet& packet) const override { return packet.Has<T>(); }
  bool IsVector(const Packet& packet) const override { return packet.Has<std::vector<T>>(); }

  std::vector<const Message*> Messages(const Packet& packet) const override {
    if (IsSingle(packet)) return {&packet.Get<T>()};
    std::vector<const Message*> messages;
    for (const T& value : packet.Get<std::vector<T>>()) messages.push_back(&value);
    return messages;
  }
};

template <typename T>
const TypeOf<T> kTypeOf;

template <typename... Ts>
constexpr std::array<const MessageType*, sizeof...(Ts)> kTypesOf = {&kTypeOf<Ts>...};

namespace mp = ::mediapipe;

constexpr auto kTypes =
    kTypesOf<mp::Anchor, mp::Classification, mp::ClassificationList, mp::Detection,
             mp::DetectionList, mp::ImageFileProperties, mp::Landmark, mp::LandmarkList,
             mp::LandmarkListCollection, mp::LocationData, mp::NormalizedLandmark,
             mp::NormalizedLandmarkList, mp::NormalizedLandmarkListCollection, mp::NormalizedRect,
             mp::Rasterization, mp::Rect, mp::RenderData>;

}  // namespace

absl::StatusOr<const MessageType*> MessageType::Named(std::string_view name) {
  std::vector<std::string> known;
  for (const MessageType* type : kTypes) {
    if (type->name() == name) return type;
    known.emplace_back(type->name());
  }
  return NotFound() << "no message is named \"" << name << "\"; there are "
                    << absl::StrJoin(known, ", ");
}

std::span<const MessageType* const> MessageType::All() { return kTypes; }

const MessageType* MessageType::Of(const Packet& packet) {
  for (const MessageType* type : kTypes) {
    if (type->IsSingle(packet) || type->IsVector(packet)) return type;
  }
  return nullptr;
}

}  // namespace weft::internal
