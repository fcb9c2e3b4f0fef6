#include "weft/calculators/core/forwarding.h"

namespace weft::internal {

absl::Status MirrorTypes(std::span<PacketType> inputs, std::span<PacketType> outputs) {
  if (inputs.size() != outputs.size()) {
    return InvalidArgument() << "there are " << inputs.size() << " data inputs but "
                             << outputs.size() << " outputs for them";
  }
  for (size_t i = 0; i < inputs.size(); ++i) outputs[i].SetSameAs(&inputs[i].SetAny());
  return absl::OkStatus();
}

void ForwardHeaders(std::span<const InputStream> inputs, std::span<OutputStream> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].SetHeader(inputs[i].Header());
}

}  // namespace weft::internal
