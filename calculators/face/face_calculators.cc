// Calculators that work from the landmarks of one face.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/common/read_resource.h"
#include "weft/calculators/face/face_matrix_calculator.pb.h"
#include "weft/calculators/face/head_pose.h"
#include "weft/formats/image.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

class FaceReader : public Node {
 public:
  static constexpr Input<mediapipe::NormalizedLandmarkList> kFace{
      "LANDMARKS", "The face's landmarks, in fractions of the picture."};

 protected:
  static absl::Status NeedLandmarks(CalculatorContext* cc, int least) {
    if (kFace(cc)->landmark_size() >= least) return absl::OkStatus();
    return InvalidArgument() << "the face needs " << least << " landmarks, but has "
                             << kFace(cc)->landmark_size();
  }
};

class FaceToTensorCalculator : public FaceReader {
 public:
  static constexpr Input<Image> kPicture{"IMAGE",
                                         "The picture. The tensor goes to its device, so that the "
                                         "model runs there too. Its pixels are not read."};
  static constexpr Output<std::vector<Tensor>> kOut{
      "TENSORS", "One float32 tensor of [1, 146, 2], with the x and y of each point in pixels."};
  WEFT_NODE_CONTRACT(Summary("Makes the input of the blendshape model from a face's 478 landmarks. "
                             "The model takes the contours, the irises and the ridge of the nose."),
                     kFace, kPicture, kOut, RunsOn(BackEnds::kCpuAndGpu));

  absl::Status Process(CalculatorContext* cc) override {
    if (kFace(cc).IsEmpty() || kPicture(cc).IsEmpty()) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(NeedLandmarks(cc, 478));
    const Image& picture = *kPicture(cc);
    WEFT_ASSIGN_OR_RETURN(Tensor tensor,
                          Tensor::Create(ElementType::kFloat32, {1, std::ssize(kPoints), 2}));
    {
      WEFT_ASSIGN_OR_RETURN(const HostView::Writer view, tensor.Write<HostView>());
      float* value = view.buffer<float>();
      for (const int point : kPoints) {
        *value++ = kFace(cc)->landmark(point).x() * static_cast<float>(picture.width());
        *value++ = kFace(cc)->landmark(point).y() * static_cast<float>(picture.height());
      }
    }
    if (const auto gpu = picture.UsesGpu() ? Storages::Of(picture.tensor().home()) : nullptr) {
      WEFT_ASSIGN_OR_RETURN(tensor, tensor.WithHome(gpu->At(GpuMemory::kBuffer)));
    }
    kOut(cc).Send(std::vector{std::move(tensor)});
    return absl::OkStatus();
  }

 private:
  static constexpr int kPoints[] = {
      0,   1,   4,   5,   6,   7,   8,   10,  13,  14,  17,  21,  33,  37,  39,  40,  46,  52,  53,
      54,  55,  58,  61,  63,  65,  66,  67,  70,  78,  80,  81,  82,  84,  87,  88,  91,  93,  95,
      103, 105, 107, 109, 127, 132, 133, 136, 144, 145, 146, 148, 149, 150, 152, 153, 154, 155, 157,
      158, 159, 160, 161, 162, 163, 168, 172, 173, 176, 178, 181, 185, 191, 195, 197, 234, 246, 249,
      251, 263, 267, 269, 270, 276, 282, 283, 284, 285, 288, 291, 293, 295, 296, 297, 300, 308, 310,
      311, 312, 314, 317, 318, 321, 323, 324, 332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375,
      377, 378, 379, 380, 381, 382, 384, 385, 386, 387, 388, 389, 390, 397, 398, 400, 402, 405, 409,
      415, 454, 466, 468, 469, 470, 471, 472, 473, 474, 475, 476, 477};
};
WEFT_REGISTER_CALCULATOR(FaceToTensorCalculator);

class FaceMatrixCalculator : public FaceReader {
 public:
  using Options = FaceMatrixCalculatorOptions;

  static constexpr Input<ImageSize> kSize{"IMAGE_SIZE",
                                          "The picture's width and height, in pixels."};
  static constexpr Output<Matrix> kOut{
      "MATRIX",
      "The 4 by 4 matrix, row by row, that moves the canonical face to where this face is, in "
      "centimetres. The camera is at the origin, and looks down the negative z axis with y "
      "upwards."};
  WEFT_NODE_CONTRACT(Summary("Finds where a head is and how it is turned, by fitting a canonical "
                             "face to its landmarks. It assumes a camera that sees 63 degrees "
                             "vertically."),
                     kFace, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!cc->Options<Options>().canonical_face_path().empty()) return absl::OkStatus();
    return InvalidArgument() << "it needs a canonical_face_path";
  }

  absl::Status Open(CalculatorContext* cc) override {
    const std::string& path = cc->Options<Options>().canonical_face_path();
    WEFT_ASSIGN_OR_RETURN(const auto file, ReadResource(cc->GetResources(), path));
    WEFT_RETURN_IF_ERROR(ReadCanonicalFace(*file)) << path;
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kFace(cc).IsEmpty()) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(NeedLandmarks(cc, vertices_));
    WEFT_ASSIGN_OR_RETURN(const ImageSize size, ImageSizeIn(kSize(cc)));
    std::vector<Vec3> points(vertices_);
    for (int i = 0; i < vertices_; ++i) {
      const auto& point = kFace(cc)->landmark(i);
      points[i] = {point.x(), point.y(), point.z()};
    }
    const Matrix matrix = HeadPose(anchors_, std::move(points), 1.0 * size.first / size.second);
    if (!std::ranges::all_of(matrix, [](float value) { return std::isfinite(value); })) {
      return InvalidArgument() << "the canonical face cannot be fitted to these landmarks";
    }
    kOut(cc).Send(matrix);
    return absl::OkStatus();
  }

 private:
  absl::Status ReadCanonicalFace(const Resource& file) {
    constexpr int kValuesPerVertex = 5;
    CanonicalFace face;
    if (!face.ParseFromString(std::string(file.ToStringView())) || face.anchors_size() < 3) {
      return InvalidArgument() << "it is damaged, or is not a canonical face";
    }
    vertices_ = face.mesh().vertices_size() / kValuesPerVertex;
    for (const CanonicalFace::Anchor& anchor : face.anchors()) {
      if (std::cmp_greater_equal(anchor.landmark(), vertices_)) {
        return InvalidArgument() << "it weighs landmark " << anchor.landmark() << ", but has only "
                                 << vertices_;
      }
      const int landmark = static_cast<int>(anchor.landmark());
      const float* const vertex = face.mesh().vertices().data() + landmark * kValuesPerVertex;
      anchors_.push_back({landmark, {vertex[0], vertex[1], vertex[2]}, anchor.weight()});
    }
    return absl::OkStatus();
  }

  int vertices_ = 0;
  std::vector<FaceAnchor> anchors_;
};
WEFT_REGISTER_CALCULATOR(FaceMatrixCalculator);

}  // namespace
}  // namespace weft::internal
