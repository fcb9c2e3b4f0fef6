// Packets of result messages, made and read by the message's name.

#ifndef WEFT_FORMATS_PROTO_MESSAGE_TYPES_H_
#define WEFT_FORMATS_PROTO_MESSAGE_TYPES_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "google/protobuf/message.h"
#include "weft/framework/packet.h"
#include "weft/framework/status.h"

namespace weft::internal {

// Stands for a message class T, whose packets hold a T or a std::vector<T>.
class MessageType {
 public:
  using Message = google::protobuf::Message;

  // The type with a full name such as "mediapipe.Detection". The error lists the known names.
  static absl::StatusOr<const MessageType*> Named(std::string_view name);
  // The type of the message or messages in `packet`, or null.
  static const MessageType* Of(const Packet& packet);
  static std::span<const MessageType* const> All();

  virtual ~MessageType() = default;

  virtual std::string_view name() const = 0;
  virtual std::unique_ptr<Message> New() const = 0;

  // Both move from messages that New() made.
  virtual Packet MakeSingle(Message& message) const = 0;
  virtual Packet MakeVector(std::span<const std::unique_ptr<Message>> messages) const = 0;

  virtual bool IsSingle(const Packet& packet) const = 0;
  virtual bool IsVector(const Packet& packet) const = 0;
  // What a packet of either kind holds. The pointers last as long as the packet.
  virtual std::vector<const Message*> Messages(const Packet& packet) const = 0;
};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_PROTO_MESSAGE_TYPES_H_
