#include "weft/calculators/image/ops/resize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/substitute.h"

namespace weft::internal::image {
namespace {

using enum ElementType;

constexpr char kResizeBody[] = R"(
float left = nearest > 0.0 ? float(x * src_size(1) / dst_size(1)) : float(x) * x_step + x_start;
float top = nearest > 0.0 ? float(y * src_size(0) / dst_size(0)) : float(y) * y_step + y_start;
float sum = 0.0;
for (float row = floor(top); row < top + height; row += 1.0) {
  float row_sum = 0.0;
  for (float column = floor(left); column < left + width; column += 1.0) {
    row_sum += src(int(row), int(column), c) * (min(column + 1.0, left + width) - max(column, left));
  }
  sum += row_sum * (min(row + 1.0, top + height) - max(row, top));
}
dst = sum / (width * height);
)";

ElementKernel ResizeKernel() {
  return {.index = {"y", "x", "c"},
          .inputs = {{"src"}},
          .outputs = {{"dst"}},
          .parameters = {"nearest", "x_step", "x_start", "width", "y_step", "y_start", "height"},
          .body = kResizeBody};
}

// A window along one axis, which may be as long as a picture's side. Each iteration has eight taps
// and no branch, so their reads overlap. That also keeps the loop within the 65,535 iterations that
// Mesa's llvmpipe allows the four elements of a texel.
constexpr char kLongBody[] = R"(
float begin = float($0) * stride + start;
float end = begin + extent;
float tap;
for (float first = floor(begin); first < end; first += 8.0) {
  float at = first;
  $1 $1 $1 $1 $1 $1 $1 $1
}
dst /= extent;
)";
constexpr char kTap[] =
    "tap = $0 * (min(at + 1.0, end) - max(at, begin)); dst += at < end ? tap : 0.0; at += 1.0;";

// `pixel` reads the source at `at` along the axis whose index is `axis`.
ElementKernel LongResizeKernel(const char* axis, const char* pixel) {
  return {.index = {"y", "x", "c"},
          .inputs = {{"src"}},
          .outputs = {{"dst"}},
          .parameters = {"stride", "start", "extent"},
          .body = absl::Substitute(kLongBody, axis, absl::Substitute(kTap, pixel))};
}

// The windows along one axis, where source pixel i covers [i, i + 1).
class Windows {
 public:
  Windows(int from, int to, Filter filter)
      : step(static_cast<float>(from) / static_cast<float>(to)),
        length(filter == Filter::kArea   ? step
               : filter == Filter::kBlur ? 3 * step
                                         : 1),
        start((step - length) / 2),
        from_(from),
        to_(to),
        nearest_(filter == Filter::kNearest) {}

  struct Tap {
    int index;
    float weight;  // 0 past the window's end.
  };

  int taps() const { return nearest_ ? 1 : static_cast<int>(std::ceil(length)) + 1; }
  Tap At(int window, int tap) const {
    if (nearest_) return {window * from_ / to_, tap == 0 ? 1.0f : 0.0f};
    const float begin = static_cast<float>(window) * step + start;
    const float pixel = std::floor(begin) + static_cast<float>(tap);
    const float overlap = std::min(pixel + 1, begin + length) - std::max(pixel, begin);
    return {std::clamp(static_cast<int>(pixel), 0, from_ - 1), std::max(overlap, 0.0f) / length};
  }

  const float step, length, start;

 private:
  const int from_, to_;
  const bool nearest_;
};

RowTaps TapsOf(const Windows& windows, int width, int channels) {
  // Near a step of 1, rounding could make an index rise by 2.
  RowTaps taps = {.is_stretch = channels == 1 && windows.taps() == 2 && windows.step < 0.9f};
  for (int tap = 0; tap < windows.taps(); ++tap) {
    for (int x = 0; x < width; ++x) {
      const auto [index, weight] = windows.At(x, tap);
      for (int c = 0; c < channels; ++c) {
        taps.index.push_back(index * channels + c);
        taps.weight.push_back(weight);
      }
    }
    const int32_t last = taps.index.back();
    taps.index.insert(taps.index.end(), kRowSlack, last);
    taps.weight.resize(taps.index.size());
  }
  return taps;
}

// Works on rows of floats, and goes across whichever of the two pictures has fewer of them.
class CpuResize {
 public:
  CpuResize(const Image& picture, const HostRows& rows, Size size, const Windows& across,
            const Windows& down)
      : rows_(rows),
        down_(down),
        type_(picture.element_type()),
        in_count_(picture.width() * picture.channels()),
        out_count_(size.width * picture.channels()),
        taps_(TapsOf(across, size.width, picture.channels())) {}

  void DownThenAcross(const Band& band) const {
    std::vector<float> source(in_count_), sum = ScratchRow<float>(in_count_),
                                          row = ScratchRow<float>(out_count_);
    for (int y = band.begin; y < band.end; ++y) {
      std::ranges::fill(sum, 0);
      for (int tap = 0; tap < down_.taps(); ++tap) {
        const auto [index, weight] = down_.At(y, tap);
        if (weight > 0)
          SumRows(sum.data(), 1, Floats(index, source), weight, in_count_, sum.data());
      }
      GatherRow(sum.data(), taps_, out_count_, row.data());
      ConvertElements(kFloat32, row.data(), type_, band[y], out_count_);
    }
  }

  // For windows one pixel high.
  void AcrossThenDown(const Band& band) const {
    struct Kept {
      int index = -1;
      std::vector<float> row;
    } kept[2];
    std::vector<float> source = ScratchRow<float>(in_count_), sum(out_count_);
    const auto widened = [&](int index) {
      Kept& slot = kept[index % 2];
      slot.row.resize(out_count_ + kRowSlack);
      if (std::exchange(slot.index, index) != index)
        GatherRow(Floats(index, source), taps_, out_count_, slot.row.data());
      return slot.row.data();
    };
    for (int y = band.begin; y < band.end; ++y) {
      const Windows::Tap upper = down_.At(y, 0), lower = down_.At(y, 1);
      float* const out = type_ == kFloat32 ? reinterpret_cast<float*>(band[y]) : sum.data();
      SumRows(widened(upper.index), upper.weight, widened(lower.index), lower.weight, out_count_,
              out);
      if (type_ != kFloat32) ConvertElements(kFloat32, out, type_, band[y], out_count_);
    }
  }

 private:
  const float* Floats(int y, std::vector<float>& scratch) const {
    ConvertElements(type_, rows_[y], kFloat32, scratch.data(), in_count_);
    return scratch.data();
  }

  const HostRows& rows_;
  const Windows& down_;
  const ElementType type_;
  const int in_count_, out_count_;
  const RowTaps taps_;
};

}  // namespace

Resizer::Resizer()
    : runner_(ResizeKernel()),
      down_runner_(LongResizeKernel("y", "src(int(at), x, c)")),
      across_runner_(LongResizeKernel("x", "src(y, int(at), c)")) {}

absl::StatusOr<Image> Resizer::Run(const Image& picture, Size size, Filter filter) {
  if (size == SizeOf(picture) && filter != Filter::kBlur) return picture;
  WEFT_ASSIGN_OR_RETURN(const Image result, Image::Create(picture.format(), size.width, size.height,
                                                          picture.element_type()));
  const Windows across(picture.width(), size.width, filter);
  const Windows down(picture.height(), size.height, filter);
  if (picture.UsesGpu()) {
    if (across.length * down.length <= 32) {
      return WriteByKernel(result, runner_, {picture.tensor()},
                           {{"nearest", filter == Filter::kNearest ? 1.0f : 0.0f},
                            {"x_step", across.step},
                            {"x_start", across.start},
                            {"width", across.length},
                            {"y_step", down.step},
                            {"y_start", down.start},
                            {"height", down.length}});
    }
    // Large windows go one axis at a time, or a few threads would each do a great deal.
    const auto pass = [](ElementRunner& runner, const Image& from, const Image& to,
                         const Windows& along) {
      return WriteByKernel(
          to, runner, {from.tensor()},
          {{"stride", along.step}, {"start", along.start}, {"extent", along.length}});
    };
    WEFT_ASSIGN_OR_RETURN(Image low,
                          Image::Create(picture.format(), picture.width(), size.height, kFloat32));
    WEFT_ASSIGN_OR_RETURN(low, pass(down_runner_, picture, low, down));
    return pass(across_runner_, low, result, across);
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  const CpuResize resize(picture, rows, size, across, down);
  return WriteBands(result, [&](const Band& band) {
    down.step < 1 ? resize.AcrossThenDown(band) : resize.DownThenAcross(band);
  });
}

}  // namespace weft::internal::image
