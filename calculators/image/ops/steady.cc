#include "weft/calculators/image/ops/steady.h"

namespace weft::internal::image {
namespace {

// See SteadyRow.
constexpr char kSteadyBody[] = R"(
float now = mask(y, x, 0);
float t = (now - 0.5) * (now - 0.5);
float certainty = t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5))));
dst = now + (previous(y, x, 0) - now) * ((1.0 - min(certainty, 1.0)) * ratio);
)";

}  // namespace

MaskSteadier::MaskSteadier()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"mask"}, {"previous"}},
               .outputs = {{"dst"}},
               .parameters = {"ratio", "c1", "c2", "c3", "c4", "c5"},
               .body = kSteadyBody}) {}

absl::StatusOr<Image> MaskSteadier::Run(const Image& mask, const Image& previous, float ratio) {
  WEFT_RET_CHECK(SizeOf(mask) == SizeOf(previous));
  for (const Image* one : {&mask, &previous}) {
    if (one->element_type() == ElementType::kFloat32 && one->channels() == 1) continue;
    return InvalidArgument() << "a mask must be one channel of float32, not " << one->channels()
                             << " of " << one->element_type();
  }
  WEFT_ASSIGN_OR_RETURN(const Image result, Image::Create(mask.format(), mask.width(),
                                                          mask.height(), ElementType::kFloat32));
  if (mask.UsesGpu()) {
    const auto [c1, c2, c3, c4, c5] = kCertainty;
    return WriteByKernel(
        result, runner_, {mask.tensor(), previous.tensor()},
        {{"ratio", ratio}, {"c1", c1}, {"c2", c2}, {"c3", c3}, {"c4", c4}, {"c5", c5}});
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(mask));
  WEFT_ASSIGN_OR_RETURN(const HostRows previous_rows, HostRows::Of(previous));
  return WriteBands(result, [&](const Band& band) {
    for (int y = band.begin; y < band.end; ++y) {
      SteadyRow(reinterpret_cast<const float*>(rows[y]),
                reinterpret_cast<const float*>(previous_rows[y]), ratio, mask.width(),
                reinterpret_cast<float*>(band[y]));
    }
  });
}

}  // namespace weft::internal::image
