#include "weft/calculators/image/ops/paint.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace weft::internal::image {
namespace {

constexpr int32_t kUnpainted = -1;

// See RunTable.
constexpr char kPaintBody[] = R"(
int low = runs(y);
int high = runs(y + 1);
int color = -1;
while (low < high) {
  int middle = (low + high) / 4 * 2;
  if (runs(middle) <= x) {
    color = runs(middle + 1);
    low = middle + 2;
  } else {
    high = middle;
  }
}
dst = color < 0 ? src(y, x, c) : c == 3 ? 255 : (color >> (8 * c)) & 255;
)";

// Paints the strokes of one row at a time, and visits only their ends to find its runs.
class RunFinder {
 public:
  explicit RunFinder(int width) : colors_(width + 1, kUnpainted), ends_(width / 64 + 1) {}

  // Appends an (x, colour) pair wherever the colour of the row changes.
  void Append(std::span<const Stroke> strokes, std::vector<int32_t>& table) {
    for (const Stroke& stroke : strokes) {
      const auto [red, green, blue] = stroke.color;
      Fill(stroke, red | green << 8 | blue << 16);
      for (const unsigned x : {stroke.begin, stroke.end}) ends_[x / 64] |= uint64_t{1} << x % 64;
    }
    int32_t color = kUnpainted;
    for (int first = 0; uint64_t& bits : ends_) {
      for (; bits != 0; bits &= bits - 1) {
        const int x = first + std::countr_zero(bits);
        if (colors_[x] == color) continue;
        color = colors_[x];
        table.push_back(x);
        table.push_back(color);
      }
      first += 64;
    }
    for (const Stroke& stroke : strokes) Fill(stroke, kUnpainted);
  }

 private:
  void Fill(const Stroke& stroke, int32_t color) {
    std::fill(&colors_[stroke.begin], &colors_[stroke.end], color);
  }

  std::vector<int32_t> colors_;
  std::vector<uint64_t> ends_;  // A bit for each x.
};

// First, for each row and one more, the index of its pairs, which is even. Then the pairs.
absl::StatusOr<Tensor> RunTable(const Image& picture, std::span<const Stroke> strokes) {
  const Size size = SizeOf(picture);
  // A counting sort, which keeps each row's strokes in their order.
  std::vector<size_t> starts(size.height + 2);
  for (const Stroke& stroke : strokes) ++starts[stroke.y];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Stroke> by_row(strokes.size());
  for (size_t i = strokes.size(); i-- > 0;) by_row[--starts[strokes[i].y]] = strokes[i];

  std::vector<int32_t> table((size.height + 2) & ~1);
  table.reserve(table.size() + 4 * strokes.size());
  RunFinder finder(size.width);
  for (int y = 0; y <= size.height; ++y) {
    table[y] = static_cast<int32_t>(table.size());
    const size_t count = starts[y + 1] - starts[y];
    if (count > 0) finder.Append({&by_row[starts[y]], count}, table);
  }
  // Few sizes, so that the pools soon have them all.
  table.resize(std::bit_ceil(table.size()));
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::CreateFor(picture.tensor().home(),
                                                         ElementType::kInt32, {std::ssize(table)}));
  WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<HostView>());
  std::ranges::copy(table, view.buffer<int32_t>());
  return tensor;
}

absl::StatusOr<Image> PaintOnCpu(Image picture, std::span<const Stroke> strokes) {
  WEFT_ASSIGN_OR_RETURN(const auto view, picture.Update<HostView>());
  const int channels = picture.channels();
  for (const Stroke& stroke : strokes) {
    uint8_t* pixel =
        view.buffer<uint8_t>() + (int64_t{stroke.y} * picture.width() + stroke.begin) * channels;
    for (int x = stroke.begin; x < stroke.end; ++x, pixel += channels) {
      pixel[channels - 1] = 255;
      std::ranges::copy(stroke.color, pixel);
    }
  }
  return picture;
}

constexpr auto kInteger = ElementKernel::Values::kInteger;

}  // namespace

Painter::Painter()
    : runner_({.index = {"y", "x", "c"},
               .inputs = {{"src", kInteger}, {"runs", kInteger}},
               .outputs = {{"dst", kInteger}},
               .body = kPaintBody}) {}

absl::StatusOr<Image> Painter::Run(Image picture, std::span<const Stroke> strokes) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8 && picture.channels() >= 3);
  if (strokes.empty()) return picture;
  if (!picture.UsesGpu()) return PaintOnCpu(std::move(picture), strokes);
  WEFT_ASSIGN_OR_RETURN(const Tensor runs, RunTable(picture, strokes));
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(picture.format(), picture.width(), picture.height()));
  return WriteByKernel(result, runner_, {picture.tensor(), runs}, {});
}

}  // namespace weft::internal::image
