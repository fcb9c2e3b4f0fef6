#include "weft/calculators/image/ops/probability.h"

#include <algorithm>

namespace weft::internal::image {
namespace {

constexpr char kBody[] = R"(
float logit = src(y, x, int(channel));
if (src_size(2) == 2) logit -= src(y, x, 1 - int(channel));
dst = 1.0 / (1.0 + exp(clamp(-logit, -80.0, 80.0)));
)";

}  // namespace

ProbabilityFinder::ProbabilityFinder()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}},
               .outputs = {{"dst"}},
               .parameters = {"channel"},
               .body = kBody}) {}

absl::StatusOr<Image> ProbabilityFinder::Run(const Image& logits, int channel) {
  WEFT_RET_CHECK(logits.element_type() == ElementType::kFloat32 && channel < logits.channels());
  const int width = logits.width();
  WEFT_ASSIGN_OR_RETURN(const Image result, Image::Create(PixelFormat::kGray, width,
                                                          logits.height(), ElementType::kFloat32));
  if (logits.UsesGpu()) {
    return WriteByKernel(result, runner_, {logits.tensor()},
                         {{"channel", static_cast<float>(channel)}});
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(logits));
  return WriteBands(result, [&](const Band& band) {
    std::vector<float> row = ScratchRow<float>(width);
    for (int y = band.begin; y < band.end; ++y) {
      const auto* in = reinterpret_cast<const float*>(rows[y]);
      if (logits.channels() == 1) {
        std::copy_n(in, width, row.data());
      } else {
        for (int x = 0; x < width; ++x) row[x] = in[2 * x + channel] - in[2 * x + 1 - channel];
      }
      SigmoidRow(row.data(), width);
      std::copy_n(row.data(), width, reinterpret_cast<float*>(band[y]));
    }
  });
}

}  // namespace weft::internal::image
