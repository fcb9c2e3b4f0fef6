// Where a head is and how it is turned, from the landmarks of its face.

#ifndef WEFT_CALCULATORS_FACE_HEAD_POSE_H_
#define WEFT_CALCULATORS_FACE_HEAD_POSE_H_

#include <array>
#include <span>
#include <vector>

namespace weft::internal {

using Vec3 = std::array<double, 3>;

// A point of the canonical face, and the landmark that shows it.
struct FaceAnchor {
  int landmark;
  Vec3 point;
  double weight;
};

// The 4 by 4 matrix, row by row, that moves the canonical face to where `landmarks` show it. The
// camera is at the origin, looks down the negative z axis with y upwards, and sees 63 degrees
// vertically. The landmarks are in fractions of a picture that is `aspect` times as wide as high.
// The matrix is not finite if they, or the anchors, all lie in one place.
std::array<float, 16> HeadPose(std::span<const FaceAnchor> anchors, std::vector<Vec3> landmarks,
                               double aspect);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_FACE_HEAD_POSE_H_
