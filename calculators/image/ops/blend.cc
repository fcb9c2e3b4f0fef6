#include "weft/calculators/image/ops/blend.h"

#include <algorithm>

#include "absl/strings/substitute.h"

namespace weft::internal::image {
namespace {

// Declares `$0_here`: channel $1 of the input $0, stretched to the picture's size as by
// Filter::kLinear. That saves writing a large picture only to read it once.
constexpr char kStretch[] = R"(
float $0_here = $0(y, x, $1);
if ($0_size(0) != dst_size(0) || $0_size(1) != dst_size(1)) {
  float u = (float(x) + 0.5) * (float($0_size(1)) / float(dst_size(1))) - 0.5;
  float v = (float(y) + 0.5) * (float($0_size(0)) / float(dst_size(0))) - 0.5;
  int left = int(floor(u));
  int top = int(floor(v));
  u -= float(left);
  v -= float(top);
  $0_here = ($0(top, left, $1) * (1.0 - u) + $0(top, left + 1, $1) * u) * (1.0 - v) +
            ($0(top + 1, left, $1) * (1.0 - u) + $0(top + 1, left + 1, $1) * u) * v;
}
)";

constexpr char kMix[] = R"(
float share = (mask_is_bytes > 0.0 ? round(mask_here) : mask_here) * mask_scale + mask_bias;
share = share > 0.0 ? min(share, 1.0) : 0.0;
if (by_luma > 0.0) {
  share *= (src(y, x, 0) * red + src(y, x, 1) * green + src(y, x, 2) * blue) / 255.0;
}
dst = round(src(y, x, c) * (1.0 - share)) + round(round(other_here) * share);
)";

// Turn a mask's element into the other picture's share.
struct MaskTerms {
  float scale;
  float bias;
};

// The mask has the picture's size, and so has the other picture, unless that is one pixel.
absl::StatusOr<Image> BlendOnCpu(const Image& picture, const Blend& blend, MaskTerms terms,
                                 const Image& result) {
  const Image& mask = blend.mask;
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  WEFT_ASSIGN_OR_RETURN(const HostRows other_rows, HostRows::Of(blend.other));
  WEFT_ASSIGN_OR_RETURN(const HostRows mask_rows, HostRows::Of(mask));
  const int width = picture.width();
  const int channels = picture.channels();
  const bool is_flat = SizeOf(blend.other) != SizeOf(picture);
  return WriteBands(result, [&](const Band& band) {
    const ScratchPlanes own(width), other(width);
    std::vector<float> share = ScratchRow<float>(width);
    for (int c = 0; c < channels; ++c) std::fill_n(other.planes[c], width, other_rows[0][c]);
    for (int y = band.begin; y < band.end; ++y) {
      SplitRow(rows[y], channels, width, own.planes);
      if (!is_flat) SplitRow(other_rows[y], channels, width, other.planes);
      ConvertElements(mask.element_type(), mask_rows[y], ElementType::kFloat32, share.data(), width,
                      terms.scale, terms.bias);
      if (blend.by_luma) DimRow(own.planes, kRec601Luma, width, share.data());
      for (int c = 0; c < channels; ++c) {
        BlendRow(own.planes[c], other.planes[c], share.data(), width, own.planes[c]);
      }
      JoinRow(own.planes, channels, width, band[y]);
    }
  });
}

}  // namespace

Blender::Blender()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}, {"other"}, {"mask"}},
               .outputs = {{"dst"}},
               .parameters = {"mask_is_bytes", "mask_scale", "mask_bias", "by_luma", "red", "green",
                              "blue"},
               .body = absl::Substitute(kStretch, "mask", "0") +
                       absl::Substitute(kStretch, "other", "c") + kMix}) {}

absl::StatusOr<Image> Blender::Run(const Image& picture, Blend blend) {
  WEFT_RET_CHECK(picture.channels() >= 3 && blend.other.format() == picture.format());
  WEFT_ASSIGN_OR_RETURN(blend.mask, FitMask(picture, blend));
  const bool is_bytes = blend.mask.element_type() == ElementType::kUInt8;
  const float scale = is_bytes ? 1.0f / 255 : 1.0f;
  const MaskTerms terms = blend.invert_mask ? MaskTerms{-scale, 1} : MaskTerms{scale, 0};
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(picture.format(), picture.width(), picture.height()));
  if (picture.UsesGpu()) {
    return WriteByKernel(result, runner_,
                         {picture.tensor(), blend.other.tensor(), blend.mask.tensor()},
                         {{"mask_is_bytes", is_bytes ? 1.0f : 0.0f},
                          {"mask_scale", terms.scale},
                          {"mask_bias", terms.bias},
                          {"by_luma", blend.by_luma ? 1.0f : 0.0f},
                          {"red", kRec601Luma[0]},
                          {"green", kRec601Luma[1]},
                          {"blue", kRec601Luma[2]}});
  }
  WEFT_ASSIGN_OR_RETURN(blend.mask, resizer_.Run(blend.mask, SizeOf(picture), Filter::kLinear));
  if (SizeOf(blend.other) != Size{1, 1}) {
    WEFT_ASSIGN_OR_RETURN(blend.other, resizer_.Run(blend.other, SizeOf(picture), Filter::kLinear));
  }
  return BlendOnCpu(picture, blend, terms, result);
}

absl::StatusOr<Image> Blender::FitMask(const Image& picture, const Blend& blend) {
  Image mask = blend.mask;
  if (picture.UsesGpu() && !mask.UsesGpu()) {
    const Tensor& beside = picture.tensor();
    WEFT_ASSIGN_OR_RETURN(mask, WithHome(mask, PlacedLike(beside.home(), beside.element_type(),
                                                          mask.tensor().spec())));
  }
  if (mask.channels() > 1) {
    if (mask.element_type() != ElementType::kUInt8) {
      return InvalidArgument() << "a mask of floats must have one channel, not " << mask.channels();
    }
    const int source = std::min(blend.mask_channel, mask.channels() - 1);
    WEFT_ASSIGN_OR_RETURN(mask, mixer_.Run(mask, {PixelFormat::kGray, {source}}));
  }
  return mask;
}

}  // namespace weft::internal::image
