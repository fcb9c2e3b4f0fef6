// The packets that picture, video and .npy writers take.

#ifndef WEFT_MEDIA_TENSOR_PACKET_H_
#define WEFT_MEDIA_TENSOR_PACKET_H_

#include "weft/formats/image.h"
#include "weft/formats/tensor.h"
#include "weft/framework/packet.h"

namespace weft::internal {

inline absl::StatusOr<Tensor> TensorFromPacket(const Packet& packet) {
  if (packet.Has<Tensor>()) return packet.Get<Tensor>();
  if (packet.Has<Image>()) return packet.Get<Image>().tensor();
  return InvalidArgument()
         << "this kind of file takes a Tensor or an Image, but the stream carries "
         << packet.DebugTypeName() << "; numbers and messages go to .jsonl";
}

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TENSOR_PACKET_H_
