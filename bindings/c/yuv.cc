#include "weft/formats/yuv.h"

#include <algorithm>
#include <utility>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"

namespace weft::internal {
namespace {

static_assert(YuvColors{WEFT_BT601_LIMITED} == YuvColors::kBt601Limited &&
              YuvColors{WEFT_BT709_FULL} == YuvColors::kBt709Full);

YuvMemory YuvMemoryOf(int32_t width, int32_t height, const weft_yuv_plane planes[3],
                      weft_yuv_colors colors) {
  const auto bytes = [](size_t count) {
    return static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX));
  };
  const auto plane = [&](const weft_yuv_plane& given) {
    return YuvMemory::Plane{given.data, bytes(given.size), bytes(given.row_stride),
                            bytes(given.pixel_stride)};
  };
  return {width, height, YuvColors{colors}, plane(planes[0]), plane(planes[1]), plane(planes[2])};
}

absl::Status GiveImage(const absl::StatusOr<Image>& made, weft_image** image) {
  if (made.ok()) *image = new weft_image(made->tensor());
  return made.status();
}

}  // namespace
}  // namespace weft::internal

using weft::internal::GiveImage;
using weft::internal::Guard;
using weft::internal::YuvMemoryOf;

weft_status* weft_image_wrap_yuv(int32_t width, int32_t height, const weft_yuv_plane planes[3],
                                 weft_yuv_colors colors, weft_release release, void* user_data,
                                 weft_image** image) {
  weft::internal::UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(planes, image);
    const weft::YuvMemory memory = YuvMemoryOf(width, height, planes, colors);
    return GiveImage(weft::WrapYuv(memory, Releaser(std::move(owner))), image);
  });
}

weft_status* weft_image_copy_from_yuv(int32_t width, int32_t height, const weft_yuv_plane planes[3],
                                      weft_yuv_colors colors, weft_image** image) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(planes, image);
    return GiveImage(weft::CopyYuv(YuvMemoryOf(width, height, planes, colors)), image);
  });
}
