// The example in tasks.md.

#include <algorithm>
#include <cstdlib>
#include <string>

#include "weft/framework/testing/status_matchers.h"
#include "weft/tasks/vision.h"

namespace {

absl::StatusOr<int> CountFaces(const std::string& model, const weft::Image& picture) {
  weft::FaceDetectorOptions options;
  options.set_min_detection_confidence(0.7);
  WEFT_ASSIGN_OR_RETURN(weft::FaceDetector detector,
                        weft::FaceDetector::Create({.model_asset_path = model}, options));
  WEFT_ASSIGN_OR_RETURN(const weft::DetectorResult result, detector.Run(picture));
  return result.detections.size();
}

TEST(Tasks, CountNoFacesInABlackPicture) {
  const char* const downloads = std::getenv("WEFT_DOWNLOADS");
  ASSERT_NE(downloads, nullptr);
  const std::string cache = downloads;
  setenv("WEFT_ENGINE_DIR", (cache + "/engines").c_str(), 1);
  weft::Image black = weft::Image::Create(weft::PixelFormat::kRgb, 64, 48).value();
  std::ranges::fill(black.Write<weft::HostView>()->bytes(), std::byte{0});
  const std::string model =
      cache + "/models/mediapipe/modules/face_detection/face_detection_short_range.tflite";
  EXPECT_EQ(CountFaces(model, black).value(), 0);
}

}  // namespace
