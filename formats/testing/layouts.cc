#include "weft/formats/testing/layouts.h"

#include <numeric>
#include <ostream>

#include "weft/formats/raster/element.h"
#include "weft/formats/shapes/sizes.h"

namespace weft {
namespace {

using enum Layout::Kind;

// Counted in texels.
int64_t TexelOf(const LayoutCase& test, int64_t n, int64_t s, int64_t h, int64_t w) {
  const int64_t slices = (test.c + 3) / 4;
  const Layout& layout = test.layout;
  if (layout.kind == kPhwc4) return ((n * slices + s) * test.h + h) * test.w + w;
  if (layout.kind == kNc4hw4) return ((s * test.n + n) * test.h + h) * test.w + w;
  if (layout.kind == kAligned) return (n * test.h + h) * test.width + w * slices + s;
  if (layout.kind == kLinearized) return ((n * test.h + h) * test.w + w) * slices + s;
  const int64_t tiles = layout.tile_x * layout.tile_y;
  const int64_t texture = n * test.textures / test.n + s / tiles;
  const int64_t x = s % tiles % layout.tile_x * test.w + w;
  const int64_t y = s % tiles / layout.tile_x * test.h + h;
  return (texture * test.height + y) * test.width + x;
}

}  // namespace

Tensor LayoutCase::MakeTensor() const {
  Tensor tensor(ElementType::kFloat32,
                layout.axes == Layout::Axes::kNchw ? Shape{n, c, h, w} : Shape{n, h, w, c});
  const auto view = tensor.GetCpuWriteView();
  std::iota(view.elements<float>().begin(), view.elements<float>().end(), 1.0F);
  return tensor;
}

std::vector<float> LayoutCase::ExpectedLanes() const {
  std::vector<float> lanes(textures * width * height * 4);
  const bool planar = layout.axes == Layout::Axes::kNchw;
  for (int64_t i = 0; i < n * c * h * w; ++i) {
    const int64_t channel = planar ? i / (h * w) % c : i % c;
    const int64_t pixel = planar ? i % (h * w) : i / c % (h * w);
    const int64_t texel = TexelOf(*this, i / (c * h * w), channel / 4, pixel / w, pixel % w);
    lanes.at(texel * 4 + channel % 4) = i + 1;
  }
  return lanes;
}

std::vector<LayoutCase> LayoutCases() {
  const LayoutCase plain[] = {
      {2, 5, 2, 3, {kPhwc4}, 1, 3, 8},
      {2, 5, 2, 3, {kNc4hw4}, 1, 3, 8},
      {2, 5, 2, 3, {kAligned}, 1, 6, 4},
      {2, 5, 2, 3, {kLinearized}, 1, 4, 6},
      {1, 3, 5, 7, {kLinearized}, 1, 4, 9},
      {1, 1, 5, 7, {kAligned}, 1, 7, 5},
      {3, 8, 4, 5, {kNc4hw4}, 1, 5, 24},
      {2, 5, 2, 3, {.kind = kTiled, .tile_x = 2}, 2, 6, 2},
      {2, 27, 3, 5, {.kind = kTiled, .tile_x = 3, .tile_y = 2}, 4, 15, 6},
  };
  std::vector<LayoutCase> cases;
  for (LayoutCase test : plain) {
    for (const Layout::Axes axes : {Layout::Axes::kNhwc, Layout::Axes::kNchw}) {
      for (const bool half : {false, true}) {
        test.layout.axes = axes;
        test.layout.half_precision = half;
        cases.push_back(test);
      }
    }
  }
  return cases;
}

std::ostream& operator<<(std::ostream& out, const LayoutCase& test) {
  return out << test.layout.kind << " of " << test.MakeTensor().shape()
             << (test.layout.axes == Layout::Axes::kNchw ? " NCHW" : " NHWC")
             << (test.layout.half_precision ? " in half precision" : "");
}

std::vector<float> ToFloats(std::span<const std::byte> bytes, ElementType type) {
  std::vector<float> floats(internal::ElementsIn(std::ssize(bytes), type));
  internal::raster::ConvertElements(type, bytes.data(), ElementType::kFloat32, floats.data(),
                                    std::ssize(floats));
  return floats;
}

}  // namespace weft
