#include "weft/framework/declaration.h"

#include <algorithm>
#include <string_view>

namespace weft::internal {
namespace {

PacketTypeSet& TypesOf(CalculatorContract* cc, PortKind kind) {
  if (kind == PortKind::kInput) return cc->Inputs();
  if (kind == PortKind::kOutput) return cc->Outputs();
  return kind == PortKind::kSideInput ? cc->InputSidePackets() : cc->OutputSidePackets();
}

void SetType(CalculatorContract* cc, const Declaration::Port& port, PacketType& type) {
  const std::optional<Declaration::PortName>& other = port.same_type_as;
  if (other && TypesOf(cc, other->kind).HasTag(other->tag)) {
    type.SetSameAs(&TypesOf(cc, other->kind).Tag(other->tag));
  } else {
    type.SetOneOf(port.types);
  }
}

absl::Status DeclareTagged(CalculatorContract* cc, const Declaration::Port& port) {
  PacketTypeSet& types = TypesOf(cc, port.kind);
  if (port.excludes_stream && types.HasTag(port.tag) && cc->Inputs().HasTag(port.tag)) {
    return InvalidArgument() << port.tag << " may be a stream or a side packet, but not both";
  }
  const int count = port.arity == Arity::kMultiple ? types.NumEntries(port.tag) : 1;
  for (int index = 0; index < count; ++index) {
    PacketType& type = types.Get(port.tag, index);
    SetType(cc, port, type);
    if (port.arity == Arity::kOptional) type.Optional();
  }
  return absl::OkStatus();
}

void DeclareOtherTags(CalculatorContract* cc, const Declaration& declaration,
                      const Declaration::Port& port) {
  PacketTypeSet& types = TypesOf(cc, port.kind);
  for (auto id = types.BeginId(); id < types.EndId(); ++id) {
    const std::string tag = types.TagAndIndexFromId(id).first;
    const bool is_named = std::ranges::any_of(declaration.ports, [&](const auto& named) {
      return named.kind == port.kind && named.tag == tag;
    });
    if (!is_named) SetType(cc, port, types.Get(id));
  }
}

}  // namespace

absl::Status Declaration::ApplyTo(CalculatorContract* cc) const {
  cc->SetTimestampOffset(timestamp_offset);
  if (input_stream_handler != nullptr) cc->SetInputStreamHandler(input_stream_handler);
  for (const Options& each : options) {
    if (!each.changeable.empty()) each.allow_changes(cc, each.changeable);
  }
  absl::Status status;
  for (const Port& port : ports) {
    if (port.tag == std::string_view(kAnyTag)) {
      DeclareOtherTags(cc, *this, port);
    } else {
      status.Update(DeclareTagged(cc, port));
    }
  }
  return status;
}

}  // namespace weft::internal
