#include "weft/models/litert/attention_operators.h"

#include <algorithm>
#include <cmath>

#include "flatbuffers/flexbuffers.h"
#include "weft/formats/geometry.h"
#include "weft/framework/status.h"

// These steer a tracker, so their types and order of operations are those that give MediaPipe's
// results to the bit. calculators/image/model_region.h says why.

namespace weft::internal {
namespace {

using Extents = Operator::Extents;
using Operand = Operator::Operand;

Extents MatrixExtents() { return {1, 4, 4}; }

Vec2 Apply(const float* m, Vec2 p) {
  return {m[0] * p.x + m[1] * p.y + m[3], m[4] * p.x + m[5] * p.y + m[7]};
}

int64_t CountValues(const Operand& operand) {
  int64_t count = 1;
  for (const int32_t extent : operand.extents) count *= extent;
  return count;
}

// The matrix from a crop's pixels to the upright region around some of the landmarks.
class LandmarksToMatrix final : public Operator {
 public:
  explicit LandmarksToMatrix(const flexbuffers::Map& attributes)
      : left_(attributes["left_rotation_idx"].AsUInt32()),
        right_(attributes["right_rotation_idx"].AsUInt32()),
        target_(attributes["target_rotation_radians"].AsFloat()),
        scale_{attributes["scale_x"].AsFloat(), attributes["scale_y"].AsFloat()},
        crop_{attributes["output_width"].AsFloat(), attributes["output_height"].AsFloat()} {
    const flexbuffers::TypedVector subset = attributes["subset_idxs"].AsTypedVector();
    for (size_t i = 0; i < subset.size(); ++i) subset_.push_back(subset[i].AsUInt32());
  }

  std::optional<Extents> OutputExtents(std::span<const Operand> inputs) const override {
    if (inputs.size() != 1 || subset_.empty()) return std::nullopt;
    const int64_t highest = std::max({left_, right_, std::ranges::max(subset_)});
    if (highest >= CountValues(inputs[0]) / 3) return std::nullopt;
    return MatrixExtents();
  }

  void Run(std::span<const Operand> inputs, const Operand& output) const override {
    const auto landmark = [&](size_t i) {
      return Vec2{inputs[0].values[3 * i], inputs[0].values[3 * i + 1]};
    };
    const Vec2 axis = landmark(right_) - landmark(left_);
    const float angle = target_ - std::atan2(axis.y, axis.x);
    const Turn upright(angle), back(-angle);
    Box hull = Box::Nothing();
    for (const uint32_t index : subset_) hull.Include(upright(landmark(index)));
    const Vec2 step = hull.size() * scale_ / crop_;
    const Vec2 across = back({step.x, 0}), down = back({0, step.y});
    const Vec2 corner = back(hull.center()) - (across * (crop_.x / 2) + down * (crop_.y / 2));
    std::ranges::copy(AffineMatrix(across, down, corner, 1), output.values);
  }

 private:
  const uint32_t left_, right_;
  const float target_;
  const Vec2 scale_, crop_;
  std::vector<uint32_t> subset_;
};

// Samples [1, height, width, channels] through a matrix, and gives 0 beyond the outermost centres.
class SampleTensor final : public Operator {
 public:
  explicit SampleTensor(const flexbuffers::Map& attributes)
      : width_(attributes["output_width"].AsInt32()),
        height_(attributes["output_height"].AsInt32()) {}

  std::optional<Extents> OutputExtents(std::span<const Operand> inputs) const override {
    const bool suits = inputs.size() == 2 && inputs[0].extents.size() == 4 &&
                       inputs[0].extents[0] == 1 && CountValues(inputs[1]) == 16;
    if (!suits || width_ < 1 || height_ < 1) return std::nullopt;
    return Extents{1, height_, width_, inputs[0].extents[3]};
  }

  void Run(std::span<const Operand> inputs, const Operand& output) const override {
    const int channels = inputs[0].extents[3];
    // From indices to indices, where the given one has pixel centres at halves.
    float m[8];
    std::copy_n(inputs[1].values, 8, m);
    for (float* row : {m, m + 4}) {
      row[3] = static_cast<float>(row[3] + (0.5 * row[0] + 0.5 * row[1] - 0.5));
    }
    float* out = output.values;
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x, out += channels) {
        Sample(inputs[0], Apply(m, {1.0f * x, 1.0f * y}), out);
      }
    }
  }

 private:
  static void Sample(const Operand& source, Vec2 at, float* out) {
    const int height = source.extents[1], width = source.extents[2], channels = source.extents[3];
    const bool is_inside = at.x >= 0 && at.x <= width - 1 && at.y >= 0 && at.y <= height - 1;
    if (!is_inside) return void(std::fill_n(out, channels, 0));
    const int left = static_cast<int>(at.x), top = static_cast<int>(at.y);
    const auto pixel = [&](int x, int y) {
      return source.values +
             (int64_t{std::min(y, height - 1)} * width + std::min(x, width - 1)) * channels;
    };
    const float *a = pixel(left, top), *b = pixel(left + 1, top);
    const float *c = pixel(left, top + 1), *d = pixel(left + 1, top + 1);
    const float across = at.x - left, down = at.y - top;
    const auto mix = [](float from, float to, float share) {
      return static_cast<float>(from * (1.0 - share) + to * share);
    };
    for (int i = 0; i < channels; ++i)
      out[i] = mix(mix(a[i], b[i], across), mix(c[i], d[i], across), down);
  }

  const int32_t width_, height_;
};

// Maps the x and y of points that have two or three coordinates.
class MapLandmarks final : public Operator {
 public:
  std::optional<Extents> OutputExtents(std::span<const Operand> inputs) const override {
    const bool suits = inputs.size() == 2 && !inputs[0].extents.empty() &&
                       inputs[0].extents.back() >= 2 && CountValues(inputs[1]) == 16;
    return suits ? std::optional(inputs[0].extents) : std::nullopt;
  }

  void Run(std::span<const Operand> inputs, const Operand& output) const override {
    float* const end = std::copy_n(inputs[0].values, CountValues(inputs[0]), output.values);
    for (float* point = output.values; point != end; point += output.extents.back()) {
      const Vec2 mapped = Apply(inputs[1].values, {point[0], point[1]});
      point[0] = mapped.x;
      point[1] = mapped.y;
    }
  }
};

template <typename Made>
absl::StatusOr<std::unique_ptr<Operator>> WithAttributes(std::string_view bytes) {
  const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size())) {
    return InvalidArgument() << "its attributes are corrupt";
  }
  return std::make_unique<Made>(flexbuffers::GetRoot(aligned).AsMap());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Operator>> MakeAttentionOperator(std::string_view name, int version,
                                                                std::string_view attributes) {
  if (version != 2) return nullptr;
  if (name == "Landmarks2TransformMatrix") return WithAttributes<LandmarksToMatrix>(attributes);
  if (name == "TransformTensorBilinear") return WithAttributes<SampleTensor>(attributes);
  if (name == "TransformLandmarks") return std::make_unique<MapLandmarks>();
  return nullptr;
}

}  // namespace weft::internal
