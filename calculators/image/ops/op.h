// What the image ops share. Each runs at its first picture's home: by rows on the CPU, or as one
// kernel on a GPU, for which it does not wait. An op keeps its compiled kernel, and is thread-safe.

#ifndef WEFT_CALCULATORS_IMAGE_OPS_OP_H_
#define WEFT_CALCULATORS_IMAGE_OPS_OP_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "weft/calculators/image/ops/rows.h"
#include "weft/formats/image.h"
#include "weft/gpu/element/element_runner.h"

namespace weft::internal::image {

struct Size {
  friend bool operator==(const Size&, const Size&) = default;

  int width = 0;
  int height = 0;
};

inline Size SizeOf(const Image& picture) { return {picture.width(), picture.height()}; }

// As Tensor::WithHome.
absl::StatusOr<Image> WithHome(const Image& picture, const Placement& home);

using Rgb = std::array<uint8_t, 3>;

inline Rgb ClampedRgb(int red, int green, int blue) {
  const auto byte = [](int value) { return static_cast<uint8_t>(std::clamp(value, 0, 255)); };
  return {byte(red), byte(green), byte(blue)};
}

inline constexpr std::array<float, 3> kRec601Luma = {0.299f, 0.587f, 0.114f};
inline constexpr std::array<float, 3> kRec709Luma = {0.2125f, 0.7154f, 0.0721f};

// A picture's rows in host memory, with whatever padding they have there.
class HostRows {
 public:
  static absl::StatusOr<HostRows> Of(const Image& picture);

  const uint8_t* operator[](int y) const { return view_.buffer<uint8_t>() + y * stride_; }
  int64_t stride() const { return stride_; }

 private:
  HostRows(HostView::Reader view, int64_t stride) : view_(std::move(view)), stride_(stride) {}

  HostView::Reader view_;
  int64_t stride_;
};

// Owns what its planes point to. They start as 255, which is an opaque alpha.
class ScratchPlanes {
 public:
  explicit ScratchPlanes(int width) : bytes_(4 * (width + kRowSlack), 255) {
    for (int c = 0; c < 4; ++c) planes[c] = &bytes_[c * (width + kRowSlack)];
  }

  Planes planes;

 private:
  std::vector<uint8_t> bytes_;
};

// The rows [begin, end) of a picture that is being written.
struct Band {
  uint8_t* operator[](int y) const { return pixels + y * stride; }

  int begin;
  int end;
  uint8_t* pixels;
  int64_t stride;
};

// Writes `result` on the host. A large one is shared among the graph's idle workers.
absl::StatusOr<Image> WriteBands(Image result, absl::FunctionRef<void(const Band&)> write);

// The value of the kernel's parameter of that name.
struct Argument {
  std::string_view name;
  float value;
};
// Enough for every op, so that passing them allocates nothing.
inline constexpr int kInlineArguments = 48;
using Arguments = absl::InlinedVector<Argument, kInlineArguments>;

// Writes `result` on the GPU where the first input is. Fails unless each of the kernel's parameters
// has one argument. Their order does not matter.
absl::StatusOr<Image> WriteByKernel(const Image& result, ElementRunner& runner,
                                    std::initializer_list<Tensor> inputs,
                                    const Arguments& arguments);
// The same, on the GPU where `like` is.
absl::StatusOr<Image> WriteByKernel(const Image& result, const Tensor& like, ElementRunner& runner,
                                    std::initializer_list<Tensor> inputs,
                                    const Arguments& arguments);

// Each element becomes float32(element) * scale + bias, as in Raster's cast.
void ConvertElements(ElementType from, const void* in, ElementType to, void* out, int count,
                     float scale = 1, float bias = 0);

}  // namespace weft::internal::image

#endif  // WEFT_CALCULATORS_IMAGE_OPS_OP_H_
