// Numbers as model files store them: little-endian, and at any alignment.

#ifndef WEFT_MODELS_NETWORK_STORED_NUMBERS_H_
#define WEFT_MODELS_NETWORK_STORED_NUMBERS_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "weft/models/network/draft.h"

namespace weft::internal::network {

struct Float16 {
  explicit operator float() const {
    const uint32_t sign = (bits & 0x8000u) << 16, magnitude = (bits & 0x7fffu) << 13;
    if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<float>(sign | 0x7f800000 | magnitude);
    if ((bits & 0x7c00) != 0) return std::bit_cast<float>(sign | (magnitude + (112 << 23)));
    return static_cast<float>(bits & 0x3ff) * (sign != 0 ? -0x1p-24f : 0x1p-24f);
  }

  uint16_t bits;
};

// The first `count` of `bytes`, which must have so many.
template <typename Result, typename Stored>
std::vector<Result> StoredNumbers(std::string_view bytes, int64_t count) {
  static_assert(std::endian::native == std::endian::little);
  Require(count <= static_cast<int64_t>(bytes.size() / sizeof(Stored)),
          "a tensor is larger than its weights");
  std::vector<Result> numbers(count);
  for (int64_t i = 0; i < count; ++i) {
    Stored number;
    std::memcpy(&number, bytes.data() + i * sizeof(Stored), sizeof(Stored));
    numbers[i] = static_cast<Result>(number);  // NOLINT(bugprone-signed-char-misuse)
  }
  return numbers;
}

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_NETWORK_STORED_NUMBERS_H_
