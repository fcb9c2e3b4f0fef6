#include "weft/framework/packet_type.h"

#include "weft/framework/conversion.h"

namespace weft {
namespace {

const internal::Conversion* FindConversion(TypeId from, std::span<const TypeId> targets) {
  for (const TypeId to : targets) {
    if (const internal::Conversion* found = internal::FindConversion(from, to)) return found;
  }
  return nullptr;
}

}  // namespace

PacketType& PacketType::SetOneOf(std::vector<TypeId> types) {
  types_ = std::move(types);
  same_as_ = nullptr;
  initialized_ = true;
  return *this;
}

PacketType& PacketType::SetSameAs(const PacketType* other) {
  for (const PacketType* link = other; link != nullptr; link = link->same_as_) {
    if (link == this) return IsInitialized() ? *this : SetAny();  // They are already the same.
  }
  same_as_ = other;
  return *this;
}

PacketType& PacketType::Optional(bool optional) {
  optional_ = optional;
  return *this;
}

bool PacketType::AcceptsOrConverts(TypeId type) const {
  return Accepts(type) || FindConversion(type, types()) != nullptr;
}

absl::Status PacketType::Admit(Packet& packet) const {
  if (packet.IsEmpty() || Accepts(packet.GetTypeId())) return absl::OkStatus();
  const internal::Conversion* convert = FindConversion(packet.GetTypeId(), types());
  if (convert == nullptr) {
    return InvalidArgument() << "expected " << DebugTypeName() << ", but the packet holds "
                             << packet.DebugTypeName();
  }
  WEFT_ASSIGN_OR_RETURN(packet, (*convert)(packet));
  return absl::OkStatus();
}

std::string PacketType::DebugTypeName() const {
  if (IsAny()) return "any type";
  std::string names;
  for (const TypeId type : types()) {
    names += (names.empty() ? "" : " or ") + (type == TypeId() ? "no packets" : type.name());
  }
  return names;
}

}  // namespace weft
