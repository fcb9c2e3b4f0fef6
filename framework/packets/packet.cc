#include "weft/framework/packet.h"

#include <ostream>

namespace weft {

static_assert(sizeof(Packet) <= 16);

void internal::Payload::Destroy() { delete this; }

const google::protobuf::MessageLite* Packet::AsMessage() const {
  return IsEmpty() ? nullptr : payload_->type().info_->as_message(payload_->data());
}

absl::Status Packet::ValidateAsProtoMessageLite() const {
  if (AsMessage() != nullptr) return absl::OkStatus();
  return InvalidArgument() << "expected a protocol buffer, but the packet holds "
                           << DebugTypeName();
}

const google::protobuf::MessageLite& Packet::GetProtoMessageLite() const {
  const google::protobuf::MessageLite* message = AsMessage();
  if (message == nullptr) throw StatusError(ValidateAsProtoMessageLite());
  return *message;
}

absl::Status Packet::TypeError(TypeId wanted) const {
  if (IsEmpty()) return Internal() << "expected " << wanted.name() << ", but the packet is empty";
  return InvalidArgument() << "expected " << wanted.name() << ", but the packet holds "
                           << DebugTypeName();
}

void Packet::ThrowTypeError(TypeId wanted) const { throw StatusError(TypeError(wanted)); }

absl::Status Packet::NotConsumableError() const {
  return FailedPrecondition() << "cannot consume the " << DebugTypeName()
                              << ": the packet is not its only owner";
}

std::string Packet::DebugTypeName() const { return IsEmpty() ? "nothing" : GetTypeId().name(); }

std::string Packet::DebugString() const {
  return "packet of " + DebugTypeName() + " at " + timestamp_.DebugString();
}

std::ostream& operator<<(std::ostream& out, const Packet& packet) {
  return out << packet.DebugString();
}

}  // namespace weft
