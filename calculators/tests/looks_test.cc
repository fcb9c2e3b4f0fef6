#include <vector>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/tests/image_fixture.h"
#include "weft/calculators/tracking/look.h"
#include "weft/formats/testing/tensors.h"

namespace weft {
namespace {

TEST_P(ImageTest, LooksAreTheSameIfThePictureIsOnlyOnAGpu) {
  std::vector<mediapipe::NormalizedLandmarkList> faces(2);
  for (int i = 0; i < 2 * 468; ++i) {
    auto& landmark = *faces[i % 2].add_landmark();
    landmark.set_x(0.1f + 0.5f * (i % 2) + 0.013f * (i % 23));
    landmark.set_y(0.2f + 0.017f * (i % 37));
  }
  const auto looks_in = [&](const Packet& picture) {
    const Inputs inputs = {{"IMAGE", picture}, {"LANDMARKS", MakePacket<decltype(faces)>(faces)}};
    return RunAll("Looks", "", inputs, {"LOOKS"})[0].Get<std::vector<internal::Look>>();
  };
  const cv::Mat pixels = Noise(200, 150, CV_8UC3);
  const Tensor at_home = AtHome(pixels).Get<Image>().tensor();
  const Image moved = *Image::FromTensor(OnlyAt(at_home.home(), at_home));
  const auto expected = looks_in(PicturePacket(pixels)), looks = looks_in(MakePacket<Image>(moved));
  ASSERT_EQ(looks.size(), 2);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(looks[i].ChangeTo(expected[i]).value().of_colors, 0);
  EXPECT_GT(looks[0].ChangeTo(looks[1]).value().of_colors, 0.2);
}

}  // namespace
}  // namespace weft
