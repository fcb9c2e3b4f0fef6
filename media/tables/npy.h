// NumPy's .npy format. The functions fit ReadItem and WriteItem in items.h.

#ifndef WEFT_MEDIA_TABLES_NPY_H_
#define WEFT_MEDIA_TABLES_NPY_H_

#include <string>

#include "weft/framework/packet.h"

namespace weft::internal {

// A Tensor, from version 1, 2 or 3, in either byte order and either axis order.
absl::StatusOr<Packet> ReadNpy(const std::string& path);

// Takes what TensorFromPacket does.
absl::Status WriteNpy(const Packet& packet, const std::string& path);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_TABLES_NPY_H_
