#include "weft/calculators/image/ops/channels.h"

#include <algorithm>
#include <optional>

namespace weft::internal::image {
namespace {

constexpr char kChannelsBody[] = R"(
int source = int(c == 0 ? first : c == 1 ? second : c == 2 ? third : fourth);
int count = src_size(2);
if (source < 3) dst = src(y, x, count < 3 ? 0 : source);
if (source == 3) dst = count % 2 == 0 ? src(y, x, count - 1) : 255.0;
if (source == 4) {
  dst = src(y, x, 0);
  if (count >= 3) dst = dst * red + src(y, x, 1) * green + src(y, x, 2) * blue;
}
if (source == 5) dst = value;
if (source == 6) dst = mask(y, x, 0) * 255.0;
)";

// The first channel of one row, as bytes, in plane 0.
void ReadMaskRow(const Image& mask, const uint8_t* row, std::vector<uint8_t>& bytes,
                 const Planes& planes) {
  if (mask.element_type() == ElementType::kFloat32) {
    bytes.resize(static_cast<size_t>(mask.width()) * mask.channels());
    ConvertElements(mask.element_type(), row, ElementType::kUInt8, bytes.data(),
                    static_cast<int>(bytes.size()), 255);
    row = bytes.data();
  }
  SplitRow(row, mask.channels(), mask.width(), planes);
}

absl::StatusOr<Image> MixOnCpu(const Image& picture, const Channels& channels,
                               const Image& result) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  std::optional<HostRows> mask_rows;
  if (channels.mask) {
    WEFT_ASSIGN_OR_RETURN(mask_rows, HostRows::Of(channels.mask));
  }
  const int width = picture.width();
  const int count = picture.channels();
  const bool needs_luma = std::ranges::count(channels.sources, Channels::kLuma) > 0;
  return WriteBands(result, [&](const Band& band) {
    const ScratchPlanes split(width), mask(width);
    std::vector<uint8_t> luma = ScratchRow<uint8_t>(width), mask_bytes;
    std::vector<uint8_t> constant = ScratchRow(width, channels.constant);
    const Planes& own = split.planes;
    const Planes rgba = count < 3 ? Planes{own[0], own[0], own[0], own[1]} : own;
    uint8_t* const sources[] = {rgba[0],     rgba[1],         rgba[2],       rgba[3],
                                luma.data(), constant.data(), mask.planes[0]};
    Planes chosen;
    for (int c = 0; c < 4; ++c) chosen[c] = sources[channels.sources[c]];
    for (int y = band.begin; y < band.end; ++y) {
      SplitRow(rows[y], count, width, own);
      if (needs_luma) LumaRow(rgba, channels.luma, width, luma.data());
      if (mask_rows) ReadMaskRow(channels.mask, (*mask_rows)[y], mask_bytes, mask.planes);
      JoinRow(chosen, result.channels(), width, band[y]);
    }
  });
}

}  // namespace

ChannelMixer::ChannelMixer()
    : runner_(
          {.index = {"y", "x", "c"},
           .inputs = {{"src"}, {"mask", ElementKernel::Values::kNormalized}},
           .outputs = {{"dst"}},
           .parameters = {"first", "second", "third", "fourth", "red", "green", "blue", "value"},
           .body = kChannelsBody}) {}

absl::StatusOr<Image> ChannelMixer::Run(const Image& picture, const Channels& channels) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8);
  WEFT_RET_CHECK(!channels.mask || SizeOf(channels.mask) == SizeOf(picture));
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(channels.format, picture.width(), picture.height()));
  if (!picture.UsesGpu()) return MixOnCpu(picture, channels, result);
  const auto source = [&](int c) { return static_cast<float>(channels.sources[c]); };
  return WriteByKernel(result, runner_,
                       {picture.tensor(), (channels.mask ? channels.mask : picture).tensor()},
                       {{"first", source(0)},
                        {"second", source(1)},
                        {"third", source(2)},
                        {"fourth", source(3)},
                        {"red", channels.luma[0]},
                        {"green", channels.luma[1]},
                        {"blue", channels.luma[2]},
                        {"value", static_cast<float>(channels.constant)}});
}

}  // namespace weft::internal::image
