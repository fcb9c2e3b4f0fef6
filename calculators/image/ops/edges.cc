#include "weft/calculators/image/ops/edges.h"

#include <algorithm>

namespace weft::internal::image {
namespace {

constexpr char kEdgesBody[] = R"(
float falling = src(y + 1, x + 1, 0) - src(y - 1, x - 1, 0);
float rising = src(y - 1, x + 1, 0) - src(y + 1, x - 1, 0);
float across = falling + rising + 2.0 * (src(y, x + 1, 0) - src(y, x - 1, 0));
float down = falling - rising + 2.0 * (src(y + 1, x, 0) - src(y - 1, x, 0));
dst = c == 3 ? 255.0 : sqrt(across * across + down * down);
)";

absl::StatusOr<Image> FindOnCpu(const Image& picture, const Image& result) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  const int width = picture.width();
  return WriteBands(result, [&](const Band& band) {
    const ScratchPlanes ring(width + 2), unused(width), out(width);
    const auto slot = [&](int y) { return ring.planes[(y + 3) % 3]; };
    const auto load = [&](int y) {
      uint8_t* const red = slot(y) + 1;
      SplitRow(rows[std::clamp(y, 0, picture.height() - 1)], picture.channels(), width,
               {red, unused.planes[1], unused.planes[2], unused.planes[3]});
      red[-1] = red[0];
      red[width] = red[width - 1];
    };
    uint8_t* const gray = out.planes[0];
    load(band.begin - 1);
    load(band.begin);
    for (int y = band.begin; y < band.end; ++y) {
      load(y + 1);
      SobelRow(slot(y - 1), slot(y), slot(y + 1), width, gray);
      JoinRow({gray, gray, gray, out.planes[3]}, picture.channels(), width, band[y]);
    }
  });
}

}  // namespace

EdgeFinder::EdgeFinder()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}},
               .outputs = {{"dst"}},
               .body = kEdgesBody}) {}

absl::StatusOr<Image> EdgeFinder::Run(const Image& picture) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8);
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(picture.format(), picture.width(), picture.height()));
  if (!picture.UsesGpu()) return FindOnCpu(picture, result);
  return WriteByKernel(result, runner_, {picture.tensor()}, {});
}

}  // namespace weft::internal::image
