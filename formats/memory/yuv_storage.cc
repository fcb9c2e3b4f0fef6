#include "weft/formats/memory/yuv_storage.h"

#include <algorithm>
#include <cmath>

#include "weft/formats/memory/luma_shares.h"
#include "weft/formats/raster/cpu_kernels.h"
#include "weft/framework/threads/workers.h"

namespace weft::internal {
namespace {

class YuvStorage final : public Storage {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  std::string_view name() const override { return "YUV"; }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    const YuvPlanes& planes = static_cast<const YuvAllocation&>(*source.allocation).planes();
    WEFT_ASSIGN_OR_RETURN(const HostYuv host, HostYuv::Of(planes));
    WEFT_ASSIGN_OR_RETURN(const auto made, Placement::Host().storage->Allocate(spec, Layout()));
    auto pixels = std::static_pointer_cast<HostAllocation>(made);
    const int64_t height = planes.luma.shape().dims[0], width = planes.luma.shape().dims[1];
    for (int y = 0; y < height; ++y) {
      YuvRowToRgb(host.rows(), y, static_cast<int>(width),
                  reinterpret_cast<uint8_t*>(pixels->data()) + 3 * width * y);
    }
    return pixels;
  }

  Made Allocate(const TensorSpec& /*spec*/, const Layout& /*layout*/) override { return Refusal(); }
  Made Upload(const TensorSpec& /*spec*/, const HostAllocation& /*source*/,
              const Layout& /*layout*/) override {
    return Refusal();
  }
  Made Copy(const TensorSpec& /*spec*/, const Replica& /*source*/,
            const Layout& /*layout*/) override {
    return Refusal();
  }

 private:
  static absl::Status Refusal() { return Unimplemented() << "a tensor cannot be written as YUV"; }
};

// For the GPU to read, so the target stays out of the caches.
void CopyPlane(const YuvRows::Plane& plane, int64_t height, int64_t width, uint8_t* target,
               int64_t target_stride) {
  constexpr int64_t kLeastBandBytes = 1 << 19, kMostBands = 4;
  const int64_t bands = std::clamp<int64_t>(height * width / kLeastBandBytes, 1, kMostBands);
  const bool is_dense = plane.stride == width && target_stride == width;
  ParallelFor(bands, [&](int64_t band) {
    const int64_t first = height * band / bands, end = height * (band + 1) / bands;
    const int64_t rows_at_once = is_dense ? end - first : 1;
    for (int64_t y = first; y < end; y += rows_at_once) {
      raster::CopyPastCache(reinterpret_cast<const std::byte*>(plane[y]),
                            reinterpret_cast<std::byte*>(target + y * target_stride),
                            rows_at_once * width);
    }
  });
}

// The luma above the chroma. I420's two planes lie side by side. Luma of an odd width leaves a
// column unwritten.
absl::StatusOr<Tensor> JoinPlanes(const YuvPlanes& planes, const Placement& destination) {
  const Dims &luma = planes.luma.shape().dims, &chroma = planes.cb().shape().dims;
  const int64_t width = 2 * chroma[1];
  WEFT_ASSIGN_OR_RETURN(const HostYuv host, HostYuv::Of(planes));
  WEFT_ASSIGN_OR_RETURN(Tensor joined, Tensor::CreateFor(destination, ElementType::kUInt8,
                                                         {luma[0] + chroma[0], width}));
  WEFT_ASSIGN_OR_RETURN(const auto view, joined.Write<HostView>());
  const YuvRows& rows = host.rows();
  uint8_t* const top = view.buffer<uint8_t>();
  uint8_t* const below = top + luma[0] * width;
  CopyPlane(rows.luma, luma[0], luma[1], top, width);
  if (planes.format == YuvFormat::kI420) {
    CopyPlane(rows.cb, chroma[0], chroma[1], below, width);
    CopyPlane(rows.cr, chroma[0], chroma[1], below + chroma[1], width);
  } else {
    CopyPlane(rows.cb[0] < rows.cr[0] ? rows.cb : rows.cr, chroma[0], width, below, width);
  }
  return joined;
}

absl::StatusOr<Tensor> AsRows(const Tensor& plane) {
  const int64_t rows = plane.shape().dims[0];
  return plane.Reshape({rows, plane.bytes() / rows});
}

}  // namespace

std::shared_ptr<YuvAllocation> YuvAllocation::Of(const Tensor& tensor) {
  if (!IsHeldAsYuv(tensor)) return nullptr;
  const absl::StatusOr<Lease> lease = tensor.Read<PlacementView>(YuvPlacement());
  if (!lease.ok()) return nullptr;
  auto& yuv = static_cast<YuvAllocation&>(lease->allocation());
  const Dims& luma = yuv.planes_.luma.shape().dims;
  return tensor.shape() == Shape{luma[0], luma[1], 3} ? yuv.shared_from_this() : nullptr;
}

absl::StatusOr<YuvSheets> YuvAllocation::SheetsFor(const Placement& gpu) {
  YuvSheets sheets = {.cb_left = planes_.cb_channel(),
                      .cr_left = planes_.cr_channel(),
                      .chroma_step = planes_.cb().shape().dims[2]};
  if (!planes_.luma.home().on_host()) {
    WEFT_ASSIGN_OR_RETURN(sheets.luma, AsRows(planes_.luma));
    WEFT_ASSIGN_OR_RETURN(sheets.cb, AsRows(planes_.cb()));
    WEFT_ASSIGN_OR_RETURN(sheets.cr, AsRows(planes_.cr()));
    return sheets;
  }
  std::call_once(joining_, [&] { joined_ = JoinPlanes(planes_, gpu); });
  WEFT_RETURN_IF_ERROR(joined_.status());
  sheets.luma = sheets.cb = sheets.cr = *joined_;
  sheets.chroma_top = planes_.luma.shape().dims[0];
  if (planes_.format == YuvFormat::kI420) sheets.cr_left = planes_.cb().shape().dims[1];
  return sheets;
}

const Placement& YuvPlacement() {
  // As Placement::Host().
  static const auto* const placement =
      new Placement{.storage = {std::shared_ptr<Storage>(), new YuvStorage()}};
  return *placement;
}

YuvWeights WeightsOf(YuvColors colors) {
  using enum YuvColors;
  const bool is_601 = colors == kBt601Limited || colors == kBt601Full;
  const bool is_full = colors == kBt601Full || colors == kBt709Full;
  const auto [red, blue] = is_601 ? kBt601Shares : kBt709Shares;
  const double green = 1 - red - blue;
  const auto weight = [is_full](double value) {
    return static_cast<int>(std::lround(2 * value * (is_full ? 1 : 255.0 / 224) * (1 << 13)));
  };
  return {.black = is_full ? 0 : 16,
          .gain = static_cast<int>(std::lround((is_full ? 1 : 255.0 / 219) * (1 << 14))),
          .by_cb = {0, weight(-blue * (1 - blue) / green), weight(1 - blue)},
          .by_cr = {weight(1 - red), weight(-red * (1 - red) / green), 0}};
}

absl::StatusOr<HostYuv> HostYuv::Of(const YuvPlanes& planes) {
  HostYuv host;
  WEFT_ASSIGN_OR_RETURN(host.rows_.luma, host.Open(planes.luma, 0));
  WEFT_ASSIGN_OR_RETURN(host.rows_.cb, host.Open(planes.cb(), planes.cb_channel()));
  WEFT_ASSIGN_OR_RETURN(host.rows_.cr, host.Open(planes.cr(), planes.cr_channel()));
  host.rows_.chroma_step = planes.format == YuvFormat::kI420 ? 1 : 2;
  host.rows_.weights = WeightsOf(planes.colors);
  return host;
}

absl::StatusOr<YuvRows::Plane> HostYuv::Open(const Tensor& plane, int channel) {
  const int64_t padded = plane.home().on_host() ? plane.home().layout.row_stride : 0;
  WEFT_ASSIGN_OR_RETURN(auto view, plane.Read<HostView>(Layout{.row_stride = padded}));
  return YuvRows::Plane{views_.emplace_back(std::move(view)).buffer<uint8_t>() + channel,
                        padded != 0 ? padded : plane.bytes() / plane.shape().dims[0]};
}

}  // namespace weft::internal
