// The one buffer of a model's constants, each in the order in which its kernel reads it.

#ifndef WEFT_MODELS_GPU_WEIGHTS_H_
#define WEFT_MODELS_GPU_WEIGHTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/models/network/network.h"

namespace weft::internal::network {

class Weights {
 public:
  using Make = absl::FunctionRef<void(std::span<float>)>;  // It is given zeros.

  explicit Weights(int64_t most_bytes) : most_bytes_(most_bytes) {}

  // Returns where the table starts, in float4s. Past the limit, tables are only counted.
  int64_t Append(ValueId owner, int64_t vectors, Make make) {
    constexpr int64_t kAlignment = 8;  // A cache line.
    const int64_t start = starts_[owner] = vectors_;
    vectors_ += DivideUp(vectors, kAlignment) * kAlignment;
    if (fits()) {
      floats_.resize(4 * vectors_);
      make(std::span(floats_).subspan(4 * start, 4 * vectors));
    }
    return start;
  }

  // Where the owner's latest table starts.
  std::optional<int64_t> Find(ValueId owner) const {
    return starts_.contains(owner) ? std::optional(starts_.at(owner)) : std::nullopt;
  }

  bool fits() const { return vectors_ <= most_bytes_ / 16; }
  std::vector<float> Release() && { return std::move(floats_); }

 private:
  const int64_t most_bytes_;
  int64_t vectors_ = 0;
  std::map<ValueId, int64_t> starts_;
  std::vector<float> floats_;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_WEIGHTS_H_
