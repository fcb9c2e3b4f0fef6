#include "weft/calculators/image/ops/resize.h"

#include <vector>

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu.h"

namespace weft::internal::image {
namespace {

TEST(ResizerTest, TheLongestSideShrinksToOnePixelOnEveryBackEnd) {
  constexpr int64_t kSide = 32768;
  // Dark in its first half, so that a loop which stops early gets the mean wrong.
  std::vector<uint8_t> pixels(kSide * 4, 200);
  std::fill_n(pixels.begin(), pixels.size() / 2, 40);
  for (const GpuApi api : {GpuApi::kNone, GpuApi::kGl, GpuApi::kCl}) {
    const auto gpu = ValueOrThrow(Gpu::Create({.api = api}));
    Resizer resizer;
    for (const Shape& shape : {Shape{kSide, 1, 4}, Shape{1, kSide, 4}}) {
      const Tensor line = ValueOrThrow(TensorOf(pixels).Reshape(shape));
      const Image picture = ValueOrThrow(
          Image::FromTensor(ValueOrThrow(line.WithHome(ValueOrThrow(gpu->GetPlacement())))));
      WEFT_ASSERT_OK_AND_ASSIGN(const Image mean, resizer.Run(picture, {1, 1}, Filter::kArea));
      EXPECT_EQ(ReadBytes(mean.tensor()), std::vector<uint8_t>(4, 120)) << api << " " << shape;
    }
  }
}

}  // namespace
}  // namespace weft::internal::image
