#include "weft/calculators/image/ops/warp.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

namespace weft::internal::image {
namespace {

// With bytes and a reach of 1, every product is exact in a float, so this rounds as WarpRow does.
constexpr char kBody[] = R"(
float far = 16777216.0;
float u = round(clamp(float(x) * m0 + (float(y) * m1 + m2), -far, far)) * unit;
float v = round(clamp(float(x) * m3 + (float(y) * m4 + m5), -far, far)) * unit;
float border = c == 0 ? red : c == 1 ? green : c == 2 ? blue : alpha;
float sum = 0.0;
for (int tap = 0; tap < 4 * reach * reach; ++tap) {
  int column = int(floor(u)) + tap % (2 * reach) + 1 - reach;
  int row = int(floor(v)) + tap / (2 * reach) + 1 - reach;
  bool inside = column >= 0 && column < src_size(1) && row >= 0 && row < src_size(0);
  float value = inside || replicate > 0.0 ? src(row, column, c) : border;
  for (int axis = 0; axis < 2; ++axis) {
    float d = abs(axis == 0 ? u - float(column) : v - float(row));
    value *= reach == 1 ? 1.0 - d
           : d <= 1.0 ? (1.25 * d - 2.25) * d * d + 1.0 : ((3.75 - 0.75 * d) * d - 6.0) * d + 3.0;
  }
  sum += value;
}
dst = (bytes > 0.0 ? floor(sum + 0.5) : sum) * scale + bias;
)";

// `reach` is how many pixels count on each side of a position.
ElementKernel WarpKernel(int reach) {
  return {.index = {"y", "x", "c"},
          .inputs = {{"src"}},
          .outputs = {{"dst"}},
          .parameters = {"m0", "m1", "m2", "m3", "m4", "m5", "unit", "replicate", "red", "green",
                         "blue", "alpha", "bytes", "scale", "bias"},
          .body = "int reach = " + std::to_string(reach) + ";" + kBody};
}

// The map from the result's pixels to the picture's, in WarpLine's units.
using Steps = std::array<float, 6>;

// All but where the line starts.
WarpLine LineFor(const Image& picture, const HostRows& rows, const Warp& warp, const Steps& m) {
  return {.pixels = rows[0],
          .width = picture.width(),
          .height = picture.height(),
          .channels = picture.channels() * static_cast<int>(ElementSize(picture.element_type())),
          .stride = rows.stride(),
          .nearest = warp.sampling == Warp::kNearest,
          .replicate = !warp.border,
          .border = std::bit_cast<int32_t>(warp.border.value_or(Warp::Color())),
          .dx = m[0],
          .dy = m[3]};
}

WarpLine AtRow(WarpLine line, const Steps& m, int y) {
  line.x = static_cast<float>(y) * m[1] + m[2];
  line.y = static_cast<float>(y) * m[4] + m[5];
  return line;
}

// The pixels that count along one axis, with their weights.
struct Taps {
  Taps(float steps, Warp::Sampling sampling) : count(1 << sampling) {
    const float at = std::nearbyint(std::clamp(steps, -0x1p24f, 0x1p24f)) /
                     (sampling == Warp::kNearest ? 1 : WarpLine::kSteps);
    first = static_cast<int>(std::floor(at)) - (sampling == Warp::kCubic ? 1 : 0);
    for (int i = 0; i < count; ++i) {
      const float d = std::abs(at - static_cast<float>(first + i));
      weight[i] = sampling != Warp::kCubic ? 1 - d
                  : d <= 1                 ? (1.25f * d - 2.25f) * d * d + 1
                                           : ((3.75f - 0.75f * d) * d - 6) * d + 3;
    }
  }

  int count, first;
  float weight[4];
};

// One pixel at a time, for what no row function does.
template <typename T>
void WarpAnyRow(const WarpLine& line, const Warp& warp, int channels, std::span<float> out) {
  std::ranges::fill(out, 0);
  for (int x = 0; x < warp.size.width; ++x) {
    const Taps across(x * line.dx + line.x, warp.sampling),
        down(x * line.dy + line.y, warp.sampling);
    for (int tap = 0; tap < across.count * down.count; ++tap) {
      const int i = tap % across.count, column = std::clamp(across.first + i, 0, line.width - 1);
      const int j = tap / across.count, row = std::clamp(down.first + j, 0, line.height - 1);
      const bool is_border = warp.border && (column != across.first + i || row != down.first + j);
      const T* const pixel =
          reinterpret_cast<const T*>(line.pixels + row * line.stride) + column * channels;
      for (int c = 0; c < channels; ++c) {
        out[x * channels + c] +=
            (is_border ? (*warp.border)[c] : pixel[c]) * across.weight[i] * down.weight[j];
      }
    }
  }
}

absl::StatusOr<Image> WarpInFloats(const WarpLine& line, const Warp& warp, const Steps& m,
                                   const Image& result) {
  const bool is_bytes = result.element_type() == ElementType::kUInt8;
  const int channels = result.channels(), count = result.width() * channels;
  const bool is_mask =
      !is_bytes && channels == 1 && warp.sampling == Warp::kLinear && line.border == 0;
  return WriteBands(result, [&](const Band& band) {
    std::vector<float> row(is_mask ? 0 : count);
    for (int y = band.begin; y < band.end; ++y) {
      if (is_mask) {
        WarpFloatRow(AtRow(line, m, y), count, reinterpret_cast<float*>(band[y]));
        continue;
      }
      (is_bytes ? WarpAnyRow<uint8_t> : WarpAnyRow<float>)(AtRow(line, m, y), warp, channels, row);
      ConvertElements(ElementType::kFloat32, row.data(), result.element_type(), band[y], count);
    }
  });
}

absl::StatusOr<Image> WarpBytes(const WarpLine& line, const Warp& warp, const Steps& m,
                                const Image& result) {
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
    for (int y = band.begin; y < band.end; ++y) {
      WarpLine own = AtRow(line, m, y);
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

Warper::Warper() : runner_(WarpKernel(1)), cubic_runner_(WarpKernel(2)) {}

absl::StatusOr<Image> Warper::Run(const Image& picture, const Warp& warp) {
  const bool is_bytes = picture.element_type() == ElementType::kUInt8;
  WEFT_RET_CHECK(is_bytes || picture.element_type() == ElementType::kFloat32);
  const float steps = warp.sampling == Warp::kNearest ? 1 : WarpLine::kSteps;
  Steps m;
  for (size_t i = 0; i < m.size(); ++i) {
    if (!(std::abs(warp.matrix[i]) < 1e12)) {
      return InvalidArgument() << "the region's place, size or angle is not a usable number";
    }
    m[i] = static_cast<float>(warp.matrix[i] * steps);
  }
  const PixelFormat format =
      warp.drop_alpha && picture.channels() == 4 ? PixelFormat::kRgb : picture.format();
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(format, warp.size.width, warp.size.height,
                                      is_bytes ? warp.type : ElementType::kFloat32));
  const bool is_cubic = warp.sampling == Warp::kCubic;
  if (!picture.UsesGpu()) {
    WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
    return (is_bytes && !is_cubic ? WarpBytes : WarpInFloats)(LineFor(picture, rows, warp, m), warp,
                                                              m, result);
  }
  const auto border = [&](int c) { return warp.border ? (*warp.border)[c] * 1.0f : 0.0f; };
  return WriteByKernel(
      result, is_cubic ? cubic_runner_ : runner_, {picture.tensor()},
      {m[0], m[1], m[2], m[3], m[4], m[5], 1 / steps, warp.border ? 0.0f : 1.0f, border(0),
       border(1), border(2), border(3), is_bytes ? 1.0f : 0.0f, warp.scale, warp.bias});
}

}  // namespace weft::internal::image
