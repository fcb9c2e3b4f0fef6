#include "weft/calculators/image/ops/paint.h"

#include <algorithm>
#include <vector>

namespace weft::internal::image {
namespace {

constexpr int32_t kUnpainted = -1;

// See RunTable.
constexpr char kBody[] = R"(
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

// Appends an (x, colour) pair wherever the colour of the row changes.
void AppendRuns(std::span<const Stroke> strokes, std::vector<int32_t>& row,
                std::vector<int32_t>& table) {
  const int begin = std::ranges::min(strokes, {}, &Stroke::begin).begin;
  const int end = std::ranges::max(strokes, {}, &Stroke::end).end;
  std::fill(&row[begin], &row[end] + 1, kUnpainted);
  for (const Stroke& stroke : strokes) {
    const auto [red, green, blue] = stroke.color;
    std::fill(&row[stroke.begin], &row[stroke.end], red | green << 8 | blue << 16);
  }
  for (int x = begin; x <= end; ++x) {
    if (x == begin || row[x] != row[x - 1]) table.insert(table.end(), {x, row[x]});
  }
}

// First, for each row and one more, the index of its pairs, which is even. Then the pairs.
absl::StatusOr<Tensor> RunTable(Size size, std::span<const Stroke> strokes) {
  std::vector<std::vector<Stroke>> by_row(size.height + 1);
  for (const Stroke& stroke : strokes) by_row[stroke.y].push_back(stroke);
  std::vector<int32_t> table((size.height + 2) & ~1), row(size.width + 1);
  for (int y = 0; y <= size.height; ++y) {
    table[y] = static_cast<int32_t>(table.size());
    if (!by_row[y].empty()) AppendRuns(by_row[y], row, table);
  }
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(ElementType::kInt32, {std::ssize(table)}));
  WEFT_ASSIGN_OR_RETURN(const auto view, tensor.Write<HostView>());
  std::ranges::copy(table, view.buffer<int32_t>());
  return tensor;
}

absl::StatusOr<Image> PaintOnCpu(Image picture, std::span<const Stroke> strokes) {
  if (strokes.empty()) return picture;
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
               .body = kBody}) {}

absl::StatusOr<Image> Painter::Run(Image picture, std::span<const Stroke> strokes) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8 && picture.channels() >= 3);
  if (!picture.UsesGpu()) return PaintOnCpu(std::move(picture), strokes);
  WEFT_ASSIGN_OR_RETURN(const Tensor runs, RunTable(SizeOf(picture), strokes));
  WEFT_ASSIGN_OR_RETURN(const Image result,
                        Image::Create(picture.format(), picture.width(), picture.height()));
  return WriteByKernel(result, runner_, {picture.tensor(), runs}, {});
}

}  // namespace weft::internal::image
