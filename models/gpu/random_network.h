// Small networks of seeded random shapes, for tests.

#ifndef WEFT_MODELS_GPU_RANDOM_NETWORK_H_
#define WEFT_MODELS_GPU_RANDOM_NETWORK_H_

#include <random>
#include <vector>

#include "weft/models/network/network.h"

namespace weft::internal::network {

// Each method adds to `network`, and throws if it cannot.
class RandomNetwork {
 public:
  explicit RandomNetwork(uint32_t seed) : random_(seed) {}

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  std::vector<float> Floats(int64_t count, float least = -1, float most = 1);
  // [N, H, W, C]. Half of them have whole slices.
  Extents Picture();
  Extents AnyExtents();

  ValueId Input(const Extents& extents);
  ValueId Constant(const Extents& extents, float least = -1, float most = 1);
  ValueId Add(Operation operation, std::vector<ValueId> inputs);
  ValueId Apply(Function function, std::vector<ValueId> inputs);
  void Output(ValueId value);

  // The same elements, but with NaN in the lanes that are spare on a GPU.
  ValueId Poisoned(ValueId x);
  ValueId Convolve(ValueId x, int64_t outputs, const Window& window = {}, int64_t groups = 1);

  // These choose their own attributes. The first five take a picture.
  ValueId FullConv(ValueId x);
  ValueId DepthwiseConv(ValueId x);
  ValueId GroupedConv(ValueId x);
  ValueId AnyPool(ValueId x);  // But for kArgMax, which magnifies rounding.
  ValueId AnyResize(ValueId x);
  ValueId AnyReduce(ValueId x);
  ValueId AnyReshape(ValueId x);
  ValueId AnyTranspose(ValueId x);
  ValueId AnyGather(ValueId x);
  ValueId AnyPad(ValueId x);
  ValueId AnyConcat(ValueId x);
  ValueId AnyMap(ValueId x);  // With other values, or constants, that fit it.

  Window WindowFor(ValueId x);

  Network network;

 private:
  Extents ExtentsOf(ValueId x) const { return network[x].extents; }
  // Half the time it is the last, which is the hard one.
  int AxisOf(ValueId x);

  std::mt19937 random_;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_RANDOM_NETWORK_H_
