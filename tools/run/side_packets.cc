#include "weft/tools/run/side_packets.h"

#include <cstdint>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "weft/media/pictures/pictures.h"

namespace weft::internal {
namespace {

// Each of these gives an empty packet for text that is not of its type.

template <typename T, bool (*kParse)(absl::string_view, T*)>
Packet Parse(const std::string& text) {
  T value{};
  return kParse(text, &value) ? MakePacket<T>(value) : Packet();
}

// "1,2.5" or "[1, 2.5]".
Packet ParseFloats(const std::string& text) {
  const absl::string_view list = absl::StripSuffix(absl::StripPrefix(text, "["), "]");
  std::vector<float> values;
  for (const absl::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtof(item, &values.emplace_back())) return {};
  }
  return MakePacket<std::vector<float>>(std::move(values));
}

const std::pair<TypeId, Packet (*)(const std::string&)> kParsers[] = {
    {kTypeId<int>, Parse<int, absl::SimpleAtoi>},
    {kTypeId<int64_t>, Parse<int64_t, absl::SimpleAtoi>},
    {kTypeId<uint64_t>, Parse<uint64_t, absl::SimpleAtoi>},
    {kTypeId<double>, Parse<double, absl::SimpleAtod>},
    {kTypeId<float>, Parse<float, absl::SimpleAtof>},
    {kTypeId<bool>, Parse<bool, absl::SimpleAtob>},
    {kTypeId<std::vector<float>>, ParseFloats},
};

absl::StatusOr<Packet> ParseAs(const PacketType& type, const std::string& text) {
  for (const auto& [id, parse] : kParsers) {
    if (type.IsAny() || !type.Accepts(id)) continue;
    if (Packet packet = parse(text); !packet.IsEmpty()) return packet;
  }
  if (type.Accepts(kTypeId<std::string>)) return MakePacket<std::string>(text);
  if (type.Accepts(kTypeId<Image>)) {
    WEFT_ASSIGN_OR_RETURN(Packet picture, ReadPicture(text, Pixels::kAsStored), _ << text);
    return picture;
  }
  return InvalidArgument() << "cannot read \"" << text << "\" as " << type.DebugTypeName();
}

}  // namespace

absl::StatusOr<PacketMap> ParseSidePackets(std::span<const std::string> flags,
                                           const CalculatorGraph& graph) {
  PacketMap packets;
  for (const std::string& flag : flags) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(flag, absl::MaxSplits('=', 1));
    const std::string& name = parts.first;
    if (packets.contains(name)) return InvalidArgument() << "--side " << name << " is given twice";
    WEFT_ASSIGN_OR_RETURN(const PacketType* type, graph.SidePacketType(name),
                          _ << "--side " << name);
    WEFT_ASSIGN_OR_RETURN(packets[name], ParseAs(*type, parts.second), _ << "--side " << name);
  }
  return packets;
}

}  // namespace weft::internal
