#include "weft/calculators/image/ops/patches.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

namespace weft::internal::image {
namespace {

constexpr int kCellSamples = 16;  // Across and down. A patch's cost thus does not grow with a cell.

// A patch, as both back ends read it. The kernels take its floats by position.
struct Spot {
  Vec2 corner, cell;  // Of the grid of cells, which is upright and spans all that is blurred.
  Vec2 center;
  Vec2 across, down;  // Their products with a step from the centre are 1 at the patch's sides.
};
static_assert(sizeof(Spot) == 10 * sizeof(float));

Spot SpotOf(const Patch& patch, const PatchStyle& style) {
  const Turn turn(patch.angle);
  const Vec2 half = Vec2{std::max(patch.size.x, 1.0f), std::max(patch.size.y, 1.0f)} / 2;
  const Vec2 outer = half * (1 + style.feather);
  const Vec2 a = turn({outer.x, 0}), b = turn({0, outer.y});
  const Vec2 reach = style.is_oval
                         ? Vec2{std::hypot(a.x, b.x), std::hypot(a.y, b.y)}
                         : Vec2{std::abs(a.x) + std::abs(b.x), std::abs(a.y) + std::abs(b.y)};
  return {.corner = patch.center - reach,
          .cell = reach * 2 / static_cast<float>(style.cells),
          .center = patch.center,
          .across = turn({1 / half.x, 0}),
          .down = turn({0, 1 / half.y})};
}

// The pixels [begin, end) along one axis of a picture that a spot's grid spans.
struct Extent {
  Extent(float corner, float cell, int cells, float side)
      : begin(static_cast<int>(std::clamp(std::floor(corner), 0.0f, side))),
        end(static_cast<int>(std::clamp(std::ceil(corner + cell * cells), 0.0f, side))) {}

  int begin, end;
};

Extent ColumnsOf(const Spot& spot, int cells, Size picture) {
  return {spot.corner.x, spot.cell.x, cells, static_cast<float>(picture.width)};
}
Extent RowsOf(const Spot& spot, int cells, Size picture) {
  return {spot.corner.y, spot.cell.y, cells, static_cast<float>(picture.height)};
}

// A pixel's share of the blur falls from 1 to 0 while its squared distance rises by this from 1.
float FadeOf(const PatchStyle& style) {
  return std::max(style.feather * (2 + style.feather), 1e-6f);
}

// --- On a GPU.

// One row for each spot, and one column for each of its cells.
constexpr char kMeansBody[] = R"(
int at = y * 10;
int row = x / int(cells);
int column = x - row * int(cells);
for (float i = 0.5; i < samples; i += 1.0) {
  float v = spots(at + 1) + (float(row) + i / samples) * spots(at + 3);
  int source_y = int(clamp(v, 0.0, float(src_size(0))));
  for (float j = 0.5; j < samples; j += 1.0) {
    float u = spots(at) + (float(column) + j / samples) * spots(at + 2);
    dst += src(source_y, int(clamp(u, 0.0, float(src_size(1)))), c);
  }
}
dst /= samples * samples;
)";

// As ShareAt and SplineAt. See RowTable.
constexpr char kPatchesBody[] = R"(
dst = src(y, x, c);
int last = int(cells) - 1;
for (int entry = rows(y); entry < rows(y + 1); ++entry) {
  int spot = rows(entry);
  int at = spot * 10;
  float dx = float(x) + 0.5 - spots(at + 4);
  float dy = float(y) + 0.5 - spots(at + 5);
  float a = dx * spots(at + 6) + dy * spots(at + 7);
  float b = dx * spots(at + 8) + dy * spots(at + 9);
  float share = 1.0 - ((is_oval > 0.0 ? a * a + b * b : max(a * a, b * b)) - 1.0) / fade;
  if (share > 0.0) {
    share = min(share, 1.0);
    float u = clamp((float(x) + 0.5 - spots(at)) / spots(at + 2), 0.0, cells);
    float v = clamp((float(y) + 0.5 - spots(at + 1)) / spots(at + 3), 0.0, cells);
    int left = max(int(u) - 1, 0);
    int middle = min(int(u), last);
    int right = min(int(u) + 1, last);
    float s = fract(u);
    float t = fract(v);
    float blur = 0.0;
    for (int j = 0; j < 3; ++j) {
      int first = clamp(int(v) + j - 1, 0, last) * int(cells);
      float weight = j == 0 ? 0.5 * (1.0 - t) * (1.0 - t) : j == 1 ? 0.5 + t * (1.0 - t) : 0.5 * t * t;
      blur += weight * (means(spot, first + left, c) * 0.5 * (1.0 - s) * (1.0 - s) +
                        means(spot, first + middle, c) * (0.5 + s * (1.0 - s)) +
                        means(spot, first + right, c) * 0.5 * s * s);
    }
    dst = round(dst + (blur - dst) * share);
  }
}
)";

// First, for each row and one more, the index of its entries. Then the entries, which are the
// indices of the spots that reach into that row.
std::vector<int32_t> RowTable(std::span<const Spot> spots, int cells, Size picture) {
  std::vector<int32_t> table(picture.height + 1);
  for (const Spot& spot : spots) {
    const Extent rows = RowsOf(spot, cells, picture);
    for (int y = rows.begin; y < rows.end; ++y) ++table[y];
  }
  table[0] += picture.height + 1;
  std::partial_sum(table.begin(), table.end(), table.begin());
  table.resize(table.back());
  for (int i = static_cast<int>(spots.size()); i-- > 0;) {
    const Extent rows = RowsOf(spots[i], cells, picture);
    for (int y = rows.begin; y < rows.end; ++y) table[--table[y]] = i;
  }
  return table;
}

// Of 4-byte elements. It is padded to one of few sizes, so that the pools soon have them all.
absl::StatusOr<Tensor> TableFor(const Image& picture, ElementType type,
                                std::span<const std::byte> bytes) {
  const size_t padded = std::bit_ceil(bytes.size());
  WEFT_ASSIGN_OR_RETURN(Tensor table, Tensor::CreateFor(picture.tensor().home(), type,
                                                        {static_cast<int64_t>(padded / 4)}));
  WEFT_ASSIGN_OR_RETURN(const auto view, table.Write<HostView>());
  std::memcpy(view.buffer<uint8_t>(), bytes.data(), bytes.size());
  std::memset(view.buffer<uint8_t>() + bytes.size(), 0, padded - bytes.size());
  return table;
}

absl::StatusOr<Image> BlurOnGpu(const Image& picture, std::span<const Spot> spots,
                                const PatchStyle& style, const Image& result,
                                ElementRunner& means_runner, ElementRunner& paint_runner) {
  const std::vector<int32_t> entries = RowTable(spots, style.cells, SizeOf(picture));
  WEFT_ASSIGN_OR_RETURN(const Tensor rows,
                        TableFor(picture, ElementType::kInt32, std::as_bytes(std::span(entries))));
  WEFT_ASSIGN_OR_RETURN(const Tensor floats,
                        TableFor(picture, ElementType::kFloat32, std::as_bytes(spots)));
  WEFT_ASSIGN_OR_RETURN(Image means,
                        Image::Create(picture.format(), style.cells * style.cells,
                                      std::bit_ceil(spots.size()), ElementType::kFloat32));
  const Argument cells = {"cells", static_cast<float>(style.cells)};
  WEFT_ASSIGN_OR_RETURN(means, WriteByKernel(means, means_runner, {picture.tensor(), floats},
                                             {cells, {"samples", kCellSamples}}));
  return WriteByKernel(result, paint_runner, {picture.tensor(), floats, means.tensor(), rows},
                       {cells, {"is_oval", style.is_oval ? 1.0f : 0.0f}, {"fade", FadeOf(style)}});
}

// --- On the CPU.

// Row by row, with the picture's channels.
std::vector<float> MeansOf(const Image& picture, const HostRows& rows, const Spot& spot,
                           int cells) {
  const int channels = picture.channels(), samples = cells * kCellSamples;
  const auto place = [](int sample, float corner, float cell, int side) {
    const float at = corner + (static_cast<float>(sample) + 0.5f) / kCellSamples * cell;
    return static_cast<int>(std::clamp(at, 0.0f, static_cast<float>(side - 1)));
  };
  std::vector<int> offsets(samples);
  for (int i = 0; i < samples; ++i) {
    offsets[i] = channels * place(i, spot.corner.x, spot.cell.x, picture.width());
  }
  std::vector<float> means(cells * cells * channels);
  for (int i = 0; i < samples; ++i) {
    const uint8_t* const row = rows[place(i, spot.corner.y, spot.cell.y, picture.height())];
    float* mean = &means[i / kCellSamples * cells * channels];
    for (int first = 0; first < samples; first += kCellSamples) {
      for (int c = 0; c < channels; ++c) {
        int sum = 0;
        for (int j = 0; j < kCellSamples; ++j) sum += row[offsets[first + j] + c];
        *mean++ += static_cast<float>(sum) / (kCellSamples * kCellSamples);
      }
    }
  }
  return means;
}

// The three cells that a quadratic B-spline blends at a pixel, along one axis.
struct Spline {
  std::array<int, 3> cell;
  std::array<float, 3> weight;
};

Spline SplineAt(int pixel, float corner, float cell, int cells) {
  const float at = std::clamp((static_cast<float>(pixel) + 0.5f - corner) / cell, 0.0f,
                              static_cast<float>(cells));
  const int own = static_cast<int>(at);
  const float t = at - static_cast<float>(own);
  return {{std::max(own - 1, 0), std::min(own, cells - 1), std::min(own + 1, cells - 1)},
          {0.5f * (1 - t) * (1 - t), 0.5f + t * (1 - t), 0.5f * t * t}};
}

// One spot's blur, ready to be painted row by row.
class Smudge {
 public:
  Smudge(const Image& picture, const HostRows& rows, const Spot& spot, const PatchStyle& style)
      : spot_(spot),
        style_(style),
        per_fade_(1 / FadeOf(style)),
        channels_(picture.channels()),
        columns_(ColumnsOf(spot, style.cells, SizeOf(picture))),
        rows_(RowsOf(spot, style.cells, SizeOf(picture))),
        count_((columns_.end - columns_.begin) * channels_),
        widened_(style.cells * count_) {
    const std::vector<float> means = MeansOf(picture, rows, spot, style.cells);
    for (int x = columns_.begin; x < columns_.end; ++x) {
      const auto [cell, weight] = SplineAt(x, spot.corner.x, spot.cell.x, style.cells);
      for (int row = 0; row < style.cells; ++row) {
        const float* const mean = &means[row * style.cells * channels_];
        float* const out = &widened_[row * count_ + (x - columns_.begin) * channels_];
        for (int c = 0; c < channels_; ++c) {
          for (int i = 0; i < 3; ++i) out[c] += mean[cell[i] * channels_ + c] * weight[i];
        }
      }
    }
  }

  // `blur` is scratch, with room for a row of the picture.
  void Paint(int y, uint8_t* row, float* blur) const {
    if (y < rows_.begin || y >= rows_.end) return;
    const auto [cell, weight] = SplineAt(y, spot_.corner.y, spot_.cell.y, style_.cells);
    const auto widened = [&](int index) { return &widened_[index * count_]; };
    float* const own = blur + columns_.begin * channels_;
    SumRows(widened(cell[0]), weight[0], widened(cell[1]), weight[1], count_, own);
    SumRows(own, 1, widened(cell[2]), weight[2], count_, own);
    // The shape is convex, so only the two ends of the row need mixing.
    const auto mix = [&](int x) {
      const float share = ShareAt(x, y);
      if (share >= 1) return false;
      for (int i = x * channels_; share > 0 && i < (x + 1) * channels_; ++i) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sum is never negative.
        row[i] = static_cast<uint8_t>(row[i] + (blur[i] - row[i]) * share + 0.5f);
      }
      return true;
    };
    int begin = columns_.begin, end = columns_.end;
    while (begin < end && mix(begin)) ++begin;
    while (begin < end && mix(end - 1)) --end;
    ConvertElements(ElementType::kFloat32, blur + begin * channels_, ElementType::kUInt8,
                    row + begin * channels_, (end - begin) * channels_);
  }

 private:
  // 1 or more inside the shape, and 0 or less beyond its feathered edge.
  float ShareAt(int x, int y) const {
    const Vec2 step = Vec2{x + 0.5f, y + 0.5f} - spot_.center;
    const float a = step.x * spot_.across.x + step.y * spot_.across.y;
    const float b = step.x * spot_.down.x + step.y * spot_.down.y;
    return 1 - ((style_.is_oval ? a * a + b * b : std::max(a * a, b * b)) - 1) * per_fade_;
  }

  Spot spot_;
  PatchStyle style_;
  float per_fade_;
  int channels_;
  Extent columns_, rows_;
  int count_;                   // Of the elements in one of its rows.
  std::vector<float> widened_;  // Each row of cells, as such a row.
};

absl::StatusOr<Image> BlurOnCpu(const Image& picture, std::span<const Spot> spots,
                                const PatchStyle& style, const Image& result) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  std::vector<Smudge> smudges;
  smudges.reserve(spots.size());
  for (const Spot& spot : spots) smudges.emplace_back(picture, rows, spot, style);
  return WriteBands(result, [&](const Band& band) {
    std::vector<float> blur(band.stride);
    for (int y = band.begin; y < band.end; ++y) {
      std::copy_n(rows[y], band.stride, band[y]);
      for (const Smudge& smudge : smudges) smudge.Paint(y, band[y], blur.data());
    }
  });
}

}  // namespace

PatchBlurrer::PatchBlurrer()
    : means_runner_({.index = {"y", "x", "c"},
                     .inputs = {{"src"}, {"spots"}},
                     .outputs = {{"dst"}},
                     .parameters = {"cells", "samples"},
                     .body = kMeansBody}),
      paint_runner_(
          {.index = {"y", "x", "c"},
           .inputs = {{"src"}, {"spots"}, {"means"}, {"rows", ElementKernel::Values::kInteger}},
           .outputs = {{"dst"}},
           .parameters = {"cells", "is_oval", "fade"},
           .body = kPatchesBody}) {}

absl::StatusOr<Image> PatchBlurrer::Run(Image picture, std::vector<Patch> patches,
                                        const PatchStyle& style) {
  WEFT_RET_CHECK(picture.element_type() == ElementType::kUInt8 && style.cells > 0);
  std::ranges::sort(patches, {}, [](const Patch& p) { return p.size.x * p.size.y; });
  const Size size = SizeOf(picture);
  std::vector<Spot> all;
  for (const Patch& patch : patches) {
    const Spot spot = SpotOf(patch, style);
    const Extent columns = ColumnsOf(spot, style.cells, size),
                 rows = RowsOf(spot, style.cells, size);
    if (columns.begin < columns.end && rows.begin < rows.end) all.push_back(spot);
  }
  // This many spots fit a texture's height, and stay within the iterations that Mesa's llvmpipe
  // allows a loop.
  constexpr size_t kMostAtOnce = 2048;
  for (size_t done = 0; done < all.size(); done += kMostAtOnce) {
    const auto spots = std::span(all).subspan(done, std::min(kMostAtOnce, all.size() - done));
    WEFT_ASSIGN_OR_RETURN(const Image result,
                          Image::Create(picture.format(), size.width, size.height));
    WEFT_ASSIGN_OR_RETURN(picture, picture.UsesGpu() ? BlurOnGpu(picture, spots, style, result,
                                                                 means_runner_, paint_runner_)
                                                     : BlurOnCpu(picture, spots, style, result));
  }
  return picture;
}

}  // namespace weft::internal::image
