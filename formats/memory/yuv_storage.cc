#include "weft/formats/memory/yuv_storage.h"

#include <cmath>

namespace weft::internal {
namespace {

class YuvStorage final : public Storage {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  std::string_view name() const override { return "YUV"; }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    const YuvPlanes& planes = static_cast<const YuvAllocation&>(*source.allocation).planes;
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

}  // namespace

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
  // Each colour's share in the luma.
  const double red = is_601 ? 0.299 : 0.2126, blue = is_601 ? 0.114 : 0.0722;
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
