// The packets that picture, video and .npy writers take.

#ifndef WEFT_MEDIA_IO_TENSOR_PACKET_H_
#define WEFT_MEDIA_IO_TENSOR_PACKET_H_

#include <algorithm>
#include <vector>

#include "weft/formats/image.h"
#include "weft/formats/tensor.h"
#include "weft/framework/conversion.h"
#include "weft/framework/packet.h"

namespace weft::internal {

// Also of an Image, an ImageFrame, a GpuBuffer or a vector of one Tensor, without a copy. A vector
// of floats is copied.
inline absl::StatusOr<Tensor> TensorFromPacket(const Packet& packet) {
  if (packet.Has<Tensor>()) return packet.Get<Tensor>();
  if (packet.Has<std::vector<Tensor>>()) {
    const auto& tensors = packet.Get<std::vector<Tensor>>();
    if (tensors.size() == 1) return tensors[0];
    return InvalidArgument() << "this kind of file takes one Tensor at a time, not "
                             << tensors.size()
                             << "; a SplitTensorVectorCalculator takes them apart";
  }
  if (packet.Has<std::vector<float>>()) {
    const auto& values = packet.Get<std::vector<float>>();
    WEFT_ASSIGN_OR_RETURN(Tensor tensor,
                          Tensor::Create(ElementType::kFloat32, {std::ssize(values)}));
    WEFT_ASSIGN_OR_RETURN(const HostView::Writer view, tensor.Write<HostView>());
    std::ranges::copy(values, view.buffer<float>());
    return tensor;
  }
  if (const Conversion* convert = FindConversion(packet.GetTypeId(), kTypeId<Tensor>)) {
    WEFT_ASSIGN_OR_RETURN(const Packet converted, (*convert)(packet));
    return converted.Get<Tensor>();
  }
  return InvalidArgument()
         << "this kind of file takes a Tensor or an Image, but the stream carries "
         << packet.DebugTypeName() << "; numbers and messages go to .jsonl";
}

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_TENSOR_PACKET_H_
