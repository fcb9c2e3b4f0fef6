#include "weft/calculators/common/ports.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_join.h"

namespace weft::internal {
namespace {

absl::Status NeedOne(const PacketTypeSet& ports, const char* kind,
                     std::initializer_list<const char*> tags) {
  if (std::ranges::count_if(tags, [&](const char* tag) { return ports.HasTag(tag); }) == 1) {
    return absl::OkStatus();
  }
  const auto quote = [](std::string* out, const char* tag) { (*out += '"').append(tag) += '"'; };
  return InvalidArgument() << "it needs exactly one of the " << kind << " "
                           << absl::StrJoin(tags, ", ", quote);
}

}  // namespace

absl::Status NeedOneInput(CalculatorContract* cc, std::initializer_list<const char*> tags) {
  return NeedOne(cc->Inputs(), "inputs", tags);
}

absl::Status NeedOneOutput(CalculatorContract* cc, std::initializer_list<const char*> tags) {
  return NeedOne(cc->Outputs(), "outputs", tags);
}

absl::Status NeedOutputForEachInput(CalculatorContract* cc, const char* tag) {
  const int inputs = cc->Inputs().NumEntries(tag);
  if (inputs > 0 && inputs == cc->Outputs().NumEntries(tag)) return absl::OkStatus();
  return InvalidArgument() << "it needs " << tag << ", with an output for each input";
}

absl::StatusOr<ImageSize> ImageSizeIn(InputAccess<ImageSize> port) {
  if (port.IsEmpty()) return InvalidArgument() << "the picture's size is missing";
  if (port->first > 0 && port->second > 0) return *port;
  return InvalidArgument() << "a picture cannot be " << port->first << " by " << port->second;
}

}  // namespace weft::internal
