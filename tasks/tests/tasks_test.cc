// The C++ API. tests/tasks_test.py runs whole bundles,
// and benchmarks/tasks_parity.py compares with MediaPipe.

#include <cmath>
#include <cstdlib>
#include <future>
#include <numbers>
#include <string>
#include <vector>

#include "weft/calculators/face/head_pose.h"
#include "weft/framework/support/read_file.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/media/files.h"
#include "weft/tasks/vision.h"

namespace weft {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

std::string Downloads() {
  const char* const folder = std::getenv("WEFT_DOWNLOADS");
  return folder == nullptr ? "" : folder;
}

BaseOptions Base(RunningMode mode = RunningMode::kImage) {
  setenv("WEFT_ENGINE_DIR", (Downloads() + "/engines").c_str(), 1);
  return {.model_asset_path =
              Downloads() +
              "/models/mediapipe/modules/face_detection/face_detection_short_range.tflite",
          .running_mode = mode,
          .gpu = {.api = GpuApi::kNone}};
}

Image Photo(const std::string& name) {
  return (*internal::OpenReader("graphs/photos/" + name + ".png"))
      ->Next()
      .value()
      ->packet.Get<Image>();
}

// By a quarter turn anticlockwise, and cut to `width`.
Image Turned(const Image& picture, int width) {
  const int height = picture.width();
  Image turned = Image::Create(PixelFormat::kRgb, width, height).value();
  const HostView::Reader from = picture.Read<HostView>().value();
  const HostView::Writer to = turned.Write<HostView>().value();
  for (int i = 0; i < width * height; ++i) {
    const int source = i % width * picture.width() + (height - 1 - i / width);
    std::copy_n(from.buffer<uint8_t>() + 3 * source, 3, to.buffer<uint8_t>() + 3 * i);
  }
  return turned;
}

// In pixels.
std::vector<float> Nose(const absl::StatusOr<DetectorResult>& result, const Image& picture) {
  EXPECT_EQ(result.value().detections.size(), 1);
  const auto& nose = result->detections.at(0).location_data().relative_keypoints(2);
  return {nose.x() * picture.width(), nose.y() * picture.height()};
}

auto IsAt(float x, float y) { return ElementsAre(FloatNear(x, 4), FloatNear(y, 4)); }

std::string ErrorOf(const auto& result) { return std::string(result.status().message()); }

TEST(Task, FindsAFaceFromAPathOrABufferAndNothingInACup) {
  const Image astronaut = Photo("astronaut");
  BaseOptions from_buffer = Base();
  from_buffer.model_asset_buffer =
      *internal::ReadFile(std::exchange(from_buffer.model_asset_path, ""));
  for (const BaseOptions& base : {Base(), from_buffer}) {
    FaceDetector faces = FaceDetector::Create(base).value();
    EXPECT_THAT(Nose(faces.Run(astronaut), astronaut), IsAt(220, 127));
    EXPECT_TRUE(faces.Run(Photo("coffee")).value().detections.empty());
  }
}

TEST(Task, GivesResultsForThePictureAsItWasBeforeItsRotation) {
  const Image sideways = Turned(Photo("astronaut"), 400);
  FaceDetector faces = FaceDetector::Create(Base()).value();
  for (const int degrees : {90, -270, 450}) {
    EXPECT_THAT(Nose(faces.Run(sideways, {.rotation_degrees = degrees}), sideways),
                IsAt(127, 511 - 220));
  }
}

TEST(Task, IsToldFromItsFileAndTakesOptionsByName) {
  const auto runner =
      TaskRunner::Create(Base(), "", {{"min_detection_confidence", "0.999"}}).value();
  EXPECT_EQ(runner->name(), "face_detector");
  EXPECT_TRUE(DetectorResult::From(runner->Run(Photo("astronaut")).value()).detections.empty());
  EXPECT_THAT(ErrorOf(TaskRunner::Create(Base(), "", {{"min_detection_confidenc", "1"}})),
              HasSubstr("did you mean \"min_detection_confidence\""));
}

TEST(Task, RefusesWhatCannotMakeOne) {
  EXPECT_THAT(ErrorOf(FaceDetector::Create({})), HasSubstr("either model_asset_path or"));
  EXPECT_TRUE(absl::IsNotFound(FaceDetector::Create({.model_asset_path = "gone.task"}).status()));
  EXPECT_THAT(ErrorOf(HandLandmarker::Create(Base())), HasSubstr("needs a .task bundle"));
  EXPECT_THAT(ErrorOf(FaceDetector::Create(Base(RunningMode::kLiveStream))),
              HasSubstr("needs a callback"));
  EXPECT_THAT(ErrorOf(FaceDetector::Create(Base(), {}, [](auto&&...) {})),
              HasSubstr("no other mode takes one"));
}

TEST(Task, StaysUsableAfterEachKindOfBadCall) {
  const Image astronaut = Photo("astronaut");
  Image integers = Image::Create(PixelFormat::kRgb, 8, 8, ElementType::kInt32).value();
  std::ranges::fill(integers.Write<HostView>()->bytes(), std::byte{0});
  FaceDetector faces = FaceDetector::Create(Base(RunningMode::kVideo)).value();
  EXPECT_THAT(Nose(faces.RunForVideo(astronaut, 10), astronaut), IsAt(220, 127));

  EXPECT_THAT(ErrorOf(faces.Run(astronaut)), HasSubstr("is in video mode"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(astronaut, 10)), HasSubstr("10 ms came after 10"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(astronaut, INT64_MAX)), HasSubstr("from 0 to 2^53"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(Image(), 20)), HasSubstr("is empty"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(astronaut, 20, {.rotation_degrees = 45})),
              HasSubstr("multiple of 90"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(astronaut, 20, {.region_of_interest = {{0, 0, 1, 1}}})),
              HasSubstr("does not take a region_of_interest"));
  EXPECT_THAT(ErrorOf(faces.RunForVideo(integers, 20)), HasSubstr("int32"));  // It ends the run.
  EXPECT_THAT(Nose(faces.RunForVideo(astronaut, 30), astronaut), IsAt(220, 127));
}

TEST(Task, AnswersTheFirstAndTheLastOfALiveBurstBeforeItCloses) {
  const Image astronaut = Photo("astronaut");
  std::vector<int64_t> answered;
  std::promise<void> burst_is_over;
  {
    const auto note = [&](const auto& result, const Image& frame, int64_t ms) {
      if (answered.empty()) burst_is_over.get_future().wait();
      EXPECT_THAT(Nose(result, frame), IsAt(220, 127));
      answered.push_back(ms);
    };
    FaceDetector faces = FaceDetector::Create(Base(RunningMode::kLiveStream), {}, note).value();
    for (int ms = 0; ms < 30; ++ms) EXPECT_TRUE(faces.RunAsync(astronaut, ms).ok());
    EXPECT_FALSE(faces.RunAsync(astronaut, 29).ok());
    burst_is_over.set_value();
  }
  EXPECT_THAT(answered, ElementsAre(0, 29));
}

TEST(CosineSimilarity, IgnoresLengthAndRefusesWhatHasNoDirection) {
  using Floats = std::vector<float>;
  EXPECT_NEAR(CosineSimilarity(Floats{3, 0}, Floats{-2, 2}).value(), -std::sqrt(0.5), 1e-12);
  EXPECT_FALSE(CosineSimilarity(Floats{0, 0}, Floats{1, 1}).ok());
  EXPECT_FALSE(CosineSimilarity(Floats{1}, Floats{1, 1}).ok());
}

TEST(HeadPose, RecoversTheMatrixThatPlacedAFace) {
  const std::vector<internal::Vec3> face = {{-4, 3, 0}, {4, 3, 0},   {0, 0, 3},
                                            {0, -5, 1}, {-7, 0, -2}, {7, 0, -2}};
  for (const float angle : {0.0f, 0.5f, -2.0f, std::numbers::pi_v<float>}) {
    // Rolled by that angle after a turn to the side, and far enough for little perspective.
    const float c = std::cos(angle), s = std::sin(angle), k = std::cos(0.4f), n = std::sin(0.4f);
    const std::vector<float> rotation = {c * k, -s, c * n, s * k, c, s * n, -n, 0, k};
    const internal::Vec3 shift = {10, -5, -200};
    const double aspect = 1.5, height = 2 * std::tan(63 * std::numbers::pi / 360);
    std::vector<internal::FaceAnchor> anchors;
    std::vector<internal::Vec3> landmarks;
    for (const internal::Vec3& point : face) {
      internal::Vec3 p = shift;
      for (int i = 0; i < 9; ++i) p[i / 3] += rotation[i] * point[i % 3];
      anchors.push_back({static_cast<int>(anchors.size()), point, 1.0 + std::abs(point[0])});
      landmarks.push_back({0.5 + p[0] / -p[2] / (height * aspect), 0.5 - p[1] / -p[2] / height,
                           (p[2] - shift[2]) / shift[2] / (height * aspect)});
    }
    const std::array<float, 16> m = internal::HeadPose(anchors, landmarks, aspect);
    EXPECT_THAT((std::vector{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}),
                Pointwise(FloatNear(0.01), rotation));
    EXPECT_THAT((std::vector{m[3], m[7], m[11]}),
                ElementsAre(FloatNear(10, 0.1), FloatNear(-5, 0.1), FloatNear(-200, 1)));
  }
}

}  // namespace
}  // namespace weft
