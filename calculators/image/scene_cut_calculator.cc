#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "weft/calculators/common/readback.h"
#include "weft/calculators/image/ops/warp.h"
#include "weft/calculators/image/picture_ports.h"

namespace weft::internal::image {
namespace {

constexpr int kCellsPerSide = 12;  // So coarse that ordinary motion stays within a cell.
constexpr int kSamplesPerCellSide = 4;
constexpr int kSamplesPerSide = kCellsPerSide * kSamplesPerCellSide;
constexpr int kCells = kCellsPerSide * kCellsPerSide;

// For each colour, each cell's level less the picture's mean, which exposure would change.
using Thumbnail = std::array<std::array<float, kCells>, 3>;

// Along one side of a picture, sample i is at the pixel nearest to (i + 0.5) * step.
double StepOf(int side) { return 1.0 * side / kSamplesPerSide; }

using Places = std::array<int, kSamplesPerSide>;

Places PlacesAlong(int side) {
  const auto step = static_cast<float>(StepOf(side));
  Places places;
  for (int i = 0; i < kSamplesPerSide; ++i) {
    places[i] = std::min<int>(std::lrint(static_cast<float>(i) * step + step / 2), side - 1);
  }
  return places;
}

Places EveryPlace() {
  Places places;
  std::iota(places.begin(), places.end(), 0);
  return places;
}

absl::StatusOr<Thumbnail> ThumbnailOf(const Image& picture, const Places& across,
                                      const Places& down) {
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  const int channels = picture.channels();
  // Every sample is a miss in the cache, so they are all asked for at once.
  for (const int y : down) {
    for (const int x : across) __builtin_prefetch(rows[y] + x * channels, 0, 2);
  }
  Thumbnail thumbnail = {};
  for (int color = 0; auto& cells : thumbnail) {
    const int channel = color++ % channels;
    std::array<int, kCells> sums = {};
    for (int y = 0; y < kSamplesPerSide; ++y) {
      const uint8_t* const row = rows[down[y]] + channel;
      for (int x = 0; x < kSamplesPerSide; ++x) {
        sums[y / kSamplesPerCellSide * kCellsPerSide + x / kSamplesPerCellSide] +=
            row[across[x] * channels];
      }
    }
    const float mean = static_cast<float>(std::reduce(sums.begin(), sums.end())) / kCells;
    for (int cell = 0; cell < kCells; ++cell) {
      cells[cell] =
          (static_cast<float>(sums[cell]) - mean) / (kSamplesPerCellSide * kSamplesPerCellSide);
    }
  }
  return thumbnail;
}

// About 1 minus their correlation: 0 for equal pictures, and near 1 for unrelated ones.
float Difference(const Thumbnail& one, const Thumbnail& other) {
  constexpr float kNoise = 4;  // In levels. Two blank pictures differ by nothing else.
  float change = 0, contrast = 3 * kCells * kNoise * kNoise;
  for (int color = 0; color < 3; ++color) {
    for (int cell = 0; cell < kCells; ++cell) {
      const float a = one[color][cell], b = other[color][cell];
      change += (a - b) * (a - b);
      contrast += a * a + b * b;
    }
  }
  return change / contrast;
}

class SceneCutCalculator : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect either this "
      "or IMAGE_GPU."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU",
      "The picture, which is moved to the GPU if the graph has one. Connect either this or IMAGE."};
  static constexpr Output<bool> kIsCut{"IS_CUT",
                                       "True for the first picture, and for one that differs from "
                                       "the one before in size or in layout."};
  WEFT_NODE_CONTRACT(
      Summary("Tells where a video is cut, or where a sequence goes on to an unrelated picture. It "
              "compares each picture with the one before as 12 by 12 cells of mean colour. "
              "Ordinary motion and an even change of brightness do not count as a cut."),
      kImage, kImageGpu, kIsCut, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {"IMAGE", "IMAGE_GPU"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          PictureIn(cc, {"IMAGE", "IMAGE_GPU"}, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    const Size size = SizeOf(picture);
    // A picture that was uploaded is still on the host, where its samples need no round trip.
    if (!picture.UsesGpu() || picture.tensor().ready_on_cpu()) {
      return Compare(cc, size,
                     ThumbnailOf(picture, PlacesAlong(size.width), PlacesAlong(size.height)));
    }
    const double across = StepOf(size.width), down = StepOf(size.height);
    const Warp warp = {.size = {kSamplesPerSide, kSamplesPerSide},
                       .matrix = {across, 0, across / 2, 0, down, down / 2},
                       .sampling = Warp::kNearest};
    WEFT_ASSIGN_OR_RETURN(const Image samples, warper_.Run(picture, warp));
    return readback_.Finish(cc, {&samples.tensor(), 1}, [=, this] {
      return Compare(cc, size, ThumbnailOf(samples, EveryPlace(), EveryPlace()));
    });
  }

 private:
  absl::Status Compare(CalculatorContext* cc, Size size, const absl::StatusOr<Thumbnail>& made) {
    constexpr float kMostWithinScene = 0.4f;
    WEFT_ASSIGN_OR_RETURN(const Thumbnail thumbnail, made);
    kIsCut(cc).Send(size != last_size_ || Difference(thumbnail, last_) > kMostWithinScene);
    last_size_ = size;
    last_ = thumbnail;
    return absl::OkStatus();
  }

  Warper warper_;
  Readback readback_;
  Size last_size_;
  Thumbnail last_ = {};
};
WEFT_REGISTER_CALCULATOR(SceneCutCalculator);

}  // namespace
}  // namespace weft::internal::image
