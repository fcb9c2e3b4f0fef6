#include "weft/formats/testing/tensors.h"

#include <algorithm>
#include <cstring>
#include <random>

namespace weft {

std::vector<uint8_t> RandomBytes(int64_t count, uint64_t seed) {
  std::minstd_rand random(seed + 1);
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes) byte = random() >> 8;
  return bytes;
}

Tensor TensorOf(const std::vector<uint8_t>& bytes) {
  Tensor tensor(ElementType::kUInt8, {std::ssize(bytes)});
  std::ranges::copy(bytes, tensor.GetCpuWriteView().buffer<uint8_t>());
  return tensor;
}

Tensor TensorOfRandomBytes(ElementType type, const Shape& shape) {
  Tensor tensor(type, shape);
  const auto view = tensor.GetCpuWriteView();
  std::mt19937_64 random(tensor.bytes());
  for (int64_t at = 0; at < tensor.bytes(); at += 8) {
    const uint64_t bits = random() & (type == ElementType::kBool ? 0x0101010101010101 : ~0ULL);
    std::memcpy(view.buffer<char>() + at, &bits, std::min<int64_t>(tensor.bytes() - at, 8));
  }
  return tensor;
}

Tensor OnlyAt(const Placement& placement, Tensor tensor) {
  const absl::Status status = tensor.Update<PlacementView>(placement).status();
  if (!status.ok()) throw StatusError(status);
  return tensor;
}

std::vector<uint8_t> ReadBytes(const Tensor& tensor) {
  const auto view = tensor.GetCpuReadView();
  return {view.buffer<uint8_t>(), view.buffer<uint8_t>() + tensor.bytes()};
}

}  // namespace weft
