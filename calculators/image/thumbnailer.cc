#include "weft/calculators/image/thumbnailer.h"

#include <utility>
#include <vector>

#include "weft/formats/yuv.h"

namespace weft::internal::image {
namespace {

Warp SamplesOf(const Box& part, Size size) {
  const auto [across, down] = Thumbnail::GridOf(part, size);
  return {.size = {Thumbnail::kSamplesPerSide, Thumbnail::kSamplesPerSide},
          .matrix = {across.step, 0, across.first, 0, down.step, down.first},
          .sampling = Warp::kNearest};
}

}  // namespace

absl::Status Thumbnailer::Finish(CalculatorContext* cc, Image picture, std::span<const Box> parts,
                                 Rest rest) {
  // A picture that was uploaded is still on the host, where its samples need no round trip.
  if (const auto planes = YuvPlanesOf(picture)) {
    WEFT_ASSIGN_OR_RETURN(picture, WithHome(picture, planes->luma.home().With({})));
  } else if (!picture.UsesGpu() || picture.tensor().ready_on_cpu()) {
    std::vector<Thumbnail> thumbnails;
    for (const Box& part : parts) {
      WEFT_ASSIGN_OR_RETURN(thumbnails.emplace_back(), Thumbnail::Of(picture, part));
    }
    return rest(thumbnails);
  }
  std::vector<Image> grids;
  std::vector<Tensor> tensors;
  for (const Box& part : parts) {
    WEFT_ASSIGN_OR_RETURN(grids.emplace_back(),
                          warper_.Run(picture, SamplesOf(part, SizeOf(picture))));
    tensors.push_back(grids.back().tensor());
  }
  return readback_.Finish(cc, tensors, [grids, rest = std::move(rest)]() -> absl::Status {
    std::vector<Thumbnail> thumbnails;
    for (const Image& grid : grids) {
      WEFT_ASSIGN_OR_RETURN(thumbnails.emplace_back(), Thumbnail::OfSamples(grid));
    }
    return rest(thumbnails);
  });
}

}  // namespace weft::internal::image
