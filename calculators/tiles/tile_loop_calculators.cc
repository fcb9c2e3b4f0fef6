// The two ends of a loop that runs a detector on each tile of a picture.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/core/loop_calculators.h"
#include "weft/calculators/image/ops/resize.h"
#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tiles/tile_options.pb.h"

namespace weft::internal {
namespace {

class BeginLoopTileCalculator : public BeginLoop {
 public:
  using Options = BeginLoopTileCalculatorOptions;
  using Tiles = std::vector<NormalizedRect>;

  static constexpr Input<image::AnyPicture> kPicture{
      "IMAGE", "The picture, which is worked on where it is: on the host or on a GPU."};
  static constexpr Output<Image> kShrunk{
      "IMAGE", "With each item, the whole picture at the scale that suits that region."};

  static Declaration GetDeclaration() {
    Declaration declaration = DeclarationFor(kTypeId<Tiles>, kTypeId<NormalizedRect>);
    Summary(
        "Starts a loop over regions of a picture, such as those of TileRegionsCalculator. Each "
        "region comes with a copy of the picture that is shrunk by area averaging, so that a "
        "model's input can be sampled from it without aliasing. Successive regions of one size "
        "share a copy. Without a picture, the list counts as empty.")
        .AddTo(declaration);
    kPicture.AddTo(declaration);
    kShrunk.AddTo(declaration);
    ReadsOptions<Options>().AddTo(declaration);
    RunsOn(BackEnds::kCpuAndGpu).AddTo(declaration);
    return declaration;
  }

  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(GetDeclaration().ApplyTo(cc));
    WEFT_RETURN_IF_ERROR(image::UseOnePictureInput(cc, {"IMAGE"}));
    WEFT_RETURN_IF_ERROR(CheckLimits(cc->Options<Options>(), {{kPositive, {"side"}}}));
    // Last, because it refines the types of CLONE.
    return Declare(cc, kTypeId<Tiles>, kTypeId<NormalizedRect>);
  }

 private:
  absl::Status SendItems(CalculatorContext* cc, Packet iterable) override {
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          image::PictureIn(cc, {"IMAGE"}, image::Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    Image shrunk = picture;
    for (const NormalizedRect& tile : iterable.Get<Tiles>()) {
      const image::Size size = SizeFor(tile, picture, cc->Options<Options>().side());
      // The copy before is quicker to shrink further than the picture is.
      if (size.width > shrunk.width() || size.height > shrunk.height()) shrunk = picture;
      WEFT_ASSIGN_OR_RETURN(shrunk, resizer_.Run(shrunk, size, image::Filter::kArea));
      kShrunk(cc).Send(shrunk, SendItem(cc, MakePacket<NormalizedRect>(tile)));
    }
    return absl::OkStatus();
  }

  static image::Size SizeFor(const NormalizedRect& tile, const Image& picture, int side) {
    const Vec2 whole = Vec2::Sides(image::SizeOf(picture)), own = Vec2::SizeOf(tile) * whole;
    const float longer = std::max(own.x, own.y), scale = longer > side ? side / longer : 1;
    const auto scaled = [scale](float length) {
      return std::max(1, static_cast<int>(std::lround(length * scale)));
    };
    return {scaled(whole.x), scaled(whole.y)};
  }

  image::Resizer resizer_;
};
WEFT_REGISTER_CALCULATOR(BeginLoopTileCalculator);

class EndLoopTileCalculator : public EndLoop {
 public:
  using Detections = std::vector<mediapipe::Detection>;

  static Declaration GetDeclaration() {
    Declaration declaration = DeclarationFor(kTypeId<Detections>, kTypeId<Detections>);
    Summary(
        "Ends a loop whose body gives a list of detections for each item, and joins those lists "
        "into one. If the body gave only empty lists, it sends an empty list. If the body gave no "
        "list, it sends none.")
        .AddTo(declaration);
    return declaration;
  }

  static absl::Status GetContract(CalculatorContract* cc) { return GetDeclaration().ApplyTo(cc); }

 private:
  absl::Status Collect(Packet item) override {
    const Detections& found = item.Get<Detections>();
    if (!all_) all_.emplace();
    all_->insert(all_->end(), found.begin(), found.end());
    return absl::OkStatus();
  }

  Packet TakeCollected() override {
    return all_ ? MakePacket<Detections>(*std::exchange(all_, std::nullopt)) : Packet();
  }

  std::optional<Detections> all_;
};
WEFT_REGISTER_CALCULATOR(EndLoopTileCalculator);

}  // namespace
}  // namespace weft::internal
