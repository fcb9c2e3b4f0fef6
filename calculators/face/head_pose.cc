#include "weft/calculators/face/head_pose.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::internal {
namespace {

using Matrix3 = std::array<Vec3, 3>;
using Vec4 = std::array<double, 4>;
using Matrix4 = std::array<Vec4, 4>;

template <size_t kSize>
double Dot(const std::array<double, kSize>& a, const std::array<double, kSize>& b) {
  double sum = 0;
  for (size_t i = 0; i < kSize; ++i) sum += a[i] * b[i];
  return sum;
}

double Norm(const Matrix4& m) {
  return std::sqrt(Dot(m[0], m[0]) + Dot(m[1], m[1]) + Dot(m[2], m[2]) + Dot(m[3], m[3]));
}

// A multiple of the eigenvector of a symmetric matrix's greatest eigenvalue. Once a shift has made
// every eigenvalue positive, repeated squaring leaves only that one.
Vec4 LeadingEigenvector(Matrix4 m) {
  const double shift = Norm(m);
  for (int i = 0; i < 4; ++i) m[i][i] += shift;
  for (int round = 0; round < 24; ++round) {
    const Matrix4 root = m;
    const double norm = Norm(root);
    for (int i = 0; i < 16; ++i) m[i / 4][i % 4] = Dot(root[i / 4], root[i % 4]) / (norm * norm);
  }
  return *std::ranges::max_element(m, {}, [](const Vec4& row) { return Dot(row, row); });
}

// Horn's method (J. Opt. Soc. Am. A 4, 1987). s[i][j] sums the products of coordinate i of the
// centred sources and coordinate j of their targets.
Matrix3 BestRotation(const Matrix3& s) {
  const auto [xx, xy, xz] = s[0];
  const auto [yx, yy, yz] = s[1];
  const auto [zx, zy, zz] = s[2];
  const Vec4 quaternion = LeadingEigenvector({{{xx + yy + zz, yz - zy, zx - xz, xy - yx},
                                               {yz - zy, xx - yy - zz, xy + yx, zx + xz},
                                               {zx - xz, xy + yx, yy - xx - zz, yz + zy},
                                               {xy - yx, zx + xz, yz + zy, zz - xx - yy}}});
  const auto [w, x, y, z] = quaternion;
  const double k = 2 / Dot(quaternion, quaternion);
  return {{{1 - k * (y * y + z * z), k * (x * y - w * z), k * (x * z + w * y)},
           {k * (x * y + w * z), 1 - k * (x * x + z * z), k * (y * z - w * x)},
           {k * (x * z - w * y), k * (y * z + w * x), 1 - k * (x * x + y * y)}}};
}

// Maps p to scale * rotation * p + shift.
struct Similarity {
  Matrix3 rotation;
  double scale;
  Vec3 shift;
};

// The one that takes the anchors nearest to their landmarks, by weighted least squares.
Similarity Fit(std::span<const FaceAnchor> anchors, std::span<const Vec3> landmarks) {
  double weight = 0;
  for (const FaceAnchor& anchor : anchors) weight += anchor.weight;
  Vec3 from = {}, to = {};  // The two centres.
  for (const FaceAnchor& anchor : anchors) {
    for (int i = 0; i < 3; ++i) {
      from[i] += anchor.weight / weight * anchor.point[i];
      to[i] += anchor.weight / weight * landmarks[anchor.landmark][i];
    }
  }
  Matrix3 products = {};
  double spread = 0;
  for (const FaceAnchor& anchor : anchors) {
    for (int i = 0; i < 3; ++i) {
      const double offset = anchor.point[i] - from[i];
      spread += anchor.weight * offset * offset;
      for (int j = 0; j < 3; ++j) {
        products[i][j] += anchor.weight * offset * (landmarks[anchor.landmark][j] - to[j]);
      }
    }
  }
  Similarity fit = {.rotation = BestRotation(products), .scale = 0};
  for (int i = 0; i < 9; ++i) fit.scale += fit.rotation[i / 3][i % 3] * products[i % 3][i / 3];
  fit.scale /= spread;
  for (int i = 0; i < 3; ++i) fit.shift[i] = to[i] - fit.scale * Dot(fit.rotation[i], from);
  return fit;
}

// From the near plane into space, for a face that appears `scale` times its size there.
std::vector<Vec3> Unproject(std::vector<Vec3> points, double scale) {
  double mean_z = 0;
  for (const Vec3& point : points) mean_z += point[2] / static_cast<double>(points.size());
  for (auto& [x, y, z] : points) {
    const double distance = (1 - (z - mean_z)) / scale;
    x *= distance;
    y *= distance;
    z = -distance;
  }
  return points;
}

}  // namespace

std::array<float, 16> HeadPose(std::span<const FaceAnchor> anchors, std::vector<Vec3> landmarks,
                               double aspect) {
  // The near plane is at a distance of 1.
  const double height = 2 * std::tan(63 * std::numbers::pi / 360), width = height * aspect;
  for (auto& [x, y, z] : landmarks) {
    x = (x - 0.5) * width;
    y = (0.5 - y) * height;
    z *= -width;
  }
  // The first scale ignores perspective, and the second corrects it.
  double scale = Fit(anchors, landmarks).scale;
  scale *= Fit(anchors, Unproject(landmarks, scale)).scale;
  const Similarity fit = Fit(anchors, Unproject(landmarks, scale));

  std::array<float, 16> matrix = {};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      matrix[4 * i + j] = static_cast<float>(fit.scale * fit.rotation[i][j]);
    matrix[4 * i + 3] = static_cast<float>(fit.shift[i]);
  }
  matrix[15] = 1;
  return matrix;
}

}  // namespace weft::internal
