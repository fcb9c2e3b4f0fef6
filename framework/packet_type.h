// What a port may carry, as a contract declares it.

#ifndef WEFT_FRAMEWORK_PACKET_TYPE_H_
#define WEFT_FRAMEWORK_PACKET_TYPE_H_

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "weft/framework/collection.h"
#include "weft/framework/packet.h"

namespace weft {

class PacketType {
 public:
  template <typename T>
  PacketType& Set() {
    return SetOneOf<T>();
  }
  template <typename... T>
  PacketType& SetOneOf() {
    return SetOneOf({kTypeId<T>...});
  }
  PacketType& SetOneOf(std::vector<TypeId> types);
  PacketType& SetAny() { return SetOneOf(std::vector<TypeId>()); }
  // The port carries timestamp bounds only.
  PacketType& SetNone() { return SetOneOf({TypeId()}); }
  // The port carries whatever `other`, a port of the same node, does.
  PacketType& SetSameAs(const PacketType* other);
  // The port may be left unconnected. An optional input side packet need not be supplied.
  PacketType& Optional(bool optional = true);

  bool IsInitialized() const { return GetSameAs()->initialized_; }
  bool IsOptional() const { return optional_; }
  bool IsAny() const { return types().empty(); }
  // The end of the SetSameAs chain.
  const PacketType* GetSameAs() const {
    const PacketType* root = this;
    while (root->same_as_ != nullptr) root = root->same_as_;
    return root;
  }
  // The accepted types, or none if all are.
  std::span<const TypeId> types() const { return GetSameAs()->types_; }
  bool Accepts(TypeId type) const {
    const std::span<const TypeId> accepted = types();
    return accepted.empty() || std::ranges::find(accepted, type) != accepted.end();
  }
  // Whether `type` is accepted as it is or through a registered conversion.
  bool AcceptsOrConverts(TypeId type) const;
  // Converts `packet` if only that makes it acceptable. Fails if nothing does.
  absl::Status Admit(Packet& packet) const;

  // Such as "int", "float or double" or "any type".
  std::string DebugTypeName() const;

 private:
  std::vector<TypeId> types_;
  const PacketType* same_as_ = nullptr;
  bool initialized_ = false;
  bool optional_ = false;
};

template <>
inline constexpr bool internal::kAllowsUnconnected<PacketType> = true;

using PacketTypeSet = Collection<PacketType>;

}  // namespace weft

#endif  // WEFT_FRAMEWORK_PACKET_TYPE_H_
