#include "weft/calculators/image/ops/warp.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::internal::image {
namespace {

// Every product is exact in a float, so this rounds as WarpRow's integers do.
constexpr char kBody[] = R"(
float far = 16777216.0;
float u = round(clamp(float(x) * m0 + (float(y) * m1 + m2), -far, far)) * unit;
float v = round(clamp(float(x) * m3 + (float(y) * m4 + m5), -far, far)) * unit;
float border = c == 0 ? red : c == 1 ? green : c == 2 ? blue : alpha;
float sum = 0.5;
for (int tap = 0; tap < 4; ++tap) {
  int column = int(floor(u)) + tap % 2;
  int row = int(floor(v)) + tap / 2;
  bool inside = column >= 0 && column < src_size(1) && row >= 0 && row < src_size(0);
  float value = inside || replicate > 0.0 ? src(row, column, c) : border;
  sum += value * (1.0 - abs(u - float(column))) * (1.0 - abs(v - float(row)));
}
dst = floor(sum) * scale + bias;
)";

absl::StatusOr<Image> WarpOnCpu(const Image& picture, const Warp& warp,
                                const std::array<float, 6>& m, const Image& result) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  const WarpLine line = {.pixels = rows[0],
                         .width = picture.width(),
                         .height = picture.height(),
                         .channels = picture.channels(),
                         .stride = rows.stride(),
                         .nearest = warp.nearest,
                         .replicate = !warp.border,
                         .border = std::bit_cast<int32_t>(warp.border.value_or(Warp::Color())),
                         .dx = m[0],
                         .dy = m[3]};
  const int width = result.width();
  const int channels = result.channels();
  const bool plain = warp.type == ElementType::kUInt8 && warp.scale == 1 && warp.bias == 0;
  // Where row y starts, in whole pixels across (1) or down (4).
  const auto whole = [&](int y, int axis) {
    return static_cast<int64_t>(std::clamp<double>(y * warp.matrix[axis] + warp.matrix[axis + 1],
                                                   -Image::kMaxSide, Image::kMaxSide));
  };
  return WriteBands(result, [&](const Band& band) {
    const ScratchPlanes scratch(width);
    std::vector<uint8_t> bytes(plain ? 0 : width * channels);
    WarpLine own = line;
    for (int y = band.begin; y < band.end; ++y) {
      own.x = static_cast<float>(y) * m[1] + m[2];
      own.y = static_cast<float>(y) * m[4] + m[5];
      own.next_line = (whole(y + 1, 4) - whole(y, 4)) * line.stride +
                      (whole(y + 1, 1) - whole(y, 1)) * line.channels;
      WarpRow(own, width, scratch.planes);
      JoinRow(scratch.planes, channels, width, plain ? band[y] : bytes.data());
      if (plain) continue;
      ConvertElements(ElementType::kUInt8, bytes.data(), warp.type, band[y], width * channels,
                      warp.scale, warp.bias);
    }
  });
}

}  // namespace

Warper::Warper()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}},
               .outputs = {{"dst"}},
               .parameters = {"m0", "m1", "m2", "m3", "m4", "m5", "unit", "replicate", "red",
                              "green", "blue", "alpha", "scale", "bias"},
               .body = kBody}) {}

absl::StatusOr<Image> Warper::Run(const Image& picture, const Warp& warp) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8);
  const float steps = warp.nearest ? 1 : WarpLine::kSteps;
  std::array<float, 6> m;
  for (size_t i = 0; i < m.size(); ++i) {
    if (!(std::abs(warp.matrix[i]) < 1e12)) {
      return InvalidArgument() << "the region's place, size or angle is not a usable number";
    }
    m[i] = static_cast<float>(warp.matrix[i] * steps);
  }
  const PixelFormat format =
      warp.drop_alpha && picture.channels() == 4 ? PixelFormat::kRgb : picture.format();
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(format, warp.size.width, warp.size.height, warp.type));
  if (!picture.UsesGpu()) return WarpOnCpu(picture, warp, m, result);
  const auto border = [&](int c) { return warp.border ? (*warp.border)[c] * 1.0f : 0.0f; };
  return WriteByKernel(result, runner_, {picture.tensor()},
                       {m[0], m[1], m[2], m[3], m[4], m[5], 1 / steps, warp.border ? 0.0f : 1.0f,
                        border(0), border(1), border(2), border(3), warp.scale, warp.bias});
}

}  // namespace weft::internal::image
