#include "weft/calculators/image/ops/category_mask.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace weft::internal::image {
namespace {

constexpr char kFindBody[] = R"(
float u = float(x) * x_step;
float v = float(y) * y_step;
int left = int(u);
int top = int(v);
u -= float(left);
v -= float(top);
float best = 0.0;
for (int k = 0; k < src_size(2); ++k) {
  float score = (src(top, left, k) * (1.0 - u) + src(top, left + 1, k) * u) * (1.0 - v) +
                (src(top + 1, left, k) * (1.0 - u) + src(top + 1, left + 1, k) * u) * v;
  if (k == 0 || score > best) {
    best = score;
    dst = float(k);
  }
}
if (src_size(2) == 1 && !(best > threshold)) dst = absent;
)";

constexpr char kTintBody[] = R"(
float category = mask(y, x, 0);
dst = src(y, x, c);
if (c < 3 && category != background) dst = floor((dst + palette(int(category), c)) * 0.5);
)";

float StepBetween(int64_t from, int to) {
  return to > 1 ? static_cast<float>(from - 1) / static_cast<float>(to - 1) : 0;
}

// Where a pixel of the result lies between two of the source's, along one axis.
struct Between {
  Between(int pixel, float step, int64_t side) {
    const float at = static_cast<float>(pixel) * step;
    low = std::min(static_cast<int64_t>(at), side - 1);
    high = std::min(low + 1, side - 1);
    share = at - static_cast<float>(low);
  }

  float Mix(float at_low, float at_high) const { return at_low * (1 - share) + at_high * share; }

  int64_t low, high;
  float share;
};

// A class that wins at all four corners of a cell wins everywhere inside it. So only the pixels
// near a boundary between classes need their scores interpolated.
class CpuCategories {
 public:
  CpuCategories(std::span<const float> scores, const Dims& dims, Size size, float threshold)
      : scores_(scores.data()),
        height_(dims[0]),
        width_(dims[1]),
        classes_(static_cast<int>(dims[2])),
        threshold_(threshold),
        y_step_(StepBetween(height_, size.height)),
        winners_(height_ * width_) {
    const float x_step = StepBetween(width_, size.width);
    for (int x = 0; x < size.width; ++x) columns_.emplace_back(x, x_step, width_);
    for (const float* pixel = scores_; uint8_t& winner : winners_) {
      winner = Winner([pixel](int k) { return pixel[k]; });
      pixel += classes_;
    }
  }

  void WriteRow(int y, uint8_t* out) const {
    const Between row(y, y_step_, height_);
    const uint8_t *upper = &winners_[row.low * width_], *lower = &winners_[row.high * width_];
    for (const Between& column : columns_) {
      const uint8_t corner = upper[column.low];
      const bool is_inside = corner == upper[column.high] && corner == lower[column.low] &&
                             corner == lower[column.high];
      *out++ = is_inside ? corner : WinnerAt(row, column);
    }
  }

 private:
  uint8_t Winner(auto score_of) const {
    float best = score_of(0);
    if (classes_ == 1) return best > threshold_ ? 0 : kNoCategory;
    int winner = 0;
    for (int k = 1; k < classes_; ++k) {
      if (const float score = score_of(k); score > best) {
        best = score;
        winner = k;
      }
    }
    return static_cast<uint8_t>(winner);
  }

  uint8_t WinnerAt(const Between& row, const Between& column) const {
    const auto along = [&](int64_t y, int k) {
      const float* const line = scores_ + y * width_ * classes_ + k;
      return column.Mix(line[column.low * classes_], line[column.high * classes_]);
    };
    return Winner([&](int k) { return row.Mix(along(row.low, k), along(row.high, k)); });
  }

  const float* const scores_;
  const int64_t height_, width_;
  const int classes_;
  const float threshold_, y_step_;
  std::vector<uint8_t> winners_;  // At the scores' own pixels.
  std::vector<Between> columns_;
};

// Red, green and blue for each category. Steps of the golden angle keep the hues far apart.
std::vector<float> Palette() {
  using std::numbers::phi, std::numbers::pi;
  std::vector<float> levels;
  for (int category = 0; category < kMostCategories; ++category) {
    for (int c = 0; c < 3; ++c) {
      const double wave = std::cos(2 * pi * (category / phi - c / 3.0));
      levels.push_back(static_cast<float>(std::round(255 * std::clamp(0.5 + wave, 0.0, 1.0))));
    }
  }
  return levels;
}

}  // namespace

CategoryFinder::CategoryFinder()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}},
               .outputs = {{"dst"}},
               .parameters = {"x_step", "y_step", "threshold", "absent"},
               .body = kFindBody}) {}

absl::StatusOr<Image> CategoryFinder::Run(const Tensor& scores, Size size, float threshold) {
  const Dims& dims = scores.shape().dims;
  WEFT_RET_CHECK(scores.element_type() == ElementType::kFloat32 && dims.size() == 3 &&
                 dims[2] <= kMostCategories);
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(PixelFormat::kGray, size.width, size.height));
  if (Storages::Of(scores.home()) != nullptr) {
    return WriteByKernel(result, runner_, {scores},
                         {{"x_step", StepBetween(dims[1], size.width)},
                          {"y_step", StepBetween(dims[0], size.height)},
                          {"threshold", threshold},
                          {"absent", kNoCategory}});
  }
  WEFT_ASSIGN_OR_RETURN(const HostView::Reader view, scores.Read<HostView>());
  const CpuCategories categories(view.elements<float>(), dims, size, threshold);
  return WriteBands(result, [&](const Band& band) {
    for (int y = band.begin; y < band.end; ++y) categories.WriteRow(y, band[y]);
  });
}

CategoryTinter::CategoryTinter()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src"}, {"mask"}},
               .outputs = {{"dst"}},
               .constants = {{"palette", {kMostCategories, 3}, Palette()}},
               .parameters = {"background"},
               .body = kTintBody}) {}

absl::StatusOr<Image> CategoryTinter::Run(const Image& picture, const Image& mask, int background) {
  WEFT_RET_CHECK(picture.channels() >= 3 && mask.channels() == 1 &&
                 mask.element_type() == ElementType::kUInt8 && SizeOf(mask) == SizeOf(picture));
  const int width = picture.width(), channels = picture.channels();
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(picture.format(), width, picture.height()));
  if (picture.UsesGpu()) {
    return WriteByKernel(result, runner_, {picture.tensor(), mask.tensor()},
                         {{"background", static_cast<float>(background)}});
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  WEFT_ASSIGN_OR_RETURN(const HostRows categories, HostRows::Of(mask));
  const std::vector<float>& levels = runner_.kernel().constants[0].values;
  const std::vector<uint8_t> palette(levels.begin(), levels.end());
  return WriteBands(result, [&](const Band& band) {
    for (int y = band.begin; y < band.end; ++y) {
      uint8_t* pixel = band[y];
      std::copy_n(rows[y], width * channels, pixel);
      for (const uint8_t category : std::span(categories[y], width)) {
        if (category != background) {
          for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] + palette[3 * category + c]) / 2;
        }
        pixel += channels;
      }
    }
  });
}

}  // namespace weft::internal::image
