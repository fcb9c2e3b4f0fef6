#include "weft/gpu/storage/yuv_kernel.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/gpu/kernel/kernel.h"

namespace weft::internal {
namespace {

constexpr int kPixelsPerItem = 4;  // They fill three words.

constexpr char kPixelFunction[] = R"(
uint pixel_at(WEFT_SCOPE, uint index) {
  index = min(index, pixels - 1u);
  uint y = index / width, x = index - y * width;
  uint at = (chroma_top + y / 2u) * chroma_pitch + x / 2u * chroma_step;
  int luma = to_int(lumas_read8(y * luma_pitch + x));
  int cb = to_int(cbs_read8(at + cb_left)), cr = to_int(crs_read8(at + cr_left));
  int dark = to_int(luma_black), scale = to_int(luma_gain);
  return level(luma, cb, cr, dark, scale, 0, to_int(red_by_cr)) |
         level(luma, cb, cr, dark, scale, -to_int(green_less_cb), -to_int(green_less_cr)) << 8 |
         level(luma, cb, cr, dark, scale, to_int(blue_by_cb), 0) << 16;
}
)";

constexpr char kConvertBody[] = R"(
uint item = group_index * items_per_group + local_index, first = 4u * item;
if (first < pixels) {
  uint a = pixel_at(WEFT_IN_SCOPE, first), b = pixel_at(WEFT_IN_SCOPE, first + 1u);
  uint c = pixel_at(WEFT_IN_SCOPE, first + 2u), d = pixel_at(WEFT_IN_SCOPE, first + 3u);
  rgb_write32(3u * item, a | b << 24);
  if (first + 1u < pixels) rgb_write32(3u * item + 1u, b >> 8 | c << 16);
  if (first + 2u < pixels) rgb_write32(3u * item + 2u, c >> 16 | d << 8);
}
)";

Kernel YuvKernel() {
  Kernel kernel = {
      .objects = {{"lumas", Access::kRead, {8}},
                  {"cbs", Access::kRead, {8}},
                  {"crs", Access::kRead, {8}},
                  {"rgb", Access::kWrite, {32}}},
      .parameters = {"width", "pixels", "luma_pitch", "chroma_pitch", "chroma_top", "cb_left",
                     "cr_left", "chroma_step", "luma_black", "luma_gain", "red_by_cr",
                     "green_less_cb", "green_less_cr", "blue_by_cb"},
      .functions = absl::StrCat(
          "uint level(int luma, int cb, int cr, int black, int gain, int by_cb, int by_cr) {\n"
          "  return to_uint(",
          kYuvLevelText, ");\n}", kPixelFunction),
      .body = kConvertBody};
  kernel.constants = {{"items_per_group", kernel.group_size}};
  return kernel;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Buffer>> ConvertYuv(YuvAllocation& yuv, Storages& storages) {
  Device& device = *storages.device();
  const Kernel kernel = YuvKernel();
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<const Program> program, Compile(kernel, device));
  const Placement dense = storages.At(GpuMemory::kBuffer);
  WEFT_ASSIGN_OR_RETURN(const YuvSheets sheets, yuv.SheetsFor(dense));
  const YuvPlanes& planes = yuv.planes();
  const int64_t pixels = planes.luma.bytes();
  Launch launch = {
      .program = program.get(),
      .groups = static_cast<uint32_t>(DivideUp(pixels, kPixelsPerItem * kernel.group_size))};
  const YuvWeights weights = WeightsOf(planes.colors);
  for (const int64_t value : std::initializer_list<int64_t>{
           planes.luma.shape().dims[1], pixels, sheets.luma.shape().dims[1],
           sheets.cb.shape().dims[1], sheets.chroma_top, sheets.cb_left, sheets.cr_left,
           sheets.chroma_step, weights.black, weights.gain, weights.by_cr[0], -weights.by_cb[1],
           -weights.by_cr[1], weights.by_cb[2]}) {
    launch.parameters.push_back(value);
  }
  std::vector<Lease> leases;
  for (const Tensor* sheet : {&sheets.luma, &sheets.cb, &sheets.cr}) {
    WEFT_ASSIGN_OR_RETURN(Lease lease, sheet->Read<PlacementView>(dense));
    const DeviceAllocation& memory = MemoryOf(leases.emplace_back(std::move(lease)));
    WEFT_ASSIGN_OR_RETURN(const Surface surface, storages.SurfaceOf(memory));
    launch.bindings.push_back(surface.binding(Access::kRead));
  }
  WEFT_ASSIGN_OR_RETURN(Surface rgb, device.TakeSurface(3 * pixels, std::nullopt));
  launch.bindings.push_back(rgb.binding(Access::kWrite));
  WEFT_RETURN_IF_ERROR(device.Dispatch({&launch, 1}));
  return std::move(rgb.buffer);
}

}  // namespace weft::internal
