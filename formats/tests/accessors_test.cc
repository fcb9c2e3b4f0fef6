// The small getters and setters of the installed headers that Weft itself has no use for.

#include "weft/formats/image_frame.h"
#include "weft/formats/tensor.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using ::testing::HasSubstr;

TEST(Accessors, AFormatTellsItsChannelsAndTheirDepth) {
  EXPECT_EQ(ImageFrame::NumberOfChannelsForFormat(ImageFormat::SRGB), 3);
  EXPECT_EQ(ImageFrame::NumberOfChannelsForFormat(ImageFormat::VEC32F2), 2);
  EXPECT_EQ(ImageFrame::ByteDepthForFormat(ImageFormat::SRGB), 1);
  EXPECT_EQ(ImageFrame::ByteDepthForFormat(ImageFormat::GRAY16), 2);
  EXPECT_EQ(ImageFrame::ByteDepthForFormat(ImageFormat::VEC32F2), 4);
  EXPECT_THROW(ImageFrame::ByteDepthForFormat(ImageFormat::UNKNOWN), StatusError);
}

TEST(Accessors, TheSizeLimitOfATensorIsInBytes) {
  Tensor::SetSizeLimit(40);
  WEFT_EXPECT_OK(Tensor::Create(ElementType::kFloat32, {2, 5}));
  EXPECT_THAT(Tensor::Create(ElementType::kFloat32, {11}),
              StatusIs(absl::StatusCode::kResourceExhausted, HasSubstr("limit of 40 bytes")));
  Tensor::SetSizeLimit(int64_t{16} << 30);  // The default, which the other tests need.
  WEFT_EXPECT_OK(Tensor::Create(ElementType::kFloat32, {11}));
}

}  // namespace
}  // namespace weft
