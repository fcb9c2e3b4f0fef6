#include "weft/calculators/image/ops/light.h"

#include <array>
#include <cmath>
#include <vector>

namespace weft::internal::image {
namespace {

using enum ElementType;

constexpr char kToLinear[] = R"(
dst = src(y, x, c) / 255.0;
if (c < 3) dst = dst <= 0.04045 ? dst / 12.92 : pow((dst + 0.055) / 1.055, 2.4);
)";
constexpr char kToSrgb[] = R"(
dst = clamp(src(y, x, c), 0.0, 1.0);
if (c < 3) dst = dst <= 0.0031308 ? dst * 12.92 : 1.055 * pow(dst, 1.0 / 2.4) - 0.055;
dst *= 255.0;
)";

ElementKernel KernelOf(const char* body) {
  return {.index = {"y", "x", "c"}, .inputs = {{"src"}}, .outputs = {{"dst"}}, .body = body};
}

// The CPU looks both curves up, and so rounds light to 16 bits on the way back.
struct Curves {
  static constexpr int kBrightest = 65535;

  Curves() {
    for (int level = 0; level < 256; ++level) {
      const double v = level / 255.0;
      linear[level] = v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
    }
    for (int light = 0; light <= kBrightest; ++light) {
      const double v = 1.0 * light / kBrightest;
      srgb[light] =
          std::lround(255 * (v <= 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055));
    }
  }

  std::array<float, 256> linear;
  std::array<uint8_t, kBrightest + 1> srgb;
};

const Curves& TheCurves() {
  static const Curves curves;
  return curves;
}

}  // namespace

LightConverter::LightConverter() : to_linear_(KernelOf(kToLinear)), to_srgb_(KernelOf(kToSrgb)) {}

absl::StatusOr<Image> LightConverter::ToLinear(const Image& bytes) {
  WEFT_RET_CHECK(bytes.element_type() == kUInt8 && bytes.channels() != 2);
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(bytes.format(), bytes.width(), bytes.height(), kFloat32));
  if (bytes.UsesGpu()) return WriteByKernel(result, to_linear_, {bytes.tensor()}, {});
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(bytes));
  const Curves& curves = TheCurves();
  const int count = bytes.width() * bytes.channels();
  const bool has_alpha = bytes.channels() == 4;
  return WriteBands(result, [&](const Band& band) {
    for (int y = band.begin; y < band.end; ++y) {
      const uint8_t* const in = rows[y];
      auto* const out = reinterpret_cast<float*>(band[y]);
      for (int i = 0; i < count; ++i) out[i] = curves.linear[in[i]];
      for (int i = 3; has_alpha && i < count; i += 4) out[i] = in[i] / 255.0f;
    }
  });
}

absl::StatusOr<Image> LightConverter::ToSrgb(const Image& floats) {
  WEFT_RET_CHECK(floats.element_type() == kFloat32 && floats.channels() != 2);
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(floats.format(), floats.width(), floats.height()));
  if (floats.UsesGpu()) return WriteByKernel(result, to_srgb_, {floats.tensor()}, {});
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(floats));
  const Curves& curves = TheCurves();
  const int count = floats.width() * floats.channels();
  const bool has_alpha = floats.channels() == 4;
  return WriteBands(result, [&](const Band& band) {
    std::vector<uint16_t> light(count);
    for (int y = band.begin; y < band.end; ++y) {
      ConvertElements(kFloat32, rows[y], kUInt16, light.data(), count, Curves::kBrightest);
      uint8_t* const out = band[y];
      for (int i = 0; i < count; ++i) out[i] = curves.srgb[light[i]];
      for (int i = 3; has_alpha && i < count; i += 4) out[i] = (light[i] + 128) / 257;
    }
  });
}

}  // namespace weft::internal::image
